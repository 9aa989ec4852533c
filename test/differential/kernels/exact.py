"""Code whose results the manual leaves open, but which have a GPU's bits."""

from __future__ import annotations

from .arithmetic import float_bits, rounding
from .arrays import element, load
from .builder import Builder
from .operands import condition, value

# Masks and bits that make many NaNs, infinities, subnormal numbers, and products next to the smallest normal one.
KINDS = ((0xFFFFFFFF, 0), (0x80400003, 0x7F800000), (0x80FFFFFF, 0), (0x80000003, 0x1FFFFFFC), (0x80000003, 0x20000000))
MODERATE = (0x83FFFFFF, 0x3E000000)
# None is 1, since a product with that is left out.
CONSTANTS = ("0f00000000", "0f3F000000", "0f3F7FFFFF", "0f7F800000", "0fFFC12345")


def loaded_float(b: Builder, words: str, kind: tuple[int, int]) -> str:
    """One that never becomes a constant."""
    word = load(b, ".global", element(b, words, b.op("and.b32", value(b), 1023)))
    b.emit("mov.b32", result := b.register("f"), b.op("or.b32", b.op("and.b32", word, kind[0]), kind[1]))
    return result


def narrowed_functions(b: Builder) -> None:
    """As in CUDA's functions of 16-bit floats."""
    words = b.pointer()

    def draw() -> str:
        x = b.op(f"{b.pick('ex2', 'rcp')}.approx.ftz.f32", loaded_float(b, words, b.pick(MODERATE, MODERATE, *KINDS)))
        if b.chance(0.5):
            # What is left of the number shows its last bits, even in 16.
            return b.op("fma.rn.f32", x, f"0f{float_bits(b.rng.uniform(1, 2)):08X}", "0fBFC00000")
        return x

    b.emit(f"cvt.rn.{b.pick('f16x2', 'bf16x2')}.f32", pair := b.register(), draw(), draw())
    b.mix(pair)


def exact_floats(b: Builder) -> None:
    """For `--exact`: NaNs that meet at joins and go round loops, and are then seen."""
    words = b.pointer()

    def draw() -> str:
        return b.op("mov.f32", b.pick(*CONSTANTS)) if b.chance(0.2) else loaded_float(b, words, b.pick(*KINDS))

    def step() -> None:
        guard, x, z = f"@{condition(b)} " if b.chance(0.3) else "", b.pick(*variables), b.pick("", ".ftz")
        match b.pick("add", "sub", "mul", "mul", "div", "fma", "min", "neg", "abs", "mov", "selp", "approx", "see"):
            case "fma":
                b.emit(f"{guard}fma.{rounding(b)}{z}.f32", x, draw(), draw(), x)
            case "min":
                b.emit(f"{guard}min{z}.f32", x, x, draw())
            case "neg" | "abs" as name:
                b.emit(f"{guard}{name}{z}.f32", x, b.pick(*variables))
            case "mov":
                b.emit(f"{guard}mov.f32", x, b.pick(draw(), *variables))
            case "selp":
                b.emit("selp.f32", x, b.pick(*variables), draw(), condition(b))
            case "approx":
                operand = loaded_float(b, words, b.pick(MODERATE, *KINDS))
                b.emit(f"{guard}{b.pick('ex2', 'rcp')}.approx.ftz.f32", x, operand)
            case "see":
                b.mix(b.op("mov.b32", x))
            case name:
                b.emit(f"{guard}{name}.{rounding(b)}{z}.f32", x, b.pick(x, draw()), draw())

    variables = [b.op("mov.f32", draw()) for _ in range(2)]
    for _ in range(b.rng.randint(2, 5)):
        if b.chance(0.3):
            left, again = b.op("and.b32", value(b), 3), b.label()
            b.place(again)
            step()
            step()
            b.emit("sub.s32", left, left, 1)
            b.jump(again, b.op("setp.ge.s32", left, 0))
        elif b.chance(0.4):
            with b.when(condition(b)):
                step()
        else:
            step()
    for variable in variables:
        b.mix(b.op("mov.b32", variable))
