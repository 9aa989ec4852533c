"""Shapes in which the blocks of a cluster wait for each other, and use each other's shared memory."""

from __future__ import annotations

from collections.abc import Callable

from .arrays import block_slice, confine, element, load, new_shared, store
from .builder import Array, Builder, Index, Together
from .cooperation import other_slot
from .emitter import Operand
from .flow import Loop, exit_if, finish
from .mbarriers import COMPLETES, await_next_phase, bulk_load, expect, new_phases
from .operands import bit_test, condition, is_leader, value

POSITIONS = [f"%{name}.{axis}" for name in ("clusterid", "cluster_ctaid") for axis in "xyz"]


def cluster_barrier(b: Builder, between: Callable[[], None] | None = None) -> None:
    aligned = ".aligned" if not b.has_gaps and b.chance(0.5) else ""
    b.emit(f"barrier.cluster.arrive{b.pick('', '.release')}{aligned}")
    if between:
        between()
    b.emit(f"barrier.cluster.wait{b.pick('', '.acquire')}{aligned}")


class Cluster:
    def __init__(self, b: Builder) -> None:
        self.b, self.splits = b, b.chance(0.4)
        with b.into(b.entry):
            self.rank, self.ranks = (b.op("mov.u32", f"%cluster_{name}") for name in ("ctarank", "nctarank"))

    def meet(self) -> None:
        def work() -> None:
            self.b.mix(value(self.b))
            self.b.statements(1, 0)

        cluster_barrier(self.b, work if self.splits and self.b.chance(0.5) else None)

    def _other_rank(self, distance: Operand) -> str:
        return self.b.op("rem.u32", self.b.op("add.s32", self.rank, distance), self.ranks)

    def _remote(self, array: Array, slot: Operand, size: int = 4) -> tuple[str, str]:
        """The space and the address of a slot in some block. Threads of one number choose different blocks."""
        b = self.b
        thread = b.thread.operand
        rank = self._other_rank(b.op("shr.u32", thread, b.pick(0, 3, 5)) if b.chance(0.35) else b.pick(0, 1, 1, 3))
        opcode = f"mapa{array.space and '.shared::cluster'}.u{64 if array.base.startswith('%rd') else 32}"
        if b.chance(0.5):
            address = element(b, b.op(opcode, array.base, rank), slot, size)
        else:
            address = b.op(opcode, element(b, array.base, slot, size), rank)
        return array.space and ".shared::cluster", address

    def _tile(self, size: int = 4) -> Array:
        return new_shared(self.b, self.b.threads.high * size // 4, self.b.module.may_exit)

    def pull(self) -> None:
        b = self.b
        array = self._tile(size := b.pick(4, 4, 8, 16))
        store(b, array.space, element(b, array.base, b.thread.operand, size), b.total, size)
        self.meet()
        slot = b.thread if b.chance(0.5) else confine(b, other_slot(b, b.thread, b.threads), b.threads)
        b.mix(load(b, *self._remote(array, slot.operand, size), size))

    def push(self) -> None:
        b = self.b
        array = self._tile(size := b.pick(4, 4, 8, 16))
        own = element(b, array.base, b.thread.operand, size)
        store(b, array.space, own, value(b), size)
        self.meet()
        slot = b.thread.operand if b.chance(0.6) else b.op("sub.s32", b.threads.high - 1, b.thread.operand)
        store(b, *self._remote(array, slot, size), b.total, size, condition(b) if b.chance(0.3) else "")
        self.meet()
        b.mix(load(b, array.space, own, size))

    def accumulate(self) -> None:
        b, array = self.b, self._tile()
        own = element(b, array.base, b.thread.operand)
        store(b, array.space, own, value(b))
        self.meet()
        slot = b.pick(b.thread, Index.constant(0), confine(b, other_slot(b, b.thread, b.threads), b.threads))
        space, address = self._remote(array, slot.operand)
        how = b.pick("add.u32", "add.u32", "max.s32", "xor.b32")
        if b.chance(0.5):
            b.emit(f"red{space}.{how}", f"[{address}]", value(b))
        else:
            b.op(f"atom{space}.{how}", f"[{address}]", value(b))
        self.meet()
        b.mix(load(b, array.space, own))

    def signal(self) -> None:
        """Each block waits for the one before it. The cluster must meet before and after."""
        b = self.b
        mbarrier, parity = new_phases(b)
        remote = b.op("mapa.shared::cluster.u32", mbarrier, self._other_rank(b.pick(1, 1, 3)))
        b.emit(
            f"@{b.op('setp.eq.s32', b.thread.operand, 0)} mbarrier.arrive.release.cluster.shared::cluster.b64",
            "_",
            f"[{remote}]",
        )
        await_next_phase(b, mbarrier, parity)

    def relay(self) -> None:
        self.meet()
        self.signal()

    def copy(self) -> None:
        """Fills a tile from global memory or from the last block, and may pass it on to global memory."""
        b = self.b
        words = -(-b.threads.high // 4) * 4
        (mbarrier, parity), size = new_phases(b), 4 * words
        name = b.module.name("tiles")
        b.module.definitions.append(f".shared .align 16 .b8 {name}[{2 * size}];")
        tile = b.op("mov.u32", name)
        own, leader = element(b, tile, b.thread.operand), is_leader(b)
        if forwards := words == b.threads.high and b.chance(0.5):
            store(b, ".shared", f"{own}+{size}", b.total)
            b.emit("fence.proxy.async")
            self.meet()
        with b.when(leader):
            if forwards:
                expect(b, mbarrier, size)
                rank = self._other_rank(1)
                target, signal = (b.op("mapa.shared::cluster.u32", x, rank) for x in (tile, mbarrier))
                opcode = f"cp.async.bulk.shared::cluster.shared::cta.{COMPLETES}"
                b.emit(opcode, f"[{target}]", f"[{tile}+{size}]", size, f"[{signal}]")
            else:
                bulk_load(b, tile, block_slice(b, words).base, size, mbarrier)
        await_next_phase(b, mbarrier, parity)
        b.mix(load(b, ".shared", own))
        if b.chance(0.4):
            with b.when(leader):
                target = block_slice(b, words).base
                b.emit("cp.async.bulk.global.shared::cta.bulk_group", f"[{target}]", f"[{tile}]", size)
                b.emit("cp.async.bulk.commit_group")
                b.emit("cp.async.bulk.wait_group", 0)

    def leave(self) -> None:
        """Whole clusters exit, or threads that leave others of their block behind."""
        b = self.b
        if b.module.may_exit and b.chance(0.8):
            test = b.op("and.pred", condition(b), b.op("setp.ne.s32", b.thread.operand, 0))
        else:
            test = bit_test(b, b.op("mov.u32", "%clusterid.x"))
        exit_if(b, test, lambda: finish(b))

    def exchange(self) -> None:
        b = self.b
        if b.chance(0.5 if b.module.may_exit else 0.1):
            self.leave()
        ways: list[Callable[[], None]] = [self.pull, self.pull, self.push, self.accumulate, self.relay, self.copy]
        b.pick(*ways)()
        b.statements(1, 0)
        self.meet()


def cluster_exchanges(b: Builder) -> None:
    cluster = Cluster(b)
    b.produce(b.op("mad.lo.s32", b.op("mov.u32", b.pick(*POSITIONS)), 8, cluster.rank), uniform=True)
    b.mix(b.grid_thread.operand)
    for _ in range(b.pick(1, 1, 2)):
        if b.chance(0.4):
            rounds = b.number(b.per_launch(lambda: b.rng.randint(1, 3))) if b.chance(0.6) else Index.constant(2)
            loop = Loop(Index.constant(0), rounds, Index.constant(1), Together.BLOCK, 2)
            loop.emit(b, lambda _: cluster.exchange(), plain=True)
        else:
            cluster.exchange()
    if b.chance(0.25):  # the other blocks no longer wait for these
        exit_if(b, bit_test(b, cluster.rank), lambda: finish(b))
        cluster.meet()
