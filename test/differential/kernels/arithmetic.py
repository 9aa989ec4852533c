"""Shapes that compute."""

from __future__ import annotations

import struct

from .builder import Builder, shape
from .emitter import Operand
from .operands import COMPARISONS, condition, constant, factor, index, uniform, value

BINARY = (
    "add.s",
    "sub.s",
    "mul.lo.s",
    "mul.hi.s",
    "mul.hi.u",
    "and.b",
    "or.b",
    "xor.b",
    "min.s",
    "max.s",
    "min.u",
    "max.u",
)
FLOATS = (0.1, 1 / 3, 2.0, 3.0, -7.0, 1.5, 1e-3, 1e-39, 3e-20, 1e10, 0.0)


def integer_step(b: Builder, bits: int, x: Operand, y: Operand) -> str:
    match b.rng.randrange(8):
        case 0:
            amount = b.rng.randrange(bits + 2) if b.chance(0.7) else b.op("and.b32", uniform(b), 63)
            return b.op(f"{b.pick('shl.b', 'shr.u', 'shr.s')}{bits}", x, amount)
        case 1:
            divisor = b.op(f"or.b{bits}", b.op(f"and.b{bits}", y, 255), 1) if b.chance(0.4) else b.pick(2, 3, 10, 32)
            return b.op(f"{b.pick('div', 'rem')}.{b.pick('s', 'u')}{bits}", x, divisor)
        case 2:
            return b.op(f"{b.pick('not.b', 'neg.s', 'abs.s')}{bits}", x)
        case _:
            return b.op(f"{b.pick(*BINARY)}{bits}", x, y)


def halves(b: Builder, wide: str) -> str:
    """32 bits that depend on all 64."""
    high = b.op("cvt.u32.u64", b.op("shr.u64", wide, 32))
    return b.op("mad.lo.s32", high, 7, b.op("cvt.u32.u64", wide))


@shape(3)
def integers(b: Builder) -> None:
    is_uniform = b.chance(0.2)
    draw = uniform if is_uniform else value
    x = draw(b)
    for _ in range(b.rng.randint(1, 3)):
        x = result = integer_step(b, 32, x, draw(b) if b.chance(0.6) else constant(b))
    if b.chance(0.15):
        result = b.op(b.pick("popc.b32", "clz.b32"), result)
    b.produce(result, is_uniform)


@shape(1.5)
def other_widths(b: Builder) -> None:
    """Widens or narrows an index, perhaps where its lanes straddle the end of the type."""
    x = index(b).operand
    if b.chance(0.6):
        near = b.pick(2**31, 2**32, 2**15, 2**16) - b.rng.randrange(100)
        x = b.op("add.s32", x, b.parameter("u32", [near] * len(b.launches)) if b.chance(0.5) else near % 2**32)
    sign = b.pick("s", "u")
    if b.chance(0.3):
        narrow = integer_step(b, 16, b.op("cvt.u16.u32", x), b.op("cvt.u16.u32", value(b)))
        return b.produce(b.op(f"cvt.{sign}32.{sign}16", narrow))
    wide = b.op(f"cvt.{sign}64.{sign}32", x) if b.chance(0.5) else b.op(f"mul.wide.{sign}32", x, factor(b).operand)
    for _ in range(b.rng.randint(0, 2)):
        wide = integer_step(b, 64, wide, b.op("cvt.s64.s32", value(b)) if b.chance(0.5) else constant(b))
    b.produce(halves(b, wide))


@shape(1)
def derived_index(b: Builder) -> None:
    b.scope.indices.append(index(b))


@shape(2)
def assignment(b: Builder) -> None:
    """Sets a variable, so that values meet at joins and go round loops."""
    if not b.scope.variables or b.chance(0.2):
        return declare_variable(b)
    target = b.pick(*b.scope.variables)
    guard = f"@{b.pick('', '!')}{condition(b)} " if b.chance(0.3) else ""
    if b.chance(0.4):
        b.emit(f"{guard}mov.u32", target, b.pick(value, uniform, constant)(b))
    else:
        b.emit(f"{guard}{b.pick('add.s', 'add.s', *BINARY)}32", target, target, b.pick(value, uniform, constant)(b))


def declare_variable(b: Builder) -> None:
    variable = b.op("mov.u32", b.pick(value, uniform, constant)(b))
    b.scope.variables.append(variable)
    b.scope.values.append(variable)
    b.scope.endings.append(lambda: b.mix(variable))


