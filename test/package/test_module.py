"""`ptxjit.Module` and its kernels."""

import ctypes
import gc
import multiprocessing
import os
import signal
import struct
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import ptxjit

EXAMPLES = Path(__file__).parents[2] / "examples"

KERNELS = """
.version 7.0
.target sm_80
.address_size 64
.global .u32 counter = 5;
.extern .shared .b8 scratch[];

.entry echo(.param .b32 a, .param .f64 b, .param .align 4 .b8 pair[8], .param .u64 out) {
  .reg .b32 r;
  .reg .b64 p, d;
  ld.param.u64 p, [out];
  ld.param.b64 d, [b];
  st.global.b64 [p], d;
  ld.param.b32 r, [a];
  st.global.b32 [p+8], r;
  ld.param.b32 r, [pair+4];
  st.global.b32 [p+12], r;
}

.entry count() {
  st.shared.u8 [scratch+99999], 1;
  red.global.add.u32 [counter], 1;
}

// Sets flags[0], and waits for flags[1].
.entry wait(.param .u64 flags) {
  .reg .pred clear;
  .reg .b32 r;
  .reg .b64 p;
  ld.param.u64 p, [flags];
  st.volatile.global.u32 [p], 1;
again:
  ld.volatile.global.u32 r, [p+4];
  setp.eq.u32 clear, r, 0;
  @clear bra again;
}
"""

saxpy = ptxjit.Module(EXAMPLES / "saxpy.ptx")["saxpy"]
kernels = ptxjit.Module(KERNELS)


class OnlyDLPack:
    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("lend", [np.asarray, OnlyDLPack, memoryview, lambda array: array.ctypes.data])
def test_kernels_work_on_the_callers_memory(lend: Any) -> None:
    x = np.arange(100, dtype=np.float32)
    y = np.ones(102, np.float32)
    saxpy[4, 32](100, 2, lend(x), lend(y[1:]))
    assert y.tolist() == [1, *(2 * x + 1), 1]


@pytest.mark.parametrize("lend", [np.asarray, OnlyDLPack])
def test_arrays_with_gaps_are_refused(lend: Any) -> None:
    x = np.zeros((4, 4), np.float32)
    saxpy[1, 32](16, 2, lend(x.T), lend(x))
    with pytest.raises(ValueError, match=r"argument 3 of saxpy \(.u64 y\): the array is not contiguous"):
        saxpy[1, 32](8, 2, x, lend(x[:, ::2]))


@pytest.mark.parametrize(
    ("value", "bits"),
    [(-1, 0xFFFFFFFF), (1.0, 0x3F800000), (np.float32(1), 0x3F800000), (np.True_, 1), (ctypes.c_int(7), 7)],
)
def test_scalars_take_the_parameters_size(value: object, bits: int) -> None:
    out = bytearray(16)
    kernels["echo"][1, 1](value, 3, struct.pack("ii", 8, 9), out)
    assert struct.unpack("dIi", out) == (3.0, bits, 9)


def test_wrong_arguments_are_refused() -> None:
    x = np.zeros(1, np.float32)
    with pytest.raises(TypeError, match=r"saxpy\(.u32 n, .f32 a, .u64 x, .u64 y\) takes 4 arguments, not 1"):
        saxpy[1, 1](1)
    with pytest.raises(TypeError, match=r"argument 0 .* takes no float"):
        saxpy[1, 1](1.5, 2, x, x)
    with pytest.raises(OverflowError, match="4294967296 does not fit"):
        saxpy[1, 1](2**32, 2, x, x)
    with pytest.raises(TypeError, match=r"argument 1 .* takes a number, not ndarray"):
        saxpy[1, 1](1, x, x, x)
    with pytest.raises(TypeError, match="neither a number nor an array"):
        saxpy[1, 1](1, 2, [1.0], x)
    with pytest.raises(TypeError, match="takes 8 bytes by value, not 4"):
        kernels["echo"][1, 1](0, 0, x, x)
    with pytest.raises(ValueError, match="the grid must have one to three extents"):
        saxpy[(1, 0), 1](1, 2, x, x)
    with pytest.raises(KeyError, match="no kernel 'absent' among"):
        kernels["absent"]


