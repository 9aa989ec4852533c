#!/usr/bin/env python3
"""Derives the tables of a GPU's approximate functions from the `samples/` cases of the `exact` suite.

Prints lib/Conversion/Math/InterpolationTables.inc. Within a segment the GPU computes

    (constant << shift) + bias + slope * offset + curvature * square(offset)

in fixed point, and truncates that to a float. So each result confines the sum to an interval. A least-squares
fit comes near the slope and the curvature, and of the integers around them only one choice meets every interval.
"""

from __future__ import annotations

import argparse
import array
import collections
import functools
import itertools
import math
import struct
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from suite import Suite

OFFSET_BITS = 17
ONE = 0x3F800000
BINADE = 1 << 23


def as_float(bits: int) -> float:
    return float(struct.unpack("<f", struct.pack("<I", bits))[0])


@functools.cache
def square(offset: int) -> int:
    """A multiplier that lacks the partial products below 2^18."""
    return sum(offset >> (18 - bit) for bit in range(OFFSET_BITS) if offset >> bit & 1) >> 1


def place_in_quadrant(numerator: int) -> int:
    return int(numerator * as_float(0x3E22F983) * 4)


# For each binade from 2^-8, how many bits of the fraction choose the segment.
TANH_SPLITS = (0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3)
TANH_START = ONE - 8 * BINADE


def place_for_tanh(bits: int) -> int:
    binade, fraction = divmod(bits - TANH_START, BINADE)
    first = sum(1 << split for split in TANH_SPLITS[:binade])
    return (first << OFFSET_BITS) + (fraction >> (23 - OFFSET_BITS - TANH_SPLITS[binade]))


@dataclass(frozen=True)
class Function:
    instruction: str
    # The operands that are recorded, as their bits, or for the sine as multiples of 2^-23.
    operands: tuple[range, ...]
    # The segment of an operand, followed by its offset.
    place: Callable[[int], int]
    # The sum counts units of 2^-scale.
    scale: int
    shift: int
    # The low bits of the sum that no result has.
    lost_bits: int = 0


def binades(count: int) -> range:
    """Leaves out 1, which the GPU treats apart."""
    return range(ONE + 1, ONE + count * BINADE, 61 if count == 1 else 59)


# Where a sample does not settle the last bit of the bias, a whole segment follows it.
FIRST_SEGMENT = range(ONE + 1, ONE + (1 << OFFSET_BITS))
TANH_OPERANDS = (
    range(TANH_START, ONE + 2 * BINADE, 2039),
    range(ONE + 2 * BINADE, ONE + 3 * BINADE, 251),
    range(0x40280000, 0x40300000, 4),
)
FUNCTIONS = {
    "Ex2": Function("ex2.approx.ftz", (binades(1),), lambda bits: bits - ONE, 37, 13),
    "Lg2": Function("lg2.approx.ftz", (binades(1),), lambda bits: bits - ONE, 38, 12, lost_bits=2),
    "Rcp": Function("rcp.approx.ftz", (binades(1),), lambda bits: 2 * (bits - ONE), 40, 14),
    "Rsqrt": Function("rsqrt.approx.ftz", (binades(2),), lambda bits: bits - ONE, 40, 14),
    "Sqrt": Function("sqrt.approx.ftz", (binades(2), FIRST_SEGMENT), lambda bits: bits - ONE, 40, 15),
    "Sin": Function("sin.approx.ftz", (range(64, int(math.pi * 2**22), 401),), place_in_quadrant, 37, 11),
    "Tanh": Function("tanh.approx", TANH_OPERANDS, place_for_tanh, 39, 15),
}


def get_case_name(name: str, part: int) -> str:
    return f"samples/{name.lower()}/{part}"


# An offset, and the least sum and the first that is too large.
Sample = tuple[int, int, int]