def float_bits(number: float) -> int:
    return int.from_bytes(struct.pack("<f", number), "little")


def rounding(b: Builder) -> str:
    return "rn" if b.chance(0.85) else b.pick("rz", "rm", "rp")


def known_float(b: Builder) -> str:
    """One that the compiler may be able to fold."""
    match b.rng.randrange(6):
        case 0 | 1 | 2:
            return b.op("mov.f32", f"0f{float_bits(b.pick(b.pick(*FLOATS), b.rng.uniform(-99, 99))):08X}")
        case 3:
            return b.parameter("f32", b.per_launch(lambda: float_bits(b.pick(*FLOATS))))
        case 4:
            return b.op("cvt.rn.f32.u32", b.pick(b.threads, *b.ntid, *b.sizes).operand)
        case _:
            by = factor(b).operand
            b.mix(b.op("mul.lo.s32", b.thread.operand, by))
            return b.op("cvt.rn.f32.s32", by)


def any_float(b: Builder) -> str:
    if b.scope.floats and b.chance(0.6):
        return b.recent(b.scope.floats)
    return known_float(b) if b.chance(0.3) else b.op(f"cvt.{rounding(b)}.f32.{b.pick('s32', 'u32')}", value(b))


def without_nan(b: Builder, x: str) -> str:
    return b.op("selp.f32", x, "0f00000000", b.op("setp.eq.f32", x, x))


def produce_float(b: Builder, x: str) -> None:
    b.scope.floats.append(x := without_nan(b, x))
    b.produce(b.op("mov.b32", x) if b.chance(0.85) else b.op(f"cvt.{b.pick('rzi', 'rni', 'rmi')}.s32.f32", x))


@shape(2.5)
def floats(b: Builder) -> None:
    source, kind = b.pick(known_float, any_float), b.pick("f32", "f32", "f32", "f64")

    def draw() -> str:
        return source(b) if kind == "f32" else b.op("cvt.f64.f32", source(b))

    x = draw()
    for _ in range(b.rng.randint(1, 3)):
        match b.pick("add", "sub", "mul", "div", "div", "sqrt", "sqrt", "rcp", "fma", "min", "max", "selp"):
            case "sqrt" | "rcp" as name:
                x = b.op(f"{name}.{rounding(b)}.{kind}", b.op(f"abs.{kind}", x))
            case "fma":
                x = b.op(f"fma.{rounding(b)}.{kind}", x, draw(), draw())
            case "min" | "max" as name:
                x = b.op(f"{name}.{kind}", x, draw())
            case "selp":
                y = draw()
                x = b.op(f"selp.{kind}", b.op(f"neg.{kind}", x), y, b.op(f"setp.{b.pick(*COMPARISONS)}.{kind}", x, y))
            case name:
                x = b.op(f"{name}.{rounding(b)}.{kind}", x, draw())
    produce_float(b, x if kind == "f32" else b.op(f"cvt.{rounding(b)}.f32.f64", x))


@shape(1)
def folded_floats(b: Builder) -> None:
    """Inexact operations that the compiler may perform itself, whatever the host's mode then is."""
    for name, arity in b.rng.choices(
        (("sqrt", 1), ("rcp", 1), ("div", 2), ("mul", 2), ("fma", 3)), (4, 1, 1, 1, 1), k=4
    ):
        operands = [b.op("abs.f32", known_float(b)) for _ in range(arity)]
        b.mix(b.op("mov.b32", without_nan(b, b.op(f"{name}.{rounding(b)}.f32", *operands))))


@shape(1)
def sum_of_products(b: Builder) -> None:
    """A product that may be fused is exact, so that fusing changes nothing. One that must be rounded need not be."""

    def short() -> str:
        return b.op("cvt.rn.f32.s32", b.op("add.s32", b.op("and.b32", value(b), 4095), -2048))

    total = any_float(b)
    for _ in range(b.rng.randint(1, 3)):
        exact = b.chance(0.7)
        product = b.op("mul.f32", short(), short()) if exact else b.op("mul.rn.f32", any_float(b), any_float(b))
        total = b.op(b.pick("add.f32", "sub.f32"), *b.rng.sample([product, total], 2))
        if b.chance(0.15):
            produce_float(b, product)
    produce_float(b, total)
