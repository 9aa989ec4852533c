"""Shapes with atomics that may be done as vectors, or later."""

from __future__ import annotations

from .arithmetic import float_bits
from .arrays import accessing, element, load, new_shared, store
from .builder import Array, Builder, Index, Together, shape
from .memory import ATOMICS, global_atomic
from .operands import condition, index, shifted, value
from .packed import word


def maybe(b: Builder) -> str:
    return f"@{condition(b)} " if b.chance(0.3) else ""


@shape(1)
def float_reduction(b: Builder) -> None:
    """All threads add the same number, so their order does not matter."""
    number = b.op("mov.f32", f"0f{float_bits(b.pick(0.1, -1 / 3, 7.0)):08X}")
    kind, size, operand = b.pick(
        ("f32", 4, number),
        ("f32", 4, number),
        ("f64", 8, b.op("cvt.f64.f32", number)),
        ("noftz.f16x2", 4, b.op("mov.u32", 0x3555B801)),
    )
    array = Array(".global", b.pointer(contents="floats"), Index.constant(b.pick(4, 50, 2048)), 8)
    with accessing(b, array, b.pick(index(b), b.thread), size) as address:
        b.emit(f"{maybe(b)}red.global.add.{kind}", f"[{address}]", operand)


@shape(1)
def adjacent_atomic(b: Builder) -> None:
    """Neighbouring threads update neighbouring words of their own, which may start anywhere."""
    operation = b.pick(*ATOMICS, "exch.b32", "inc.u32", "add.noftz.f16x2")
    size = 8 if operation.endswith("64") else 4
    address = element(b, b.pointer(), shifted(b, b.grid_thread, b.pick(0, 0, 0, 1, 4)).operand, size)
    old = b.op(f"atom.global.{operation}", f"[{address}]", b.op("cvt.s64.s32", word(b)) if size == 8 else word(b))
    b.produce(b.op("cvt.u32.u64", old) if size == 8 else old)


@shape(0.7, Together.BLOCK)
def adjacent_shared_atomic(b: Builder) -> None:
    array = new_shared(b, b.threads.high, filled=True)
    address = element(b, array.base, b.thread.operand)
    operation = b.pick("add.u32", "min.s32", "xor.b32", "add.noftz.f16x2")
    b.emit(f"{maybe(b)}red{array.space}.{operation}", f"[{address}]", word(b))
    b.produce(load(b, array.space, address))


def last_reductions(b: Builder) -> None:
    """Reductions that little or nothing follows. Those of a thread's own word must keep their order."""
    slot = b.op("xor.b32", b.op("shl.b32", b.grid_thread.operand, 1), b.op("and.b32", word(b), 1))
    buffers = [b.module.name("bits")] * len(b.launches)
    own = element(b, b.pointer(buffers), slot)
    for _ in range(b.rng.randint(1, 4)):
        if b.chance(0.5):
            b.emit(f"{maybe(b)}red.global.{b.pick(*ATOMICS).replace('64', '32')}", f"[{own}]", value(b))
        else:
            b.pick(global_atomic, float_reduction)(b)
    if b.chance(0.5):  # The compiler cannot tell that another parameter points to the same word.
        again = own if b.chance(0.25) else element(b, b.pointer(buffers), slot)
        if b.chance(0.3):
            store(b, ".global", again, value(b))
        else:
            b.emit("red.global.xor.b32", f"[{b.pointer()}]", load(b, ".global", again))
