#!/usr/bin/env python3
"""Writes the `wgmma` suite, to be recorded: the forms of `wgmma` that the `hopper` suite lacks.

All of shared memory is filled with elements, and registers come straight from buffers, so no case
assumes a layout. Floating-point elements are small integers, whose sums are exact in any order.
"""

from __future__ import annotations

import itertools
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from gen_matrix import BITS, FLOATS, fill, parse_arguments
from suite import SuiteWriter

TILE = 32768  # bytes of shared memory; A starts in the first half, and B in the second
SWIZZLES = {0: 0, 128: 1, 64: 2, 32: 3}
Filler = Callable[[str, str, int], bytes]  # from a buffer's name, its type and its bytes

KERNEL = """.version 8.7
.target sm_90a
.address_size 64
.shared .align 1024 .b8 tile[{tile}];
.visible .entry k(.param .u64 p_a, .param .u64 p_b, .param .u64 p_c, .param .u64 p_e, .param .u64 p_d)
{{
.reg .pred %p<2>;
.reg .b32 %t, %s, %e, %r<4>, %a<4>, %d<128>;
.reg .b64 %A, %B, %C, %D, %E, %at, %tile, %left, %right;
ld.param.u64 %A, [p_a];
ld.param.u64 %B, [p_b];
ld.param.u64 %C, [p_c];
ld.param.u64 %D, [p_d];
ld.param.u64 %E, [p_e];
mov.u32 %t, %tid.x;
mov.u32 %s, tile;
mul.lo.u32 %r0, %t, 4;
FILL:
cvt.u64.u32 %at, %r0;
add.u64 %left, %A, %at;
add.u64 %right, %B, %at;
ld.global.b32 %r1, [%left];
ld.global.b32 %r2, [%right];
add.u32 %r3, %s, %r0;
st.shared.b32 [%r3], %r1;
st.shared.b32 [%r3+{half}], %r2;
add.u32 %r0, %r0, 4*{threads};
setp.lt.u32 %p0, %r0, {half};
@%p0 bra FILL;
fence.proxy.async;
bar.sync 0;
shr.u32 %r0, %s, 4;
cvt.u64.u32 %tile, %r0;
mad.wide.u32 %A, %t, 16, %A;
ld.global.v4.b32 {{%a0, %a1, %a2, %a3}}, [%A];
mad.wide.u32 %E, %t, 4, %E;
ld.global.b32 %e, [%E];
mad.wide.u32 %C, %t, {row}, %C;
mad.wide.u32 %D, %t, {row}, %D;
{body}
ret;
}}
"""


def descriptor(start: int = 0, leading: int = 1024, stride: int = 2048, swizzle: int = 0, base: int = 0) -> int:
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | SWIZZLES[swizzle] << 62


