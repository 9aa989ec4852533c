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
        column = subtract(b, at, multiply(b, row, by)).operand
    return row, Index(column, 0 if at.low >= 0 else -by.high, by.high)


@shape(1, nests=True)
def padded_rows(b: Builder) -> None:
    """Reads around a thread's place in an array whose rows are longer than the index takes them to be."""
    lengths = b.per_launch(lambda: b.pick(9, 14, 16, 24, 28, 32, 56, 64, 100))
    length = b.number(lengths) if b.chance(0.3) else Index.constant(lengths[0])
    at = shifted(b, b.grid_thread if b.chance(0.7) else plain_index(b), b.pick(0, 0, 0, 5, -40))
    row, column = divide(b, at, length)
    if b.chance(0.3):
        plane, row = divide(b, row, Index.constant(b.pick(3, 9)))
        row = add(b, row, multiply(b, plane, Index.constant(10)))
    place = add(b, multiply(b, row, shifted(b, length, b.pick(1, 2, 7))), column)
    array = new_input(b)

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
