"""The checks on the caller's own arrays, and their reports under pytest. Reports would fail a test in this process."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

ON_ARRAYS = f'''
import numpy as np, pathlib, ptxjit

saxpy = ptxjit.Module(pathlib.Path("{EXAMPLES}/saxpy.ptx"))["saxpy"]
kernels = ptxjit.Module("""
.version 7.0 .target sm_80 .address_size 64
.global .u64 root;
.entry follow(.param .u64 start, .param .u32 steps) {{
  .reg .u64 at; .reg .u32 left; .reg .pred more;
  ld.param.u64 at, [start];
  ld.param.u32 left, [steps];
  setp.eq.u64 more, at, 0;
  @more ld.global.u64 at, [root];
next:
  ld.global.u64 at, [at];
  sub.u32 left, left, 1;
  setp.ne.u32 more, left, 0;
  @more bra next;
  st.global.u64 [at], 7;
}}
.entry store(.param .u64 array, .param .s64 offset) {{
  .reg .u64 at, step; .reg .u32 block;
  ld.param.u64 at, [array];
  ld.param.s64 step, [offset];
  add.u64 at, at, step;
  mov.u32 block, %ctaid.x;
  st.global.u32 [at], block;
}}
""")

def show(launch, *arguments):
    try:
        launch(*arguments)
        print("no fault")
    except ptxjit.KernelFault as fault:
        print(str(fault).splitlines()[1].strip())
'''

ON_THE_DRIVER = f'''
import ctypes, pytest

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
assert cuda.cuInit(0) == cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
assert cuda.cuModuleLoad(ctypes.byref(module), b"{EXAMPLES}/saxpy.ptx") == 0
assert cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"saxpy") == 0

def launch(count, written=8):
    """Leaves the kernel in the queue."""
    x = ctypes.c_void_p()
    assert cuda.cuMemAlloc_v2(ctypes.byref(x), ctypes.c_size_t(32)) == 0
    assert cuda.cuMemsetD32_v2(x, 0x3F800000, ctypes.c_size_t(written)) == 0
    values = [ctypes.c_uint(count), ctypes.c_float(2), x, x]
    pointers = (ctypes.c_void_p * 4)(*map(ctypes.addressof, values))
    assert cuda.cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, None, pointers, None) == 0
    return x

def test_overrun(): launch(9)
def test_the_same_overrun_and_more(): launch(9); assert not "its own reason"
def test_unwritten(): launch(8, written=7)

@pytest.mark.xfail
def test_expected_to_fail(): launch(9); assert False

def test_correct():
    result = ctypes.c_float()
    assert cuda.cuMemcpyDtoH_v2(ctypes.byref(result), launch(8), ctypes.c_size_t(4)) == 0
    assert result.value == 3
'''


def run(checks: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "PTXJIT_CHECK": checks}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=300)


def test_arrays_have_their_bounds() -> None:
    script = """
x, y = np.ones(8, np.float32), np.ones(300, np.float32)
show(saxpy[1, 32], 9, 2, x, y)
show(saxpy[1, 32], 9, 2, y, y[290:298])
show(saxpy[1, 32], 9, 2, y[:9], y[100:108])
for offset in (-4, 400):
    show(kernels["store"][1, 1], y[100:108], offset)
show(kernels["store"][1, 1], bytearray(3), 0)
print(y[99], y[108], y[200])
"""
    result = run("memory", "-c", ON_ARRAYS + script)
    assert re.sub(r" at 0x\w+", "", result.stdout).splitlines() == [
        "it is at offset 32 of the 32-byte array",
        "no fault",
        "it is at offset 32 of the 32-byte array",
        "it is at offset -4 of the 32-byte array",
        "it is at offset 400 of the 32-byte array",
        "it is at offset 0 of the 3-byte array",
        "1.0 1.0 1.0",
    ]
    assert result.returncode == 1


def test_memory_that_is_reached_by_its_address_gives_no_report() -> None:
    script = """
cells = [np.zeros(1, np.uint64) for _ in range(4)]
for cell, following in zip(cells, cells[1:]):
    cell[0] = following.ctypes.data
kernels.get_variable("root").cast("Q")[0] = cells[0].ctypes.data
for start in (None, cells[0], cells[0].ctypes.data):
    cells[3][0] = 0
    kernels["follow"][1, 1](start, 3)
    assert cells[3][0] == 7
both = np.ones(16, np.float32)
saxpy[1, 32](8, 2, both[:8], both[8:].ctypes.data)
print(both[15])
"""
    result = run("memory,init,race,sync,leak", "-c", ON_ARRAYS + script)
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "3.0\n")


def test_blocks_race_in_an_array() -> None:
    result = run("race", "-c", ON_ARRAYS + "kernels['store'][2, 1](np.zeros(2, np.uint32), 4)")
    assert "offset 4 of the 8-byte array" in result.stderr


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_a_report_fails_only_its_own_test(tmp_path: Path, flags: list[str]) -> None:
    (tmp_path / "test_it.py").write_text(ON_THE_DRIVER)
    output = run("memory,init", "-m", "pytest", "--ptx-jit", "--show-capture=no", "-rN", *flags, tmp_path).stdout
    assert "4 failed, 1 passed" in output
    _, *parts = re.split(r"^_+ (test_\w+) _+$", output, flags=re.MULTILINE)
    texts = dict(zip(parts[::2], parts[1::2]))
    for name in ("test_overrun", "test_the_same_overrun_and_more", "test_expected_to_fail"):
        assert "saxpy.ptx:31: out-of-bounds read of 4 bytes" in texts[name]
    assert "its own reason" in texts["test_the_same_overrun_and_more"]
    assert "read of unwritten memory" in texts["test_unwritten"]


def test_a_report_at_import_is_an_error_of_that_file(tmp_path: Path) -> None:
    (tmp_path / "test_it.py").write_text(ON_THE_DRIVER + "launch(9)")
    output = run("memory", "-m", "pytest", "--ptx-jit", "--show-capture=no", tmp_path).stdout
    assert re.search(r"ERROR collecting .*test_it.py _+\nptx-jit: error: .* out-of-bounds read", output)
