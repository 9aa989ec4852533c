#!/usr/bin/env python3
"""Writes the suites `exact` and `exhaustive`, to be recorded: the bits that the manual leaves open."""

from __future__ import annotations

import argparse
import itertools
import math
import random
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from interpolation import FUNCTIONS, get_case_name
from suite import SuiteWriter

THREADS = 256
HEADER = ".version 8.5\n.target sm_90\n.address_size 64\n"
WIDTHS = {"f16": 16, "bf16": 16, "f16x2": 32, "bf16x2": 32, "tf32": 32, "f32": 32, "f64": 64}
CODES = {16: "H", 32: "I", 64: "Q"}
ROUNDINGS = ("rn", "rz", "rm", "rp")
FLUSHES = ("", ".ftz")
SINGLE_FUNCTIONS = ("ex2", "lg2", "rcp", "rsqrt", "sqrt", "sin", "cos")


def add_case(
    writer: SuiteWriter, name: str, ptx: str, blocks: int, buffers: dict[str, Any], optimised: bool = False
) -> None:
    launch = {"kernel": "k", "grid": [blocks], "block": [THREADS], "args": [{"buffer": key} for key in buffers]}
    case = {"name": name, "ptx": writer.blob(HEADER + ptx), "launches": [launch], "buffers": buffers}
    writer.cases.append(case | ({"optimised": True} if optimised else {}))


# ---- Samples, from which interpolation.py derives the tables

SAMPLES = """.visible .entry k(.param .u64 p_d)
{{
.reg .pred %first;
.reg .b32 %i, %t, %x, %before;
.reg .b64 %p;
mov.u32 %i, %ctaid.x;
mov.u32 %t, %tid.x;
mad.lo.u32 %i, %i, {threads}, %t;
mad.lo.u32 %x, %i, {step}, {start};
sub.u32 %before, %x, {step};
{steps}
setp.eq.u32 %first, %i, 0;
@!%first sub.u32 %x, %x, %before;
ld.param.u64 %p, [p_d];
mad.wide.u32 %p, %i, 4, %p;
st.global.u32 [%p], %x;
ret;
}}
"""


