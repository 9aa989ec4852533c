"""Turns a seed into a case."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from dataclasses import replace

from case import Case, Launch, Shape
from configuration import WIDTHS

from . import calls, constants  # noqa: F401 (they register their shapes)
from .arithmetic import folded_floats
from .builder import SHAPES, Builder, Module, Together
from .clusters import cluster_exchanges
from .cooperation import copied_tile, handover, mailbox, tiled_loop, work_list
from .exact import exact_floats, narrowed_functions
from .flow import ballast, deep_nest, finish, grid_stride_loop, guard, many_exits
from .flushing import flushing_floats
from .memory import declare_local, element_load
from .products import pipeline, products
from .records import blocked_tile
from .reductions import last_reductions
from .rows import long_rows, padded_rows
from .waits import block_polls, warp_polls, warps_take_sides
from .warps import passed_pointer

# By the number of dimensions.
BLOCKS: dict[int, list[Shape]] = {
    1: [(x, 1, 1) for x in (32, 64, 64, 96, 128, 128, 128, 192, 256, 256, 256, 512, 1024, 1, 7, 24, 33, 48, 100, 130, 255)],
    2: [(x, y, 1) for x, y in ((16, 16), (32, 4), (32, 8), (8, 8), (16, 4), (64, 2), (4, 16), (12, 5), (5, 7), (1, 40), (24, 4), (2, 32))],
    3: [(8, 4, 2), (4, 4, 4), (16, 2, 2), (32, 2, 2), (8, 8, 2), (3, 5, 2), (2, 1, 17)],
}  # fmt: skip
MAX_THREADS = 1600
WIDEST_DEFAULT_GANG = 128
MAX_VECTOR_LINES = 3500
NO_AVX = ("x86-64", "x86-64-v2")
LARGE_THREADS = 32768  # the runtime treats a launch of more as one that will come again
# Rounding down, up and towards zero, and then two of them that flush subnormals, with all exceptions masked.
FLOAT_MODES = (0x3F80, 0x5F80, 0x7F80, 0xBFC0, 0xDFC0)
# Shapes that a small kernel may be built around, with their weights. Real kernels are mostly like that.
THEMES = {
    grid_stride_loop: 8,
    guard: 2,
    tiled_loop: 2,
    copied_tile: 2,
    mailbox: 2,
    work_list: 1,
    handover: 4,
    warp_polls: 1,
    block_polls: 1,
    warps_take_sides: 2,
    passed_pointer: 1,
    folded_floats: 2,
    flushing_floats: 2,
    blocked_tile: 3,
    padded_rows: 2,
    long_rows: 1,
    deep_nest: 1,
    many_exits: 1,
}
# Shapes for sm_90, each with the blocks that it may have and the chance of clusters.
HOPPER_THEMES: dict[str, tuple[Callable[[Builder], None], list[Shape], float]] = {
    "products": (products, [(128, 1, 1), (128, 1, 1), (256, 1, 1), (256, 1, 1), (384, 1, 1), (32, 8, 1)], 0.25),
    "pipeline": (pipeline, [(160, 1, 1), (256, 1, 1), (288, 1, 1), (384, 1, 1), (32, 5, 1)], 0.15),
    "clusters": (
        cluster_exchanges,
        [block for size in BLOCKS.values() for block in size if math.prod(block) <= 256],
        1,
    ),
}
HOPPER_SHARE = 0.1
CLUSTERS: list[Shape] = [(2, 1, 1), (2, 1, 1), (4, 1, 1), (3, 1, 1), (8, 1, 1), (1, 1, 1), (1, 2, 1), (2, 2, 1), (2, 3, 1), (1, 1, 2), (2, 1, 2), (2, 2, 2)]  # fmt: skip


def draw_grid(rng: random.Random, block: Shape, dimensions: int) -> Shape:
    grid = [rng.choice((1, 2, 3, 3, 4, 5, 7)) if axis < dimensions else 1 for axis in range(3)]
    while math.prod(grid) > 1 and math.prod(grid) * math.prod(block) > MAX_THREADS * dimensions:
        grid[grid.index(max(grid))] -= 1
    return grid[0], grid[1], grid[2]


def draw_launches(rng: random.Random, changes_tier: bool, many_gangs: bool) -> list[Launch]:
    dimensions = rng.choice((1, 1, 1, 1, 2) if many_gangs else (1, 1, 1, 1, 2, 2, 3))
    choices = [block for block in BLOCKS[dimensions] if not many_gangs or math.prod(block) > WIDEST_DEFAULT_GANG]
    blocks = [rng.choice(choices)] * rng.choice((1, 1, 1, 1, 1, 1, 2, 2, 3))
    if rng.random() < 0.005:  # more shapes than get code of their own
        blocks = rng.sample(sorted(set(BLOCKS[1] + BLOCKS[min(dimensions, 2)])), 10)
    elif len(blocks) > 1 and rng.random() < 0.15:
        blocks[-1] = rng.choice(BLOCKS[dimensions])
    launches: list[Launch] = []
    for block in blocks:
        same = launches and launches[-1].block == block and rng.random() < 0.7
        launches.append(Launch(launches[-1].grid if same else draw_grid(rng, block, dimensions), block, {}))
    if changes_tier:
        first = launches[0]
        across = LARGE_THREADS // (first.threads * first.grid[1] * first.grid[2]) + 1
        launches[1:1] = [Launch((across, *first.grid[1:]), first.block, {})]
    return launches


def draw_hopper_launches(rng: random.Random, are_large: list[bool], block: Shape, has_clusters: bool) -> list[Launch]:
    launches: list[Launch] = []
    for is_large in are_large:
        x, y, z = cluster = rng.choice(CLUSTERS) if has_clusters else (1, 1, 1)
        across, down, deep = draw_grid(rng, (math.prod(block + cluster) // 2, 1, 1), rng.choice((1, 1, 2, 3)))
        if is_large:
            across = LARGE_THREADS // (math.prod(block + cluster) * down * deep) + 1
        launches.append(Launch((across * x, down * y, deep * z), block, {}, cluster if has_clusters else None))
    return launches


def draw_environment(rng: random.Random, cpus: list[str]) -> dict[str, str]:
    options = {"OPT": rng.choices("0123", (8, 8, 4, 80))[0], "THREADS": rng.choice("1123")}
    # One draw whatever the host, so that the rest of a case is the same everywhere.
    if (cpu := cpus[max(int((2 * rng.random() - 0.6) / 1.4 * len(cpus)), 0)]) != "native":
        options["MCPU"] = cpu
    if rng.random() < 0.4:
        options["VECTOR_WIDTH"] = str(rng.choice((*WIDTHS, 64, 128)))
    if rng.random() < 0.25:
        options["UNROLL"] = rng.choice(("off", "full", "2", "3", "4"))
        options["UNROLL_STRATEGY"] = rng.choice(("remainder", "guarded"))
        if rng.random() < 0.3:
            options["UNROLL_IGNORE_PRAGMAS"] = "1"
    elif rng.random() < 0.1:
        options["UNROLL_THRESHOLD"] = rng.choice(("16", "512"))
    return {f"PTXJIT_{name}": value for name, value in options.items()}


def write_kernel(
    rng: random.Random,
    launches: list[Launch],
    theme: Callable[[Builder], None] | None,
    huge: bool,
    ending: Callable[[Builder], None] | None,
) -> str:
    # Each kernel draws on a few of the shapes, since many optimisations need others to be absent.
    is_hopper = any(theme is emit for emit, _, _ in HOPPER_THEMES.values())
    if theme and not is_hopper:
        waits = [shape.needs for shape in SHAPES if shape.emit is theme]
    else:
        waits = rng.choice(([], [], [Together.BLOCK], [Together.WARP], [Together.WARP, Together.BLOCK]))
    shapes = [
        replace(shape, weight=shape.weight * (1 if shape.needs == Together.THREAD else 2))
        for shape in SHAPES
        if shape.emit is element_load
        or (shape.needs in (Together.THREAD, *waits) and rng.random() < (0.2 if theme and shape.nests else 0.55))
    ]
    may_exit = rng.random() < (0.85 if theme is handover else 0.3) and theme not in (products, pipeline)
    b = Builder(Module(rng, launches, shapes, may_exit, odd_loops=rng.random() < (0.2 if theme else 0.7)))
    if huge:
        ballast(b)
    if b.chance(0.75 if theme is grid_stride_loop else 0.25):
        declare_local(b)
    if theme:
        b.statements(1, 0)
        theme(b)
        b.statements(1, 0)
    else:
        b.statements(5, 2)
    if ending:
        ending(b)
    b.close_scope()
    finish(b)
    if b.chance(0.12):
        last_reductions(b)
    b.emit("ret")
    target = ".target sm_90a" if is_hopper else ".target sm_80"
    return "\n".join([".version 8.0", target, ".address_size 64", *b.module.definitions, b.text(), ""])


def generate(seed: str, cpus: list[str], hopper_theme: str | None = None) -> Case:
    """A case that is very likely free of races; the reference has the last word."""
    rng = random.Random(seed)
    environment = draw_environment(rng, cpus)
    theme = rng.choices(list(THEMES), list(THEMES.values()))[0] if rng.random() < 0.45 else None
    many_gangs = rng.random() < (0.8 if theme else 0.15)
    if hopper_theme or random.Random(f"{seed} sm_90").random() < HOPPER_SHARE:
        theme, blocks, cluster_chance = HOPPER_THEMES[hopper_theme or rng.choice(list(HOPPER_THEMES))]
        if rng.random() < (0.3 if theme is cluster_exchanges else 0.1):
            environment["PTXJIT_OPT"] = "2"
        are_large = [False] * rng.choice((1, 1, 1, 2))
        if environment["PTXJIT_OPT"] == "2":  # products take the reference too long for a large launch
            are_large = [False, theme is cluster_exchanges and rng.random() < 0.5]
        launches = draw_hopper_launches(rng, are_large, rng.choice(blocks), rng.random() < cluster_chance)
    else:
        launches = draw_launches(rng, environment["PTXJIT_OPT"] == "2", many_gangs)
    mxcsr = rng.choice(FLOAT_MODES) if rng.random() < 0.8 else None
    # At -O0 and this width, even a small kernel calls routines, and a huge one is cut into functions.
    as_if_large = environment["PTXJIT_OPT"] in "02" and rng.random() < 0.6
    huge = as_if_large and environment["PTXJIT_OPT"] == "0" and rng.random() < 0.6
    ending = random.Random(f"{seed} ending").choices((None, exact_floats, narrowed_functions), (85, 10, 5))[0]
    if ending is exact_floats:
        environment["PTXJIT_EXACT"] = "1"
    ptx = write_kernel(rng, launches, theme, huge, ending)
    # These go lane by lane, and the widest gangs have more lanes than a word has bits.
    if ("cp.async" in ptx and rng.random() < 0.4) or ("atom." in ptx and rng.random() < 0.1):
        environment["PTXJIT_VECTOR_WIDTH"] = rng.choice(("128", "128", "256"))
    # LLVM takes seconds over a long kernel in a gang of very many vectors, so such a kernel gets the default width.
    vectors = int(environment.get("PTXJIT_VECTOR_WIDTH", 0)) / (4 if environment.get("PTXJIT_MCPU") in NO_AVX else 8)
    if vectors * ptx.count("\n") > MAX_VECTOR_LINES * (1 if rng.random() < 0.8 else 1.6):
        del environment["PTXJIT_VECTOR_WIDTH"]
    if as_if_large:
        environment["PTXJIT_VECTOR_WIDTH"] = "32"
    shift = rng.choice((0, 0, 0, 16, 48))
    # The first launch is small and the second large. The change of tier comes within either, or between them.
    if environment["PTXJIT_OPT"] == "2":
        small, large = (math.prod(launch.grid) for launch in launches[:2])
        environment["PTXJIT_FULL_AFTER"] = str(rng.choice((small, rng.randint(1, small), small + large // 8)))
    return Case(ptx, launches, environment, mxcsr, shift)
