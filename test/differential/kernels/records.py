"""Shapes in which a thread accesses several fields of a record."""

from __future__ import annotations

from .arrays import confine, element, load, new_input, new_shared, store
from .builder import Builder, Index, Together, shape
from .emitter import Operand
from .operands import condition, index, uniform, value


def record(b: Builder, base: str, at: Operand, stride: int) -> str:
    return b.op("add.s64", base, b.op(f"mul.wide.{b.pick('s', 'u')}32", at, stride))


def layout(b: Builder) -> tuple[int, int]:
    """The bytes in a field, and the fields in a record."""
    return b.pick(1, 2, 2, 4, 4, 4, 8), b.pick(2, 2, 3, 3, 4, 4, 4, 5, 6, 8, 9, 12, 18)


def some_fields(b: Builder, count: int) -> list[int]:
    fields = list(range(min(count, 9)))
    if b.chance(0.4):
        fields = b.rng.sample(fields, b.rng.randint(1, len(fields)))
    return fields


@shape(1.5)
def record_load(b: Builder) -> None:
    array, (size, count) = new_input(b), layout(b)
    at = confine(b, index(b), Index.constant(1024)).operand
    if b.chance(0.3):  # neighbours share a record
        at = b.op("shr.u32", at, b.pick(1, 2, uniform(b)))
    address = record(b, array.base, at, size * count)
    for field in [load(b, array.space, f"{address}+{size * i}", size) for i in some_fields(b, count)]:
        b.mix(field)


@shape(1.2)
def record_update(b: Builder) -> None:
    """Stores to the thread's own record, among loads through a pointer that may be the same."""
    (size, count), name = layout(b), b.module.name("bits")
    at = b.op("xor.b32", b.grid_thread.operand, b.pick(0, 0, 0, 1, 0x15))
    first, second = (record(b, b.pointer([name] * len(b.launches)), at, size * count) for _ in range(2))
    guard = condition(b) if b.chance(0.3) else ""
    for field in some_fields(b, count):
        store(b, ".global", f"{first}+{size * field}", value(b), size, guard)
        if b.chance(0.1):
            b.mix(load(b, ".global", f"{b.pick(first, second)}+{size * b.rng.randrange(count)}", size))
        if b.chance(0.05):
            store(b, ".global", f"{b.pick(first, second)}+{size * b.rng.randrange(count)}", value(b), size)


@shape(1)
def mapped_record(b: Builder) -> None:
    """Does the same to each field of some records, or nearly so, and stores the results."""
    count = b.pick(2, 3, 4, 4, 4, 8)

    def read_fields() -> list[str]:
        array, size = new_input(b), b.pick(1, 2, 4, 4, 4)
        at = b.grid_thread if b.chance(0.7) else confine(b, index(b), Index.constant(1024))
        address = record(b, array.base, at.operand, size * count)
        fields = [b.register() for _ in range(count)]
        for i, field in enumerate(fields):
            b.emit(f"ld{array.space}.u{8 * size}", field, f"[{address}+{size * i}]")
        return fields

    fields = read_fields()
    for _ in range(b.rng.randrange(3)):
        opcode = b.pick("add.s32", "xor.b32", "mul.lo.s32", "max.s32")
        others = read_fields() if b.chance(0.5) else [b.pick(uniform, uniform, uniform, value)(b)] * count
        if b.chance(0.1):
            others.reverse()
        fields = [b.op(opcode, field, other) for field, other in zip(fields, others)]
    if b.chance(0.3):  # sums that a loop carries
        left, top = b.op("and.b32", b.pick(uniform, uniform, value)(b), 3), b.label()
        b.place(top)
        for field, term in zip(fields, read_fields()):
            b.emit("add.s32", field, field, term)
        if b.chance(0.1):
            b.mix(b.pick(*fields))
        b.emit("add.s32", left, left, -1)
        b.jump(top, b.op("setp.gt.s32", left, 0))
    if b.chance(0.15):
        b.mix(b.pick(*fields))
    size = b.pick(1, 2, 4, 4, 4)
    address = record(b, b.pointer(), b.grid_thread.operand, size * count)
    guard = f"@{condition(b)} " if b.chance(0.3) else ""
    for i, field in enumerate(fields):
        b.emit(f"{guard}st.global.u{8 * size}", f"[{address}+{size * i}]", field)


@shape(0.15)
def register_tile(b: Builder) -> None:
    """More sums than there are registers, which all advance together."""
    side, words = 5, b.pointer()
    addresses = [
        record(b, words, b.op("mad.lo.s32", b.grid_threads.operand, i, b.grid_thread.operand), 4)
        for i in range(side * side)
    ]
    sums = [b.op("ld.global.u32", f"[{address}]") for address in addresses]
    for _ in range(2):
        rows, columns = ([value(b) for _ in range(side)] for _ in range(2))
        sums = [b.op("mad.lo.s32", rows[i // side], columns[i % side], total) for i, total in enumerate(sums)]
    for address, total in zip(addresses, reversed(sums)):
        b.emit("st.global.u32", f"[{address}]", total)


@shape(0.05, Together.BLOCK)
def blocked_tile(b: Builder) -> None:
    """A loop with more sums than registers, which reads one half of a shared tile and then fills the other."""
    half = 1 << (4 * b.threads.high - 1).bit_length()
    tile = new_shared(b, half // 2, filled=False)

    def own(side: Operand) -> str:
        return f"[{element(b, tile.base, b.op('add.s32', b.thread.operand, side))}]"

    b.emit(f"st{tile.space}.u32", own(0), value(b))
    b.barrier()
    sums = [b.op("mov.u32", i) for i in range(b.pick(18, 36, 70))]
    side, top = b.op("mov.u32", 0), b.label()
    rounds = b.op("mov.u32", b.number(b.per_launch(lambda: b.pick(1, 3))).operand)
    b.place(top)
    term = b.op(f"ld{tile.space}.u32", own(side))
    for total in sums:
        b.emit("add.s32", total, total, term)
        term = total
    b.emit("xor.b32", side, side, half // 4)
    b.emit(f"st{tile.space}.u32", own(side), term)
    b.barrier()
    b.emit("add.s32", rounds, rounds, -1)
    b.jump(top, b.op("setp.gt.s32", rounds, 0))
    b.mix(sums[0])
    b.mix(sums[-1])
