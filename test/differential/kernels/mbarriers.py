"""Mbarriers, and the bulk copies that signal them."""

from __future__ import annotations

from collections.abc import Sequence

from .builder import Builder
from .emitter import Operand

COMPLETES = "mbarrier::complete_tx::bytes"


def new_mbarriers(b: Builder, counts: Sequence[int]) -> str:
    """The address of a row of mbarriers, which the kernel sets up as it starts."""
    name = b.module.name("mbarriers")
    b.module.definitions.append(f".shared .align 8 .b8 {name}[{8 * len(counts)}];")
    with b.into(b.setup):
        base = b.op("mov.u32", name)
        with b.when(b.op("setp.eq.s32", b.thread.operand, 0)):
            for number, count in enumerate(counts):
                b.emit("mbarrier.init.shared.b64", f"[{base}+{8 * number}]", count)
        b.emit("fence.proxy.async")
        b.emit("bar.sync", 0)
    return base


def new_phases(b: Builder) -> tuple[str, str]:
    """An mbarrier for one arrival, and a register for the parity of its next phase."""
    with b.into(b.setup):
        return new_mbarriers(b, [1]), b.op("mov.u32", 0)


def arrive(b: Builder, mbarrier: str, guard: str = "") -> None:
    b.emit(f"{guard and f'@{guard} '}mbarrier.arrive.shared.b64", "_", f"[{mbarrier}]")


def expect(b: Builder, mbarrier: str, size: Operand) -> None:
    b.emit("mbarrier.arrive.expect_tx.shared.b64", "_", f"[{mbarrier}]", size)


def await_phase(b: Builder, mbarrier: str, parity: Operand) -> None:
    top, done = b.label(), b.register("p")
    b.place(top)
    b.emit(f"mbarrier.{b.pick('try', 'try', 'test')}_wait.parity.shared.b64", done, f"[{mbarrier}]", parity)
    b.jump(top, f"!{done}")


def await_next_phase(b: Builder, mbarrier: str, parity: str) -> None:
    await_phase(b, mbarrier, parity)
    b.emit("xor.b32", parity, parity, 1)


def bulk_load(b: Builder, target: str, source: str, size: Operand, mbarrier: str) -> None:
    expect(b, mbarrier, size)
    b.emit(f"cp.async.bulk.shared::cluster.global.{COMPLETES}", f"[{target}]", f"[{source}]", size, f"[{mbarrier}]")
