"""A shape with the arithmetic that `--use_fast_math` gives."""

from __future__ import annotations

from .arithmetic import known_float
from .arrays import element, load
from .builder import Builder, shape
from .operands import COMPARISONS, value


@shape(0.5)
def flushing_floats(b: Builder) -> None:
    """Arithmetic with `.ftz` on numbers that are often subnormal, or give such results."""
    words, cell = b.pointer(), element(b, b.pointer(), b.grid_thread.operand)

    def draw() -> str:
        if b.chance(0.25):
            return known_float(b) if b.chance(0.7) else b.op("mov.f32", "0f3F800000")
        word = load(b, ".global", element(b, words, b.op("and.b32", value(b), 1023)))
        tiny = b.op("and.b32", word, b.pick(0x80FFFFFF, 0x80FFFFFF, 0x807FFFFF, 0xBFFFFFFF) - 2**32)
        # What is loaded is known never to become a constant.
        b.emit("st.global.u32", f"[{cell}]", tiny)
        return b.op("ld.global.f32", f"[{cell}]")

    x = draw()
    for _ in range(b.rng.randint(2, 6)):
        match b.pick("add", "add", "sub", "mul.rn", "div.rn", "fma", "max", "selp", "scale"):
            case "fma":
                x = b.op("fma.rn.ftz.f32", x, draw(), draw())
            case "selp":
                y = draw()
                x = b.op("selp.f32", x, y, b.op(f"setp.{b.pick(*COMPARISONS)}.ftz.f32", x, y))
            case "scale":
                x = b.op(f"mul.rn{b.pick('', '.ftz')}.f32", x, b.pick("0f3F000000", "0f3F800000", "0f40000000"))
            case name:
                x = b.op(f"{name}.ftz.f32", x, draw())
    b.mix(b.op("mov.b32", b.op("selp.f32", x, "0f00000000", b.op("setp.eq.ftz.f32", x, x))))
