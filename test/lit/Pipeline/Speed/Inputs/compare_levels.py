"""Run kernels that the optimising passes rewrite, with round and odd sizes, against scalar code."""

import subprocess
import sys
from pathlib import Path


def floats(count):
    return f"f32[{count}]=random"


def launches():
    """Each workload with its grid, its block, the argument to compare, and all arguments."""
    for n in (4096, 9001, 300):
        yield "gelu", 3, 96, 2, [floats(n), floats(100), floats(n), f"u32:{n}", "u32:100"]
        yield "dot_shuffle", 5, 128, 2, [floats(n), floats(n), floats(5), f"u32:{n}"]
        yield "histogram", 3, 256, 2, [f"u32[{n}]=random", f"u32:{n}", "u32[256]=zeros"]
    for n in (1024, 1500, 1023, 17):
        yield "layernorm", 2, 256, 2, [floats(2 * n), floats(n), floats(2 * n), f"u32:{n}"]
        yield "softmax", 2, 128, 1, [floats(7 * n), floats(7 * n), "u32:7", f"u32:{n}"]
    for m, n, k in ((64, 64, 64), (68, 72, 76), (33, 47, 21)):
        matrices = [f"u32:{m}", f"u32:{n}", f"u32:{k}", floats(m * k), floats(k * n), floats(m * n)]
        yield "sgemm_naive", "5,5", "16,16", 5, matrices
        yield "sgemm_tiled", "5,5", "16,16", 5, matrices
        yield "transpose", "3,3", "32,8", 1, [floats(m * n), floats(m * n), f"u32:{m}", f"u32:{n}"]
        yield "stencil3d", "3,18,3", "32,4,2", 1, [floats(m * n * 5)] * 2 + [f"u32:{m}", f"u32:{n}", "u32:5"]


for name, grid, block, output, arguments in launches():
    (kernel,) = Path(sys.argv[1]).rglob(f"{name}.ptx")
    command = ["ptx-jit", "run", kernel, f"--grid={grid}", f"--block={block}", f"--print={output}"]
    command += [f"--arg={argument}" for argument in arguments]
    expected = subprocess.check_output([*command, "-O0", "--vector-width=1"])
    for level in ("-O1", "-O3"):
        assert subprocess.check_output([*command, level]) == expected, (command, level)