@dataclass
class Product:
    """One instruction. `left` and `right` are descriptors, and A is in registers if it has none."""

    types: str
    columns: int = 8
    selector: int | None = None
    left: int | None = None
    right: int = descriptor()
    transposed: str = ""
    scales: str = "1, 1"
    adds: str = "1"
    guard: str = ""
    before: str = ""
    after: str = ""
    threads: int = 128
    ordered: bool = True

    @property
    def kinds(self) -> list[str]:
        return [word for word in self.types.split(".") if word in BITS]

    @property
    def registers(self) -> list[str]:
        return [f"%d{i}" for i in range(self.columns * BITS[self.kinds[0]] // 64)]

    def instruction(self) -> str:
        kind, sparse = self.kinds[1], self.selector is not None
        depth = (512 if sparse else 256) // BITS[kind]
        operands = ["{" + ", ".join(self.registers) + "}", "{%a0, %a1, %a2, %a3}" if self.left is None else "%left"]
        operands += ["%right", *(["%e", str(self.selector)] if sparse else []), self.adds]
        operands += [self.scales] if kind in FLOATS else []
        if BITS[kind] == 16:
            operands += [str(int(letter in self.transposed)) for letter in ("b" if self.left is None else "ab")]
        opcode = f"wgmma.mma_async{'.sp' if sparse else ''}.sync.aligned.m64n{self.columns}k{depth}.{self.types}"
        return f"{self.guard} {opcode} {', '.join(operands)};"

    def ptx(self) -> str:
        lines = [f"ld.global.b32 {register}, [%C+{4 * i}];" for i, register in enumerate(self.registers)]
        lines += [
            f"add.u64 %left, %tile, {self.left or 0:#x};",
            f"add.u64 %right, %tile, {self.right + TILE // 32:#x};",
        ]
        lines += [self.before, "wgmma.fence.sync.aligned;", self.instruction(), "wgmma.commit_group.sync.aligned;"]
        lines += ["wgmma.wait_group.sync.aligned 0;", self.after]
        lines += [f"st.global.b32 [%D+{4 * i}], {register};" for i, register in enumerate(self.registers)]
        row = 4 * len(self.registers)
        return KERNEL.format(tile=TILE, half=TILE // 2, threads=self.threads, row=row, body="\n".join(lines))


def metadata(rng: random.Random, kind: str, size: int, ordered: bool = True) -> bytes:
    pairs = itertools.combinations(range(4), 2) if ordered else itertools.permutations(range(4), 2)
    nibbles = [0b0100, 0b1110] if kind == "tf32" else [low | high << 2 for low, high in pairs]
    return bytes(rng.choice(nibbles) | rng.choice(nibbles) << 4 for _ in range(size))


def add(writer: SuiteWriter, name: str, product: Product, filler: Filler) -> dict[str, Any]:
    """Adds a case, and returns its output buffer."""
    d, a, b = product.kinds
    size = 4 * product.threads * len(product.registers)
    data = {"a": filler("a", a, TILE // 2), "b": filler("b", b, TILE // 2), "c": filler("c", d, size)}
    data["e"] = metadata(random.Random(0), a, 4 * product.threads, product.ordered)
    buffers: dict[str, dict[str, Any]] = {letter: {"data": writer.blob(content)} for letter, content in data.items()}
    buffers["d"] = {"size": size}
    launch = {"kernel": "k", "grid": [1], "block": [product.threads], "args": [{"buffer": each} for each in buffers]}
    writer.cases.append({"name": name, "ptx": writer.blob(product.ptx()), "launches": [launch], "buffers": buffers})
    return buffers["d"]


def sparse_cases() -> Iterator[tuple[str, Product]]:
    forms = ["f32.f16.f16", "f16.f16.f16", "f32.bf16.bf16", "f32.tf32.tf32", "f32.e4m3.e5m2", "f16.e5m2.e4m3"]
    for types in [*forms, "s32.s8.u8", "satfinite.s32.u8.s8"]:
        for selector in range(1 if BITS[types.split(".")[-1]] == 8 else 2):
            yield f"{types}:registers:{selector}", Product(types, 16, selector)
            yield f"{types}:shared:{selector}", Product(types, 24, selector, descriptor(), scales="-1, 1")
    for types in ("f32.f16.f16", "f32.e4m3.e4m3", "s32.s8.s8"):
        yield f"{types}:unordered", Product(types, 8, 0, ordered=False)
    for swizzle in SWIZZLES:
        layout = descriptor(leading=4096, stride=1024, swizzle=swizzle)
        for types in ("f32.tf32.tf32", "s32.u8.u8"):
            yield f"swizzle_{swizzle}:{types}", Product(types, 24, 0, layout, layout)
        layout = descriptor(leading=1024, stride=1024 + 8 * swizzle, swizzle=swizzle)
        yield f"swizzle_{swizzle}:transposed", Product("f32.f16.f16", 72, 1, layout, layout, "ab")
    yield "n256", Product("f32.bf16.bf16", 256, 0, right=descriptor(leading=128, stride=512), adds="0")


def one_bit_cases() -> Iterator[tuple[str, Product]]:
    types = "s32.b1.b1.and.popc"
    yield "registers", Product(types)
    yield "n80:without_c", Product(types, 80, right=descriptor(stride=256), adds="0")
    for swizzle in SWIZZLES:
        layout = descriptor(swizzle=swizzle)
        yield f"swizzle_{swizzle}", Product(types, 24, None, layout, layout)


def descriptor_cases() -> Iterator[tuple[str, Product]]:
    for swizzle, transposed in itertools.product(SWIZZLES, ("", "ab")):
        layouts = {
            "base_offset": descriptor(5 * 128, 1024, 1024, swizzle, base=5),
            "other_base_offset": descriptor(128, 1024, 1024, swizzle, base=6),
            "odd_start": descriptor(3 * 128 + 112, 1024, 1024, swizzle),
            "odd_strides": descriptor(0, 1024 + 48, 1024 + 144, swizzle),
        }
        for name, layout in layouts.items():
            product = Product("f16.f16.f16", 72 if transposed else 16, None, layout, layout, transposed)
            yield f"{name}:swizzle_{swizzle}{':transposed' if transposed else ''}", product


def flow_cases() -> Iterator[tuple[str, Product]]:
    types, second = "f32.f16.f16", "setp.ge.u32 %p1, %t, 128;"
    yield "guarded", Product(types, left=descriptor(), guard="@%p1", before=second, threads=256)
    yield "negated_predicate", Product("f16.f16.f16", 16, adds="!%p1", before=second, threads=256)
    # A warp that has waited for a product may count on the other three having read their tiles.
    late = "setp.ge.u32 %p1, %t, 32;\n@%p1 nanosleep.u32 100000;"
    overwrite = f"mad.lo.u32 %r0, %t, 4, %s;\n@!%p1 st.shared.b32 [%r0+{TILE // 2}], 0;"
    yield "first_warp_overwrites_b", Product(types, before=late, after=overwrite)


def main() -> None:
    args = parse_arguments(__doc__)
    writer = SuiteWriter()

    def filler(letter: str, kind: str, size: int) -> bytes:
        return fill(random.Random(f"{args.seed}{letter}"), kind, size)

    groups = {"sparse": sparse_cases, "one_bit": one_bit_cases, "descriptor": descriptor_cases, "flow": flow_cases}
    for group, cases in groups.items():
        for name, product in cases():
            result = add(writer, f"wgmma/{group}/{name}", product, filler)
            if product.kinds[0] in FLOATS:
                # The manual leaves the sign of a zero sum open.
                result["compare"] = {"type": product.kinds[0], "abs": 1e-300}
    writer.write(args.out)


if __name__ == "__main__":
    main()