def read_segments(suite: Suite, name: str) -> list[list[Sample]]:
    function, segments = FUNCTIONS[name], collections.defaultdict(list)
    cases = {case["name"]: case for case in suite.cases}

    def to_sum(bits: int) -> int:
        return math.ceil(math.ldexp(as_float(bits), function.scale - function.lost_bits)) << function.lost_bits

    for part, operands in enumerate(function.operands):
        # Differences compress better than results do.
        steps = array.array("i", suite.blob(cases[get_case_name(name, part)]["buffers"]["d"]["expect"]))
        for operand, result in zip(operands, itertools.accumulate(steps)):
            segment, offset = divmod(function.place(operand), 1 << OFFSET_BITS)
            segments[segment].append((offset, to_sum(result), to_sum(result + 1)))
    return [segments[index] for index in range(len(segments))]


def estimate(samples: list[Sample]) -> tuple[Fraction, Fraction]:
    """The slope and the curvature that come nearest to the middles of the intervals."""
    columns = list(zip(*((offset, square(offset), low + high) for offset, low, high in samples)))

    def covariance(i: int, j: int) -> int:
        return len(samples) * sum(x * y for x, y in zip(columns[i], columns[j])) - sum(columns[i]) * sum(columns[j])

    xx, xs, ss, xy, sy = covariance(0, 0), covariance(0, 1), covariance(1, 1), covariance(0, 2), covariance(1, 2)
    determinant = 2 * (xx * ss - xs * xs)
    return Fraction(xy * ss - sy * xs, determinant), Fraction(sy * xx - xy * xs, determinant)


def find_starts(samples: Iterable[Sample], slope: int, curvature: int) -> range:
    """The sums at offset 0 with which these coefficients meet every interval."""
    least, limit = 0, 1 << 64
    for offset, low, high in samples:
        rest = slope * offset + curvature * square(offset)
        least, limit = max(least, low - rest), min(limit, high - rest)
        if least >= limit:
            break
    return range(least, limit)


def fit(function: Function, samples: list[Sample]) -> list[tuple[int, int, int]]:
    """Each start, slope and curvature that gives all results."""
    # Samples from all over the segment rule out a wrong choice sooner.
    samples = samples[::64] + samples
    nearby = (range(round(guess) - 6, round(guess) + 7) for guess in estimate(samples))
    return [
        (start, slope, curvature)
        for slope, curvature in itertools.product(*nearby)
        for start in find_starts(samples, slope, curvature)
    ]


def derive(suite: Suite, name: str) -> str:
    function = FUNCTIONS[name]
    fits = [fit(function, samples) for samples in read_segments(suite, name)]
    unit = 1 << function.shift
    # The bias is the one that suits every segment. All terms of a reciprocal are even, so its last bit is free.
    biases = set.intersection(*({start % unit for start, _, _ in choices} for choices in fits))
    if len({bias & ~1 if name == "Rcp" else bias for bias in biases}) != 1:
        sys.exit(f"{name}: the recording leaves these biases: {sorted(biases)}")
    bias, lines = min(biases), []
    for index, choices in enumerate(fits):
        rows = [(start // unit, slope, curvature) for start, slope, curvature in choices if start % unit == bias]
        if len(rows) != 1:
            sys.exit(f"{name}: the recording leaves these coefficients for segment {index}: {rows}")
        lines.append("    {{{:#09x}, {}, {}}},\n".format(*rows[0]))
    return (
        f"\nconstexpr Segment k{name}Segments[] = {{\n{''.join(lines)}}};\n"
        f'constexpr Table k{name}Table = {{"{name.lower()}", k{name}Segments, {function.scale}, {function.shift}, {bias:#x}}};\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, nargs="?", default=Path(__file__).parent.parent / "suites/exact.zip")
    suite = Suite(parser.parse_args().suite)
    print("// Derived from a GPU's results by test/conformance/generate/interpolation.py.")
    print("// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception")
    print(f"\nconstexpr int kTanhSplits[] = {{{', '.join(map(str, TANH_SPLITS))}}};")
    for name in FUNCTIONS:
        print(derive(suite, name), end="")


if __name__ == "__main__":
    main()