def add_samples(writer: SuiteWriter) -> None:
    for name, function in FUNCTIONS.items():
        step = f"{function.instruction}.f32 X, X;"
        if name == "Sin":
            step = f"cvt.rn.f32.u32 X, X;\nmul.rn.f32 X, X, 0f34000000;\n{step}"
        steps = "\n".join(step.replace("X", register) for register in ("%x", "%before"))
        for part, operands in enumerate(function.operands):
            ptx = SAMPLES.format(threads=THREADS, start=operands.start, step=operands.step, steps=steps)
            blocks = -(-len(operands) // THREADS)
            add_case(writer, get_case_name(name, part), ptx, blocks, {"d": {"size": 4 * blocks * THREADS}})


# ---- Checksums of many operands

SUMS = 256
# %x is the operand, and %y is noise for where an instruction takes more than 32 bits.
SWEEP = """.visible .entry k(.param .u64 p_sums)
{{
.reg .pred %more;
.reg .b16 %h;
.reg .b32 %block, %i, %left, %x, %y, %d, %low;
.reg .b64 %wide, %sum, %p;
mov.u32 %block, %ctaid.x;
mov.u32 %i, %tid.x;
mad.lo.u32 %i, %block, {count}, %i;
mov.u32 %left, {count};
mov.u64 %sum, 0;
next:
mul.lo.u32 %x, %i, {step};
mul.lo.u32 %y, %x, 0x9e3779b1;
shr.u32 %d, %y, 15;
xor.b32 %y, %y, %d;
mul.lo.u32 %y, %y, 0x2c1b3c6d;
{body}
or.b32 %y, %y, 1;
mad.wide.u32 %sum, %d, %y, %sum;
add.u32 %i, %i, {threads};
sub.u32 %left, %left, {threads};
setp.ne.u32 %more, %left, 0;
@%more bra next;
ld.param.u64 %p, [p_sums];
mad.wide.u32 %p, %block, 8, %p;
red.global.add.u64 [%p], %sum;
ret;
}}
"""


def approximate_forms() -> Iterator[tuple[str, str]]:
    for form in [f"{name}.approx{z}.f32" for name in SINGLE_FUNCTIONS for z in FLUSHES] + ["tanh.approx.f32"]:
        yield form, f"{form} %d, %x;"
    for form in (f"div.{kind}{z}.f32" for kind in ("approx", "full") for z in FLUSHES):
        yield form, f"{form} %d, %y, %x;"
    for form in ("ex2.approx.f16", "ex2.approx.ftz.bf16", "tanh.approx.f16", "tanh.approx.bf16"):
        yield form, f"cvt.u16.u32 %h, %x;\n{form} %h, %h;\ncvt.u32.u16 %d, %h;"
        yield f"{form}x2", f"{form}x2 %d, %x;"
    for form in ("rcp.approx.ftz.f64", "rsqrt.approx.ftz.f64", "rsqrt.approx.f64"):
        halves = "mov.b64 {%low, %d}, %wide;\nmad.lo.u32 %d, %low, 3, %d;"
        yield form, f"mov.b64 %wide, {{%y, %x}};\n{form} %wide, %wide;\n{halves}"


def add_sweeps(writer: SuiteWriter, group: str, operands: int) -> None:
    """The operands are spread evenly over all 32 bits. As their step is odd, they hold all values of the low 16."""
    for form, body in approximate_forms():
        ptx = SWEEP.format(threads=THREADS, count=operands // SUMS, step=2**32 // operands | 1, body=body)
        add_case(
            writer, f"{group}/{form}", ptx, SUMS, {"sums": {"size": 8 * SUMS, "fill": 0, "compare": {"type": "b64"}}}
        )


# ---- Single results


@dataclass
class Form:
    """Code that makes %d of %a, %b, %c and %e. %t0 and so on have the type of %d."""

    name: str
    body: str
    source: str
    result: str
    operands: Sequence[Sequence[int]]


def add_form(writer: SuiteWriter, form: Form) -> None:
    rows = list(itertools.islice(itertools.cycle(form.operands), -(-len(form.operands) // THREADS) * THREADS))
    source, result, names = WIDTHS[form.source], WIDTHS[form.result], "abce"[: len(rows[0])]
    lines = [
        f".visible .entry k({', '.join(f'.param .u64 p_{name}' for name in names + 'd')})\n{{",
        f".shared .align 8 .b8 cells[{8 * THREADS}];\n.reg .pred %q;\n.reg .b32 %i, %cell;\n.reg .b64 %p;",
        f".reg .b{source} %a, %b, %c, %e;\n.reg .b{result} %d, %t<16>;",
        f"mov.u32 %i, %ctaid.x;\nmov.u32 %cell, %tid.x;\nmad.lo.u32 %i, %i, {THREADS}, %cell;",
        "shl.b32 %cell, %cell, 3;\n{ .reg .b32 %base; mov.u32 %base, cells; add.u32 %cell, %cell, %base; }",
    ]
    buffers: dict[str, Any] = {}
    for name, column in zip(names, zip(*rows)):
        buffers[name] = {"data": writer.blob(struct.pack(f"<{len(column)}{CODES[source]}", *column))}
        lines.append(f"ld.param.u64 %p, [p_{name}];\nmad.wide.u32 %p, %i, {source // 8}, %p;")
        lines.append(f"ld.global.b{source} %{name}, [%p];")
    buffers["d"] = {"size": len(rows) * result // 8, "compare": {"type": f"b{result}"}}
    lines.append(f"ld.param.u64 %p, [p_d];\nmad.wide.u32 %p, %i, {result // 8}, %p;")
    lines.append(f"{form.body};\nst.global.b{result} [%p], %d;\nret;\n}}\n")
    add_case(writer, form.name, "\n".join(lines), len(rows) // THREADS, buffers, optimised=True)


def get_special_values(kind: str) -> list[int]:
    if kind.endswith("x2"):
        halves = get_special_values(kind[:-2])
        return [low | high << 16 for low, high in zip(halves, halves[5:] + halves)]
    fraction = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}[kind]
    sign, quiet = 1 << (WIDTHS[kind] - 1), 1 << (fraction - 1)
    infinity = sign - (1 << fraction)
    one, payload = infinity >> 1 & infinity, 0x5A3C96E1D2B47 >> (52 - fraction)
    numbers = [0, sign, 1, sign | 2 * quiet - 1, one, sign | one | quiet, infinity - 1, infinity, sign | infinity]
    return [*numbers, infinity | quiet, sign | infinity | quiet | payload, infinity | payload >> 1, sign | infinity | 1]


def nan_forms() -> Iterator[Form]:
    def form(name: str, source: str, count: int, result: str = "", body: str = "") -> Form:
        body = body or f"{name} %d, {', '.join(['%a', '%b', '%c'][:count])}"
        operands = list(itertools.product(get_special_values(source), repeat=count))
        return Form(f"nan/{name}", body, source, result or source, operands)

    arithmetic = {"add": 2, "sub": 2, "mul": 2, "div": 2, "fma": 3, "rcp": 1, "sqrt": 1}
    for suffix in ("f32", "ftz.f32", "f64"):
        kind = suffix[-3:]
        for name, rounding in itertools.product(arithmetic, ("rn", "rm")):
            yield form(f"{name}.{rounding}.{suffix}", kind, arithmetic[name])
        for name, count in (("abs", 1), ("neg", 1), ("min", 2), ("max", 2), ("rsqrt.approx", 1)):
            yield form(f"{name}.{suffix}", kind, count)
        for rounding in ("", ".rni", ".rmi"):
            yield form(f"cvt{rounding}.{suffix}.{kind}", kind, 1)
        yield form(f"neg-add.{suffix}", kind, 2, body=f"neg.{suffix} %t0, %a;\nadd.{suffix} %d, %t0, %b")
        yield form(f"mul-sub.{suffix}", kind, 3, body=f"mul.{suffix} %t0, %a, %b;\nsub.{suffix} %d, %c, %t0")
        yield form(f"swapped-fma.{suffix}", kind, 3, body=f"fma.rn.{suffix} %d, %c, %b, %a")
        yield form(f"swapped-min.{suffix}", kind, 2, body=f"min.{suffix} %d, %b, %a")
        yield form(f"mul-by-one.{suffix}", kind, 1, body=f"mul.{suffix} %d, %a, 1.0")
        yield form(f"mul-by-minus-one.{suffix}", kind, 1, body=f"mul.{suffix} %d, %a, -1.0")
    for z in FLUSHES:
        for name in ("div.approx", "div.full", "min.NaN", "max.xorsign.abs"):
            yield form(f"{name}{z}.f32", "f32", 2)
        for result, rounding in itertools.product(("f16", "bf16"), ROUNDINGS):
            yield form(f"cvt.{rounding}{z}.{result}.f32", "f32", 1, result)
        for rounding in ROUNDINGS:
            yield form(f"cvt.{rounding}{z}.f32.f64", "f64", 1, "f32")
        for result, source in (("f64", "f32"), ("f32", "f16"), ("f32", "bf16")):
            yield form(f"cvt{z}.{result}.{source}", source, 1, result)
    for rounding in ("rna", "rna.satfinite", "rn", "rz"):
        yield form(f"cvt.{rounding}.tf32.f32", "f32", 1)
    for half in ("f16", "bf16"):
        for rounding in ("rn", "rz"):
            yield form(f"cvt.{rounding}.{half}.f64", "f64", 1, half)
        yield form(f"cvt.f64.{half}", half, 1, "f64")
        yield form(f"cvt.{half}.{half}", half, 1)
    for suffix in ("f16", "bf16", "f16x2", "bf16x2", "ftz.f16", "ftz.f16x2"):
        for name, count in (("abs", 1), ("neg", 1), ("min", 2), ("sub", 2), ("fma.rn", 3)):
            yield form(f"{name}.{suffix}", suffix.removeprefix("ftz."), count)
    for kind, (space, place) in itertools.product(("f32", "f64"), (("global", "%p"), ("shared", "%cell"))):
        access = f"{space}.b{WIDTHS[kind]}"
        body = f"st.{access} [{place}], %a;\natom.{space}.add.{kind} %d, [{place}], %b;\nld.volatile.{access} %d, [{place}]"
        yield form(f"atom.{space}.add.{kind}", kind, 2, body=body)


def encode(kind: str, number: float) -> int:
    if kind == "bf16":
        return encode("f32", number) >> 16
    return int.from_bytes(struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[kind], number), "little")


def underflow_forms(rng: random.Random) -> Iterator[Form]:
    """Results on either side of the smallest normal number."""

    def rows(name: str, kind: str, least: float) -> Iterator[tuple[int, ...]]:
        for _ in range(2 * THREADS):
            sign, nudge = rng.choice((1, -1)), rng.randint(-2, 1)
            a, c = (1 + rng.randrange(1024) / 1024) * least**0.5, (1 + rng.randrange(1, 1024) / 1024) * least
            divisor = rng.choice((1, c / least)) * 2 ** rng.randint(1, 8)
            yield {
                "mul": (encode(kind, a), encode(kind, sign * least / a) + nudge),
                "fma": (encode(kind, a), encode(kind, sign * (least - c) / a) + nudge, encode(kind, sign * c)),
                "div": (encode(kind, sign * least * divisor) + nudge, encode(kind, divisor)),
                "rcp": (encode(kind, sign / least) + nudge,),
                "cvt": (encode("f64", sign * least * (1 - rng.randrange(64) / 2**28)),),
            }[name]

    def form(name: str, modifiers: str, source: str, result: str) -> Form:
        operands = list(rows(name, result, 2.0**-14 if result == "f16" else 2.0**-126))
        body = f"{name}.{modifiers} %d, {', '.join(['%a', '%b', '%c'][: len(operands[0])])}"
        return Form(f"underflow/{name}.{modifiers}", body, source, result, operands)

    for rounding in ROUNDINGS:
        yield from (form(name, f"{rounding}.ftz.f32", "f32", "f32") for name in ("mul", "fma", "div", "rcp"))
        yield form("cvt", f"{rounding}.ftz.f32.f64", "f64", "f32")
    yield from (form(name, "rn.ftz.f16", "f16", "f16") for name in ("mul", "fma"))
    yield from (form("div", f"{kind}.ftz.f32", "f32", "f32") for kind in ("approx", "full"))


def draw_numbers(rng: random.Random, kind: str, count: int) -> list[list[int]]:
    def draw() -> int:
        one = encode(kind.removesuffix("x2"), rng.uniform(-3, 3))
        return one | encode(kind[:-2], rng.uniform(-3, 3)) << 16 if kind.endswith("x2") else one

    return [[draw() for _ in range(count)] for _ in range(THREADS)]


def constant_forms(rng: random.Random) -> Iterator[Form]:
    """The assembler computes with a constant operand itself."""

    def form(name: str, step: str) -> Form:
        ordinary = [encode("f32", rng.uniform(0.1, 9)) for _ in range(24)]
        extreme = [encode("f32", number) for number in (0, -0.0, 1e-40, 2e-30, -129.3, 1e9, 3e38, math.inf)]
        numbers = (f"0f{bits:08x}" for bits in ordinary + extreme)
        steps = (f"{step.format(number)};\nmad.lo.u32 %d, %d, 3, %t0" for number in numbers)
        return Form(f"constant/{name}", ";\n".join(["mov.b32 %d, 0", *steps]), "f32", "f32", numbers_of_a)

    numbers_of_a = draw_numbers(rng, "f32", 1)
    for name in [f"{name}.approx{z}.f32" for name in SINGLE_FUNCTIONS for z in FLUSHES] + ["tanh.approx.f32"]:
        yield form(name, f"{name} %t0, {{}}")
    for name in (f"div.{kind}{z}.f32" for kind in ("approx", "full") for z in FLUSHES):
        yield form(name, f"{name} %t0, %a, {{}}")
    yield form("chain", "lg2.approx.f32 %t0, {};\nmul.f32 %t0, %t0, 0.3;\nex2.approx.f32 %t0, %t0")


def fusion_forms(rng: random.Random) -> Iterator[Form]:
    """Which products and sums the assembler fuses."""
    product = "mul.f32 %t0, %a, %b;\n"
    for name, body in {
        "flushing-product": "mul.ftz.f32 %t0, %a, %b;\nadd.f32 %d, %t0, %c",
        "flushing-sum": product + "add.ftz.f32 %d, %t0, %c",
        "saturated-sum": product + "add.sat.f32 %d, %t0, %c",
        "saturated-product": "mul.sat.f32 %t0, %a, %b;\nadd.f32 %d, %t0, %c",
        "guarded-sum": product + "mov.b32 %d, %c;\nsetp.gt.f32 %q, %e, 0.0;\n@%q add.f32 %d, %t0, %c",
        "other-block": product
        + "mov.b32 %d, %c;\nsetp.gt.f32 %q, %e, 0.0;\n@%q bra L;\nadd.f32 %d, %t0, %c;\nL: mov.b32 %t1, 0",
        "barrier": product + "bar.sync 0;\nadd.f32 %d, %t0, %c",
        "quotient": "div.full.f32 %t0, %a, %b;\nadd.f32 %d, %t0, %c",
        "flushing-quotient": "div.approx.ftz.f32 %t0, %a, %b;\nsub.ftz.f32 %d, %c, %t0",
    }.items():
        yield Form(f"fusion/{name}", body, "f32", "f32", draw_numbers(rng, "f32", 4))
    for suffix, index in itertools.product(("f32", "ftz.f32", "f64", "f16", "ftz.f16x2", "bf16x2"), range(12)):
        kind, values = suffix.removeprefix("ftz."), ["%a", "%b", "%c", "%e"]
        unused: list[str] = []
        lines: list[str] = []
        pairs: list[set[str]] = []
        while len(lines) < 7:
            name = rng.choice(("mul", "mul", "mul", "add", "add", "sub", "sub", "neg"))
            operands = rng.sample(values + values[-2:], 1 if name == "neg" else 2)
            if set(operands) not in pairs and len(set(operands)) == len(operands):
                pairs.append(set(operands))
                values.append(f"%t{len(lines)}")
                unused = [value for value in unused if value not in operands] + values[-1:]
                lines.append(f"{name}.{suffix} {values[-1]}, {', '.join(operands)}")
        lines.append(f"mov.b{WIDTHS[kind]} %d, 0")
        lines += [f"mad.lo.u{WIDTHS[kind]} %d, %d, 3, {value}" for value in unused]
        yield Form(f"fusion/random.{suffix}/{index}", ";\n".join(lines), kind, kind, draw_numbers(rng, kind, 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write the two suites to")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, exact, exhaustive = random.Random(args.seed), SuiteWriter(), SuiteWriter()
    add_samples(exact)
    add_sweeps(exact, "sweep", 2**22)
    for form in itertools.chain(nan_forms(), underflow_forms(rng), constant_forms(rng), fusion_forms(rng)):
        add_form(exact, form)
    add_sweeps(exhaustive, "all", 2**32)
    exact.write(args.out / "exact.zip")
    exhaustive.write(args.out / "exhaustive.zip")


if __name__ == "__main__":
    main()
