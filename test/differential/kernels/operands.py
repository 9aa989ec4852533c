"""Draws values, indices and conditions from what is in scope."""

from __future__ import annotations

from .builder import Builder, Index, Together
from .emitter import Operand

EDGES = (0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, -1, -2, -16, 65535, 2**31 - 1, -(2**31), 2**31 - 20)
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
MAX_INDEX = 2**16


def constant(b: Builder) -> int:
    return b.pick(*EDGES) if b.chance(0.7) else b.rng.randrange(-(2**31), 2**31)


def uniform(b: Builder) -> Operand:
    if b.scope.uniforms and b.chance(0.6):
        return b.recent(b.scope.uniforms)
    if b.chance(0.5):
        return b.pick(*b.ctaid).operand
    b.scope.uniforms.append(b.parameter("u32", b.per_launch(lambda: constant(b))))
    return b.scope.uniforms[-1]


def value(b: Builder) -> Operand:
    if b.scope.values and b.chance(0.65):
        return b.recent(b.scope.values)
    return uniform(b) if b.chance(0.25) else plain_index(b).operand


def plain_index(b: Builder) -> Index:
    if b.scope.indices and b.chance(0.7):
        return b.recent(b.scope.indices)
    if b.chance(0.1):
        return b.pick(*b.ctaid)
    return b.pick(b.grid_thread, b.position[0], b.pick(*b.position), b.thread, b.pick(*b.tid))


def factor(b: Builder) -> Index:
    """A small positive number, which the compiler may learn only from a launch."""
    values = b.per_launch(lambda: b.pick(1, 2, 2, 3, 4, 5, 7, 8, 12, 16, 17, 32, 48, 64, 100))
    return b.number(values) if b.chance(0.4) else Index.constant(values[0])


def add(b: Builder, x: Index, y: Index) -> Index:
    return Index(b.op("add.s32", x.operand, y.operand), x.low + y.low, x.high + y.high)


def subtract(b: Builder, x: Index, y: Index) -> Index:
    return Index(b.op("sub.s32", x.operand, y.operand), x.low - y.high, x.high - y.low)


def shifted(b: Builder, x: Index, distance: int) -> Index:
    return add(b, x, Index.constant(distance)) if distance else x


def multiply(b: Builder, x: Index, y: Index) -> Index:
    corners = [p * q for p in (x.low, x.high) for q in (y.low, y.high)]
    return Index(b.op("mul.lo.s32", x.operand, y.operand), min(corners), max(corners))


