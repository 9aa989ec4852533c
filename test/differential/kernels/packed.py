"""Shapes that compute on the bytes or the halves of words."""

from __future__ import annotations

from .builder import Builder, shape
from .operands import constant, uniform, value

# For each type: 1, -1, -0 and +0 in both halves, and 1 beside another number.
PAIRS = {
    "f16x2": (0x3C003C00, 0xBC00BC00, 0x80008000, 0, 0x3C003E01),
    "bf16x2": (0x3F803F80, 0xBF80BF80, 0x80008000, 0, 0x3F803FC1),
}


def word(b: Builder) -> str:
    """One whose bits are all likely to vary."""
    return b.op("mul.lo.s32", b.pick(value, value, value, uniform)(b), b.rng.getrandbits(31) | 1)


def pair(b: Builder, kind: str) -> str:
    if b.chance(0.25):
        return b.op("mov.u32", b.pick(*PAIRS[kind]))
    # Few digits make ties, and small exponents subnormals.
    return b.op("and.b32", word(b), b.pick(-1, -1, 0xFFE1FFE1, 0x87FF81FF))


@shape(1.5)
def half_arithmetic(b: Builder) -> None:
    kind = b.pick(*PAIRS)
    name = b.pick("fma", "fma", "add", "sub", "mul") if kind == "f16x2" else "fma"
    b.produce(b.op(f"{name}.rn.{kind}", *(pair(b, kind) for _ in range(3 if name == "fma" else 2))))


@shape(2)
def byte_arithmetic(b: Builder) -> None:
    def operand() -> str:
        return word(b) if b.chance(0.5) else b.op("and.b32", word(b), b.pick(0x0F0F0F0F, 0x7F7F7F7F, 0x7F7FFF7F))

    x, y = operand(), operand()
    match b.rng.randrange(5):
        case 0:
            b.produce(b.op(f"vabsdiff4.u32.u32.u32{b.pick('', '.add')}", x, y, word(b)))
        case 1 | 2:
            selectors = b.op("and.b32", word(b), b.pick(-1, 0x7777)) if b.chance(0.5) else b.rng.getrandbits(16)
            b.produce(b.op("prmt.b32", x, y if b.chance(0.7) else constant(b), selectors))
        case _:
            b.produce(b.op(f"dp4a.{b.pick('s32', 'u32')}.{b.pick('s32', 'u32')}", x, y, value(b)))