def test_bad_ptx_gives_its_position() -> None:
    with pytest.raises(ptxjit.PtxError, match=r"^mine.ptx:3:14: error:") as caught:
        ptxjit.Module(".version 7.0\n.target sm_80\n.entry k() { jump; }", name="mine.ptx")
    assert caught.value.code == 218


def test_loose_spellings_warn_unless_strict() -> None:
    with pytest.warns(ptxjit.PtxWarning, match="write 'div.rn.f32'"):
        ptxjit.Module(EXAMPLES / "loose.ptx")
    with pytest.raises(ptxjit.PtxError, match=r"write 'div\.rn\.f32'"):
        ptxjit.Module(EXAMPLES / "loose.ptx", strict=True)


def test_keywords_are_the_commands_options() -> None:
    reverse = ptxjit.Module(EXAMPLES / "reverse.ptx", device="sm_10", vector_width=4, O=0, no_cache=True)["reverse"]
    with pytest.raises(ptxjit.Error, match="at most 8192 registers"):
        reverse[1, 512](None)
    with pytest.raises(ptxjit.Error, match="unknown option '--colour'"):
        ptxjit.Module(KERNELS, colour=1)


def test_a_fault_spoils_no_later_launch() -> None:
    x = np.ones(1, np.float32)
    with pytest.raises(ptxjit.KernelFault, match="saxpy") as caught:
        saxpy[1, 1](1, 2, None, x)
    assert caught.value.code == 700
    saxpy[1, 1](1, 2, x, x)
    assert x[0] == 3


def test_variables_are_shared_and_keep_their_module() -> None:
    module = ptxjit.Module(KERNELS)
    counter = module.get_variable("counter").cast("I")
    counter[0] += 10
    module["count"][(2, 3), 4, 100_000]()
    del module
    gc.collect()
    assert counter[0] == 5 + 10 + 24


def when_started(flags: np.ndarray, action: Any) -> None:
    def watch() -> None:
        while not flags[0]:
            os.sched_yield()
        action()

    threading.Thread(target=watch, daemon=True).start()


def test_other_threads_run_during_a_launch() -> None:
    flags = np.zeros(2, np.uint32)
    when_started(flags, lambda: flags.fill(2))
    kernels["wait"][1, 1](flags)
    assert flags[1] == 2


def test_ctrl_c_stops_a_kernel() -> None:
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    flags = np.zeros(2, np.uint32)
    when_started(flags, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kernels["wait"][1, 1](flags)
    flags[:] = 0, 1
    kernels["wait"][1, 1](flags)
    assert flags[0] == 1


def in_child(test: Callable[[], None]) -> int | None:
    child = multiprocessing.get_context("fork").Process(target=test, daemon=True)
    child.start()
    child.join(60)
    return child.exitcode


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_stop_kernels() -> None:
    wait = ptxjit.Module(KERNELS, timeout=0.1)["wait"]

    def times_out() -> None:
        with pytest.raises(ptxjit.KernelFault, match="ran for more than"):
            wait[4, 1](np.zeros(2, np.uint32))

    for test in (times_out, test_ctrl_c_stops_a_kernel):
        test()
        assert in_child(test) == 0


def test_emit_shows_a_stage() -> None:
    assert "@ptx_saxpy(" in saxpy.emit("llvm", block=32)
    assert kernels.emit("ptx-dialect").count("func.func") == len(kernels) == 3
    assert kernels.emit("llvm").count("target triple") == 1
    with pytest.raises(ValueError, match=r"the stage must be one of .*, not 'sass'"):
        saxpy.emit("sass")


def test_errors_give_demangled_names() -> None:
    kernel = ptxjit.Module(".version 7.0 .target sm_80 .entry _Z4stopi(.param .u32 n) { trap; }")["_Z4stopi"]
    with pytest.raises(TypeError, match=r"stop\(int\) takes 1 arguments"):
        kernel[1, 1]()
    with pytest.raises(ptxjit.Error, match=r"kernel 'stop\(int\)'"):
        kernel[1, 1](0)


def test_object_files_load(tmp_path: Path) -> None:
    subprocess.run(["ptx-jit", "--emit=obj", EXAMPLES / "saxpy.ptx", "-o", tmp_path / "k.cubin"], check=True)
    x = np.ones(1, np.float32)
    ptxjit.Module(tmp_path / "k.cubin")["saxpy"][1, 1](1, 4, x, x)
    assert x[0] == 5
