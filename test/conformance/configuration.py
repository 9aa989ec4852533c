"""Ways to compile that must all give the same results, as ptx-jit's environment variables."""

from __future__ import annotations

import random
from pathlib import Path

Configuration = dict[str, str]
WIDTHS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
# What each level adds to the one before, as Linux names it.
X86_LEVELS = {
    "x86-64": "sse2",
    "x86-64-v2": "cx16 popcnt sse4_1 sse4_2 ssse3",
    "x86-64-v3": "abm avx2 bmi1 bmi2 f16c fma movbe",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}
# The suites whose control flow and memory accesses give the optimiser work.
OPTIMISED_SUITES = ("programs", "random", "simt", "tensor", "triton")


def find_x86_levels() -> list[str]:
    """Those that this CPU can run."""
    flags, levels = set(Path("/proc/cpuinfo").read_text().split()), []
    for level, needs in X86_LEVELS.items():
        if not flags.issuperset(needs.split()):
            break
        levels.append(level)
    return levels


def describe(configuration: Configuration) -> str:
    return " ".join(f"{name}={value}" for name, value in configuration.items()) or "default options"


def rotate(seed: int, suite: str, cases: int) -> list[Configuration]:
    """One for each case. There are few different ones, since each takes a process of its own."""
    rng, count = random.Random(f"{seed} {suite}"), 20

    def deal(choices: list[str]) -> list[str]:
        hand = (rng.sample(choices, len(choices)) * count)[:count]
        return rng.sample(hand, count)

    optimised = suite in OPTIMISED_SUITES
    columns = {
        "PTXJIT_OPT": deal(["0", "3", "3", "3", "3"] if optimised else ["0", "3"]),
        "PTXJIT_VECTOR_WIDTH": deal([*map(str, WIDTHS), *[""] * (11 if optimised else 1)]),
        "PTXJIT_MCPU": deal(find_x86_levels() or [""]),
        "PTXJIT_VERIFY": ["1"] * count,
    }
    rows = [{name: value for name, value in zip(columns, row) if value} for row in zip(*columns.values())]
    return [rows[case % count] for case in rng.sample(range(cases), cases)]
