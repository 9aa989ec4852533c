"""Shapes that divide a flat index by the sizes of an array."""

from __future__ import annotations

from .arrays import element, load, new_input
from .builder import Builder, Index, Together, shape
from .flow import Loop
from .memory import owned_accesses
from .operands import add, condition, multiply, plain_index, shifted, subtract


def divide(b: Builder, at: Index, by: Index) -> tuple[Index, Index]:
    """The quotient and the remainder, in one of the ways that compilers spell them."""
    kind = "u32" if at.low >= 0 and b.chance(0.4) else "s32"
    if isinstance(by.operand, int) and b.chance(0.4):
        quotient = b.op(f"mul.hi.{kind}", at.operand, 2**34 // by.operand + 1 if by.operand > 8 else 2**28)
        quotient = b.op(f"shr.{kind}", quotient, 2 if by.operand > 8 else 0)
        if kind == "s32":
            quotient = b.op("add.s32", quotient, b.op("shr.u32", at.operand, 31))
        row = Index(quotient, min(at.low, 0) // 4 - 1, max(at.high, 0) // 4 + 1)
        return row, subtract(b, at, multiply(b, row, by))
    row = Index(b.op(f"div.{kind}", at.operand, by.operand), min(at.low, 0) // by.low, max(at.high, 0) // by.low)
    if b.chance(0.5):
        column = b.op(f"rem.{kind}", at.operand, by.operand)
    else:
        column = b.op("sub.s32", at.operand, multiply(b, row, by).operand)
    return row, Index(column, 0 if at.low >= 0 else -by.high, by.high)


def divide_long(b: Builder, at: Index, by: Index) -> tuple[str, str]:
    """The same in 64 bits, for which nvcc first tests whether 32 would do."""
    dividend, divisor = (b.op("cvt.s64.s32", b.op("mov.u32", x.operand)) for x in (at, by))
    row, column, short, end = b.register("rd"), b.register("rd"), b.label(), b.label()
    b.jump(short, b.op("setp.eq.s64", b.op("and.b64", b.op("or.b64", dividend, divisor), -(2**32)), 0))
    b.emit("div.s64", row, dividend, divisor)
    b.emit("sub.s64", column, dividend, b.op("mul.lo.s64", row, divisor))
    b.jump(end)
    b.place(short)
    quotient = b.op("div.u32", at.operand, by.operand)
    b.emit("cvt.u64.u32", row, quotient)
    b.emit("cvt.u64.u32", column, b.op("sub.s32", at.operand, b.op("mul.lo.s32", quotient, by.operand)))
    b.place(end)
    return row, column


def row_length(b: Builder) -> Index:
    lengths = b.per_launch(lambda: b.pick(9, 14, 16, 24, 28, 32, 56, 64, 100))
    return b.number(lengths) if b.chance(0.3) else Index.constant(lengths[0])


@shape(0.6)
def long_rows(b: Builder) -> None:
    """Widens a row and a column each on its own."""
    length, array, at = row_length(b), new_input(b), shifted(b, b.grid_thread, b.pick(0, 0, 0, 5, -40))
    if at.low < 0 or b.chance(0.5):
        row, column = divide_long(b, at, length)
    else:
        parts = divide(b, at, length)
        row, column = (
            b.op(b.pick("cvt.u64.u32", "cvt.s64.s32") if x.low >= 0 else "cvt.s64.s32", x.operand) for x in parts
        )
    place = b.op("add.s64", b.op("mul.lo.s64", row, length.high + 3), column)
    for _ in range(b.rng.randint(3, 6)):
        near = b.op("add.s64", place, 1000 + b.rng.randrange(400))
        b.mix(load(b, array.space, b.op("add.s64", array.base, b.op("shl.b64", near, 2))))


@shape(1, nests=True)
def padded_rows(b: Builder) -> None:
    """Reads around a thread's place in an array whose rows are longer than the index takes them to be."""
    length = row_length(b)
    at = shifted(b, b.grid_thread if b.chance(0.7) else plain_index(b), b.pick(0, 0, 0, 5, -40))
    row, column = divide(b, at, length)
    if b.chance(0.3):
        plane, row = divide(b, row, Index.constant(b.pick(3, 9)))
        row = add(b, row, multiply(b, plane, Index.constant(10)))
    place = add(b, multiply(b, row, shifted(b, length, b.pick(1, 2, 7))), column)
    array = new_input(b)
    if b.chance(0.2):
        table = b.op("add.s64", array.base, 4 * max(-row.low, 0))
        offset = b.op("and.b32", load(b, array.space, element(b, table, row.operand, signed=True)), 255)
        place = add(b, place, Index(offset, 0, 255))

    def read(near: Index) -> None:
        # Masking the index would hide its rows, so the base moves instead.
        if max(-near.low, near.high) < 2**17:
            base = b.op("add.s64", array.base, 4 * max(-near.low, 0))
            b.mix(load(b, array.space, element(b, base, near.operand, signed=True)))

    for _ in range(b.rng.randint(2, 6)):
        near = shifted(b, b.pick(place, place, place, row), b.rng.randrange(200))
        if b.chance(0.2):
            with b.when(condition(b)):
                read(near)
        elif b.chance(0.2):
            loop = Loop(Index.constant(0), Index.constant(b.pick(3, 20)), Index.constant(1), Together.BLOCK, 3)
            loop.emit(b, lambda step: read(add(b, place, step)))
        else:
            read(near)
        if b.chance(0.1):
            owned_accesses(b)
        elif b.chance(0.1):
            b.statements(1)
    if b.chance(0.5):
        b.produce(str(b.pick(row, column, place).operand))
