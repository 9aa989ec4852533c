#!/usr/bin/env python3
"""Writes the `matrix` suite, to be recorded: the tensor-core forms that the `tensor` suite lacks.

Registers are filled straight from buffers, so no case assumes a fragment layout. Floating-point
elements are small integers, whose sums are exact in any order; f64 is the exception, since the
manual defines its rounding.
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from suite import SuiteWriter

THREADS = 32
SLOT = 64  # bytes of each buffer for a thread
BITS = {"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "e4m3": 8, "e5m2": 8, "f16": 16, "bf16": 16}
BITS |= {"tf32": 32, "f32": 32, "s32": 32, "f64": 64}
FLOATS = ("e4m3", "e5m2", "f16", "bf16", "tf32", "f32", "f64")
LAYOUTS = ("row", "col")

KERNEL = """.version 8.7
.target sm_90
.address_size 64
.shared .align 128 .b8 tile[2048];
.visible .entry k(.param .u64 p_a, .param .u64 p_b, .param .u64 p_c, .param .u64 p_e, .param .u64 p_d)
{{
.reg .pred %p<4>;
.reg .b32 %t, %s, %r<8>, %a<8>, %b<8>, %c<8>, %d<8>, %e0;
.reg .b64 %A, %B, %C, %D, %E, %pa, %pb, %pc, %pd, %pe, %state, %xa<8>, %xb<8>, %xc<8>, %xd<8>;
mov.u32 %t, %tid.x;
mov.u32 %s, tile;
mad.lo.u32 %s, %t, {slot}, %s;
{pointers}
{body}
ret;
}}
"""


@dataclass
class Case:
    name: str
    lines: list[str]
    inputs: dict[str, bytes]
    result: str = "b32"


@dataclass
class Fragment:
    """A thread's registers for one matrix."""

    letter: str
    kind: str
    count: int

    @classmethod
    def holding(cls, letter: str, kind: str, elements: int) -> Fragment:
        return cls(letter, kind, elements * BITS[kind] // max(32, BITS[kind]) // THREADS)

    def registers(self) -> list[str]:
        return [f"%{'x' if self.kind == 'f64' else ''}{self.letter}{i}" for i in range(self.count)]

    def __str__(self) -> str:
        return "{" + ", ".join(self.registers()) + "}"

    def transfer(self) -> list[str]:
        """Loads the registers from the thread's slot, or stores those of D."""
        size = 8 if self.kind == "f64" else 4
        form = "st.global.b{0} {2}, {1};" if self.letter == "d" else "ld.global.b{0} {1}, {2};"
        return [form.format(8 * size, r, f"[%p{self.letter}+{i * size}]") for i, r in enumerate(self.registers())]


def encode(kind: str, number: float) -> bytes:
    if kind == "e4m3":
        half = int.from_bytes(struct.pack("<e", number / 256), "little")
        return bytes([half >> 8 & 0x80 | half >> 7 & 0x7F])
    code = {"e5m2": "<e", "f16": "<e", "f64": "<d"}.get(kind, "<f")
    return struct.pack(code, number)[-BITS[kind] // 8 :]


def fill(rng: random.Random, kind: str, size: int = THREADS * SLOT) -> bytes:
    if kind not in FLOATS:
        return rng.randbytes(size)
    numbers = (rng.uniform(-1, 1) if kind == "f64" else rng.randint(-5, 5) for _ in range(size * 8 // BITS[kind]))
    return b"".join(encode(kind, number) for number in numbers)


def shape_of(name: str) -> tuple[int, int, int]:
    m, n, k = map(int, name[1:].replace("n", " ").replace("k", " ").split())
    return m, n, k


def product(rng: random.Random, opcode: str, d: Fragment, *factors: Fragment, tail: str = "") -> Case:
    lines = [line for fragment in factors for line in fragment.transfer()]
    lines += ["ld.global.b32 %e0, [%pe];", f"{opcode} {d}, {', '.join(map(str, factors))}{tail};", *d.transfer()]
    name = opcode.replace(".sync.aligned", "").replace("::", "_").replace(".", "/", 1)
    return Case(name, lines, {f.letter: fill(rng, f.kind) for f in factors}, d.kind)


def mma(rng: random.Random, shape: str, types: str, options: str = "row.col", selector: int | None = None) -> Case:
    m, n, k = shape_of(shape)
    d, a, b, c = types.split(".")[:4]
    copies = 4 if (shape, a) == ("m8n8k4", "f16") else 1
    case = product(
        rng,
        f"mma.{options}.sync.aligned.{shape}.{types}",
        Fragment.holding("d", d, copies * m * n),
        Fragment.holding("a", a, copies * m * k // (1 if selector is None else 2)),
        Fragment.holding("b", b, copies * k * n),
        Fragment.holding("c", c, copies * m * n),
        tail="" if selector is None else f", %e0, {selector}",
    )
    if "satfinite" in options:
        near_limits = (rng.choice((1, -1)) * (2**31 - rng.randint(1, 4 ** BITS[a])) for _ in range(THREADS * SLOT // 4))
        # Products of one sign, so that it does not matter where a partial sum is clamped.
        case.inputs = {name: bytes(x & 0x77 for x in data) for name, data in case.inputs.items()}
        case.inputs["c"] = b"".join(struct.pack("<i", number) for number in near_limits)
    return case


def dense_cases(rng: random.Random) -> Iterator[Case]:
    for a, b, (d, c) in itertools.product(LAYOUTS, LAYOUTS, (("f16", "f16"), ("f32", "f16"), ("f32", "f32"))):
        yield mma(rng, "m8n8k4", f"{d}.f16.f16.{c}", f"{a}.{b}")
    for shape, rounding in itertools.product(("m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"), ("rn", "rz", "rm", "rp")):
        yield mma(rng, shape, "f64.f64.f64.f64", f"row.col.{rounding}")
    for shape, d, a, b in itertools.product(("m16n8k16", "m16n8k32"), ("f16", "f32"), FLOATS[:2], FLOATS[:2]):
        yield mma(rng, shape, f"{d}.{a}.{b}.{d}")
    for bits, shapes in {8: ("m8n8k16", "m16n8k16", "m16n8k32"), 4: ("m8n8k32", "m16n8k32", "m16n8k64")}.items():
        for shape, options in itertools.product(shapes, ("row.col", "row.col.satfinite")):
            yield mma(rng, shape, f"s32.s{bits}.u{bits}.s32", options)
    for shape, operation in itertools.product(("m8n8k128", "m16n8k128", "m16n8k256"), ("and", "xor")):
        yield mma(rng, shape, f"s32.b1.b1.s32.{operation}.popc")

    case = mma(rng, "m16n8k8", "f32.tf32.tf32.f32")
    case.name += ":low_bits_set"
    case.inputs["a"] = b"".join(struct.pack("<I", 0x3F800000 | rng.getrandbits(23)) for _ in range(THREADS * SLOT // 4))
    yield case


def sparse_cases(rng: random.Random) -> Iterator[Case]:
    forms = ["f32.f16.f16.f32", "f16.f16.f16.f16", "f32.bf16.bf16.f32", "f32.tf32.tf32.f32"]
    forms += ["s32.s8.u8.s32", "s32.u4.s4.s32", "f32.e4m3.e5m2.f32"]
    for types, registers in itertools.product(forms, (2, 4)):
        kind = types.split(".")[1]
        if kind == "e4m3" and registers == 2:
            continue
        selectors = (8 if BITS[kind] >= 16 else 4) // registers
        for selector, options in itertools.product(range(selectors), ("sp", "sp::ordered_metadata")):
            case = mma(rng, f"m16n8k{registers * 128 // BITS[kind]}", types, f"{options}.row.col", selector)
            case.name += f":{selector}"
            pairs = itertools.permutations(range(4), 2) if options == "sp" else itertools.combinations(range(4), 2)
            nibbles = [0b0100, 0b1110] if kind == "tf32" else [low | high << 2 for low, high in pairs]
            case.inputs["e"] = bytes(rng.choice(nibbles) | rng.choice(nibbles) << 4 for _ in range(THREADS * SLOT))
            yield case
            if types == forms[0] and selector == 0:
                infinite = encode(kind, math.inf) + case.inputs["b"][2:]
                yield Case(f"{case.name}:infinity", case.lines, {**case.inputs, "b": infinite}, case.result)


def wmma_fragment(letter: str, kind: str, shape: str) -> Fragment:
    m, n, k = shape_of(shape)
    if letter in "ab" and kind == "f16":
        return Fragment(letter, kind, 8)
    return Fragment.holding(letter, kind, {"a": m * k, "b": k * n}.get(letter, m * n))


def wmma_access(letter: str, layout: str, shape: str, kind: str, padded: bool) -> Case:
    """Shows which element each register holds."""
    stride = f", {48 if BITS[kind] >= 8 else 256}" if padded else ""
    opcode = f"wmma.{'store' if letter == 'd' else 'load'}.{letter}.sync.aligned.{layout}.{shape}.{kind}"
    fragment = wmma_fragment(letter, kind, shape)
    result = Fragment("d", kind, fragment.count)
    if letter == "d":
        source = Fragment("c", kind, fragment.count)
        lines = [*source.transfer(), f"{opcode} [%D], {source}{stride};"]
    else:
        lines = [f"{opcode} {result}, [%C]{stride};", *result.transfer()]
    name = opcode.replace(".sync.aligned", "").replace(".", "/", 1) + (":padded" if padded else "")
    return Case(name, lines, {"c": random.Random(0).randbytes(8192)})


def wmma_cases(rng: random.Random) -> Iterator[Case]:
    sums = (("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("s8", "s32"))
    forms = [(shape, *kinds) for shape in ("m16n16k16", "m32n8k16", "m8n32k16") for kinds in sums]
    forms += [
        ("m16n16k8", "tf32", "f32"),
        ("m8n8k4", "f64", "f64"),
        ("m8n8k32", "s4", "s32"),
        ("m8n8k128", "b1", "s32"),
    ]
    accesses = set()
    for shape, kind, total in forms:
        for letter, layout in itertools.product("abcd", LAYOUTS):
            if BITS[kind] >= 8 or (letter, layout) not in (("a", "col"), ("b", "row")):
                accesses.add((letter, layout, shape, kind if letter in "ab" else total))
        layouts = ["row.col"] if BITS[kind] < 8 else ["row.col", "col.row"]
        addends = ("f16", "f32") if kind == "f16" else (total,)
        for pair, addend in itertools.product(layouts, addends):
            types = f"{total}.{addend}" if kind == "f16" else f"{total}.{kind}.{kind}.{addend}"
            opcode = f"wmma.mma{'.xor.popc' if kind == 'b1' else ''}.sync.aligned.{pair}.{shape}.{types}"
            fragments = [wmma_fragment(*each, shape) for each in zip("dabc", (total, kind, kind, addend))]
            yield product(rng, opcode, *fragments)
    for shape, types in (
        ("m8n8k4", "rz.f64.f64.f64.f64"),
        ("m8n8k32", "s32.u4.u4.s32.satfinite"),
        ("m8n32k16", "s32.u8.u8.s32.satfinite"),
    ):
        kinds = [word for word in types.split(".") if word in BITS]
        fragments = [wmma_fragment(*each, shape) for each in zip("dabc", kinds)]
        yield product(rng, f"wmma.mma.sync.aligned.row.col.{shape}.{types}", *fragments)
    for access, padded in zip(sorted(accesses), itertools.cycle((False, True, True))):
        yield wmma_access(*access, padded)


def flow_cases(rng: random.Random) -> Iterator[Case]:
    """Products among other things: shared operands, guards, divergence and waiting."""
    a, b, c, d = Fragment("a", "f16", 4), Fragment("b", "f16", 2), Fragment("c", "f32", 4), Fragment("d", "f32", 4)
    opcode = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
    first, again = f"{opcode} {d}, {a}, {b}, {c};", f"{opcode} {d}, {a}, {b}, {d};"
    never = "ld.global.u32 %r0, [%E];\nsetp.eq.u32 %p0, %r0, 0;"
    rows = "st.shared.v4.b32 [%s], {%a0, %a1, %a2, %a3};\nbar.warp.sync -1;"
    load = f"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a}"
    bodies = {
        "addend_used_again": [first, f"{opcode} {c}, {a}, {{%b1, %b0}}, {c};", "add.f32 %d0, %d0, %c3;", again],
        "tile_in_both_factors": [f"{opcode} {d}, {{%a0, %b0, %a0, %a1}}, {{%a0, %a1}}, {c};", again],
        "guarded": [first, never, f"@%p0 {again}", f"@!%p0 {again}"],
        "guarded_load": [rows, never, f"@%p0 {load}, [%r0+0x7fff00];", first, f"@!%p0 {load}, [%s];", again],
        "after_divergence": ["mov.u32 %r1, %t;", "L:", "add.f32 %c0, %c0, 1.0;", "shr.u32 %r1, %r1, 1;",
                             "setp.ne.u32 %p1, %r1, 0;", "@%p1 bra L;", "bar.warp.sync -1;", first],
        "after_waiting": [rows, "mbarrier.init.shared.b64 [%s+32], 1;", "bar.warp.sync -1;", first,
                          "xor.b32 %r1, %s, 64;", "mbarrier.arrive.shared.b64 _, [%r1+32];", "W:",
                          "mbarrier.try_wait.parity.shared.b64 %p1, [%s+32], 0;", "@!%p1 bra W;", "bar.warp.sync -1;",
                          f"{load}, [%s];", again],
    }  # fmt: skip
    for name, body in bodies.items():
        lines = [*a.transfer(), *b.transfer(), *c.transfer(), *body, *d.transfer()]
        yield Case(f"flow/{name}", lines, {f.letter: fill(rng, f.kind) for f in (a, b, c)}, "f32")


def async_cases(rng: random.Random) -> Iterator[Case]:
    show = ["ld.shared.v4.b32 {%d0, %d1, %d2, %d3}, [%s];", *Fragment("d", "s32", 4).transfer()]
    for size in (4, 8, 16):
        lines = ["st.shared.v4.b32 [%s], {-1, -1, -1, -1};", f"rem.u32 %r0, %t, {size + 1};"]
        lines += [f"cp.async.ca.shared.global [%s], [%pa], {size}, %r0;", "cp.async.wait_all;", *show]
        yield Case(f"cp.async/part_of_{size}", lines, {"a": fill(rng, "u8")})

    steps = {
        "expect_then_complete": [
            "expect_tx [%s], 48",
            "arrive %state, [%s], 2",
            "complete_tx [%s], 16",
            "complete_tx [%s], 32",
        ],
        "arrive_and_expect": ["arrive.expect_tx %state, [%s], 16", "complete_tx [%s], 16", "arrive _, [%s]"],
        "drop_with_count": ["arrive_drop.noComplete %state, [%s], 1", "arrive _, [%s]", "arrive _, [%s]"],
        "drop_and_expect": [
            "arrive_drop.expect_tx %state, [%s], 8",
            "arrive _, [%s]",
            "complete_tx [%s], 8",
            "arrive _, [%s]",
        ],
    }
    for name, operations in steps.items():
        lines = ["mbarrier.init.shared.b64 [%s], 2;"]
        for i, operation in enumerate(operations):
            opcode, operands = operation.split(" ", 1)
            lines += [f"mbarrier.{opcode}.shared.b64 {operands};", "mbarrier.test_wait.parity.shared.b64 %p0, [%s], 0;"]
            lines.append(f"selp.u32 %d{i}, 1, 0, %p0;")
        lines += ["mbarrier.inval.shared.b64 [%s];", *Fragment("d", "s32", len(operations)).transfer()]
        yield Case(f"mbarrier/{name}", lines, {})


def add(writer: SuiteWriter, case: Case) -> None:
    pointers = (f"ld.param.u64 %{x.upper()}, [p_{x}];\nmad.wide.u32 %p{x}, %t, {SLOT}, %{x.upper()};" for x in "abced")
    ptx = KERNEL.format(slot=SLOT, pointers="\n".join(pointers), body="\n".join(case.lines))
    buffers: dict[str, dict[str, Any]] = {
        name: {"data": writer.blob(case.inputs[name])} if name in case.inputs else {"size": THREADS * SLOT}
        for name in "abce"
    }
    buffers["d"] = {"size": 8192}
    if case.result in FLOATS:
        # The manual leaves the sign of a zero sum open.
        buffers["d"]["compare"] = {"type": case.result, "abs": 1e-300}
    launch = {"kernel": "k", "grid": [1], "block": [THREADS], "args": [{"buffer": name} for name in buffers]}
    writer.cases.append(
        {"name": f"matrix/{case.name}", "ptx": writer.blob(ptx), "launches": [launch], "buffers": buffers}
    )


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", type=Path, help="the suite file to write")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def main() -> None:
    args = parse_arguments(__doc__)
    rng, writer = random.Random(args.seed), SuiteWriter()
    for cases in (dense_cases, sparse_cases, wmma_cases, flow_cases, async_cases):
        for case in cases(rng):
            add(writer, case)
    writer.write(args.out)


if __name__ == "__main__":
    main()