def transformed(b: Builder, x: Index) -> Index:
    """One step of the arithmetic that programs do on indices."""
    most = max(-x.low, x.high)
    match b.rng.randrange(12):
        case 0 | 1:
            return shifted(b, x, b.pick(-33, -8, -3, -1, 1, 2, 5, 16, 100))
        case 2 | 3 if most < MAX_INDEX:
            return multiply(b, x, factor(b))
        case 4:
            return b.pick(add, add, subtract)(b, x, plain_index(b))
        case 5:
            return subtract(b, b.pick(b.sizes[0], Index.constant(x.high)), x)
        case 6 if x.low >= 0:
            bits = b.pick(1, 2, 3, 7, 16, 31, 32, 65)
            opcode = b.pick("xor.b32", "or.b32", "and.b32")
            return Index(b.op(opcode, x.operand, -bits if opcode == "and.b32" else bits), 0, x.high + bits)
        case 7:
            bits = b.rng.randint(1, 6)
            opcode = "shr.u32" if x.low >= 0 and b.chance(0.5) else "shr.s32"
            return Index(b.op(opcode, x.operand, bits), x.low >> bits, x.high >> bits)
        case 8:
            by, kind = factor(b), "u32" if x.low >= 0 and b.chance(0.5) else "s32"
            if b.chance(0.5):
                return Index(b.op(f"div.{kind}", x.operand, by.operand), min(x.low, 0), max(x.high, 0) // by.low)
            return Index(b.op(f"rem.{kind}", x.operand, by.operand), 0 if x.low >= 0 else -by.high, by.high)
        case 9:  # wraps in a narrow type
            narrow = b.op("cvt.u16.u32", shifted(b, x, b.pick(0, 120, 250, 32760, 65500)).operand)
            kind, low, high = b.pick(("u16", 0, 65535), ("s16", -32768, 32767), ("u8", 0, 255), ("s8", -128, 127))
            return Index(b.op(f"cvt.{kind[0]}32.{kind}", narrow), low, high)
        case 10:
            y = b.pick(shifted(b, x, b.pick(1, -1, 32)), plain_index(b), Index.constant(0))
            return Index(b.op("selp.b32", x.operand, y.operand, condition(b)), min(x.low, y.low), max(x.high, y.high))
        case _:
            mask = b.pick(1, 3, 15, 63, 1023)
            return add(b, x, Index(b.op("and.b32", b.pick(value, uniform)(b), mask), 0, mask))


def index(b: Builder) -> Index:
    if b.chance(0.12):
        return Index(b.op("and.b32", b.pick(value, value, uniform)(b), 1023), 0, 1023)
    result = plain_index(b)
    for _ in range(b.pick(0, 0, 1, 1, 1, 2, 3)):
        result = transformed(b, result)
    return result


def compare(b: Builder, x: Operand, y: Operand, how: str | None = None) -> str:
    return b.op(f"setp.{how or b.pick(*COMPARISONS)}.{b.pick('s32', 'u32')}", x, y)


def bit_test(b: Builder, x: Operand) -> str:
    return compare(b, b.op("and.b32", x, b.pick(1, 1, 2, 3, 4, 7, 8, 16, 32)), 0, b.pick("eq", "ne"))


def is_leader(b: Builder) -> str:
    """True for one thread of the block."""
    return compare(b, b.thread.operand, b.pick(0, 0, 0, b.threads.low - 1, b.rng.randrange(b.threads.low)), "eq")


def condition(b: Builder, together: Together = Together.THREAD) -> str:
    """A predicate that those threads agree on."""
    if b.chance(0.12):
        return b.op(b.pick("and.pred", "or.pred", "xor.pred"), condition(b, together), condition(b, together))
    if together == Together.BLOCK:
        return bit_test(b, uniform(b)) if b.chance(0.6) else compare(b, uniform(b), b.pick(0, 1, 2, uniform(b)))
    if together == Together.WARP:
        if b.chance(0.5):
            return compare(b, b.thread.operand, b.pick(32, 32, 64, 96), b.pick("lt", "ge"))
        return compare(b, b.op("shr.u32", b.thread.operand, 5), b.pick(0, 1, 2))
    match b.rng.randrange(8):
        case 0:
            return compare(b, b.pick(b.lane, b.thread, *b.tid).operand, b.pick(0, 0, 1, 3, 7, 31), "eq")
        case 1:
            x = b.pick(b.lane, b.thread, *b.tid)
            return compare(b, x.operand, b.pick(1, 2, 8, 16, 32, 64, x.high, b.rng.randint(0, x.high)))
        case 2:
            axis = b.rng.randrange(b.dimensions)
            x = shifted(b, b.position[axis], b.pick(0, 0, 1, -1, 4))
            return compare(b, x.operand, b.pick(b.sizes[axis].operand, b.sizes[axis].operand, 0, 2))
        case 3:
            x = index(b)
            return compare(b, x.operand, b.pick(b.sizes[0].operand, b.rng.randint(x.low, x.high)))
        case 4:  # on both sides of where a sum wraps
            near = b.pick(2**31 - 1, -1) - b.rng.randrange(70)
            return compare(b, b.op("add.s32", plain_index(b).operand, near), b.pick(0, near, uniform(b)))
        case 5:
            return compare(b, value(b), value(b))
        case _:
            return bit_test(b, value(b))


def any_level(b: Builder) -> Together:
    return b.pick(Together.THREAD, Together.THREAD, Together.THREAD, Together.WARP, Together.BLOCK)
