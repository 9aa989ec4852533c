#!/usr/bin/env python3
"""Writes the `matrix-rounding` suite, to be recorded: inexact sums in the forms that `tensor-rounding` lacks.

These are sparse products, `mma` of 8-bit floats and of shape `m8n8k4`, and `wmma`. Results are compared bit for bit.
"""

from __future__ import annotations

import functools
import itertools
import random
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import gen_matrix
import gen_wgmma
from gen_matrix import BITS, SLOT, THREADS, Case, parse_arguments
from suite import SuiteWriter

EXPONENT_BITS = {"e4m3": 4, "e5m2": 5, "f16": 5, "bf16": 8, "tf32": 8, "f32": 8}
FLAVOURS = ("wide", "tiny", "special", "full")


def draw(rng: random.Random, kind: str, flavour: str) -> int:
    """The bits of one number."""
    fraction_bits, top = BITS[kind] - 1 - EXPONENT_BITS[kind], 2 ** EXPONENT_BITS[kind] - 1
    sign, exponent, fraction = rng.getrandbits(1), top // 2 + rng.randint(-6, 3), rng.getrandbits(fraction_bits)
    if flavour == "tiny":
        exponent = rng.choice((0, 0, 1, 2, top // 2 if kind in ("bf16", "tf32") else 3))
    elif flavour == "full":
        # Products that all have the largest significand and one sign, for the widest sum.
        sign, exponent, fraction = 0, top // 2, 2**fraction_bits - 1 - fraction % 2
    elif flavour == "special" and rng.random() < 0.2:
        exponent, fraction = (top, rng.choice((0, 0, 2**fraction_bits - 1))) if rng.random() < 0.05 else (0, 0)
    return (sign << EXPONENT_BITS[kind] | exponent) << fraction_bits | fraction


@functools.cache
def fill(seed: int, flavour: str, letter: str, kind: str, size: int) -> bytes:
    rng, width = random.Random(f"{seed}{letter}"), BITS[kind] // 8
    return b"".join(draw(rng, kind, flavour).to_bytes(width, "little") for _ in range(size // width))


def warp_cases(rng: random.Random) -> Iterator[tuple[Case, list[str]]]:
    """Each with the types of its A, B and C."""
    dense = [("m8n8k4", f"{d}.f16.f16.{c}") for d, c in (("f16", "f16"), ("f32", "f16"), ("f32", "f32"))]
    dense += itertools.product(("m16n8k16", "m16n8k32"), ("f32.e4m3.e5m2.f32", "f16.e4m3.e4m3.f16"))
    for shape, types in dense:
        yield gen_matrix.mma(rng, shape, types), types.split(".")[1:]

    forms = ("f32.f16.f16.f32", "f16.f16.f16.f16", "f32.bf16.bf16.f32", "f32.tf32.tf32.f32")
    for types, bits in [*itertools.product(forms, (256, 512)), ("f32.e5m2.e4m3.f32", 512)]:
        kinds = types.split(".")[1:]
        case = gen_matrix.mma(rng, f"m16n8k{bits // BITS[kinds[0]]}", types, "sp::ordered_metadata.row.col", 0)
        case.inputs["e"] = gen_wgmma.metadata(rng, kinds[0], THREADS * SLOT)
        yield case, kinds

    wmma = [("m16n16k16", f"{d}.f16.f16.{c}") for d, c in itertools.product(("f16", "f32"), repeat=2)]
    wmma += [("m8n32k16", "f32.bf16.bf16.f32"), ("m32n8k16", "f16.f16.f16.f16"), ("m16n16k8", "f32.tf32.tf32.f32")]
    for shape, types in wmma:
        kinds = types.split(".")
        fragments = [gen_matrix.wmma_fragment(*each, shape) for each in zip("dabc", kinds)]
        named = f"{kinds[0]}.{kinds[3]}" if kinds[1] == "f16" else types
        yield gen_matrix.product(rng, f"wmma.mma.sync.aligned.row.col.{shape}.{named}", *fragments), kinds[1:]


def main() -> None:
    args = parse_arguments(__doc__)
    writer = SuiteWriter()
    for flavour in FLAVOURS:
        filler = functools.partial(fill, args.seed, flavour)
        for case, kinds in warp_cases(random.Random(args.seed)):
            case.inputs |= {letter: filler(letter, kind, THREADS * SLOT) for letter, kind in zip("abc", kinds)}
            gen_matrix.add(writer, case)
            writer.cases[-1]["name"] = f"rounding/{case.name}:{flavour}"
            writer.cases[-1]["buffers"]["d"]["compare"] = {"type": case.result}
        forms = ["f32.f16.f16", "f16.f16.f16", "f32.bf16.bf16", "f32.tf32.tf32", "f32.e4m3.e5m2", "f16.e4m3.e4m3"]
        for types, selector in itertools.product(forms, (None, 0)):
            if selector is not None or flavour == "full":
                product = gen_wgmma.Product(types, 8, selector, scales="1, -1")
                name = f"rounding/wgmma/{'' if selector is None else 'sp.'}{types}:{flavour}"
                gen_wgmma.add(writer, name, product, filler)
    writer.write(args.out)


if __name__ == "__main__":
    main()
