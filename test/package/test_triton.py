"""Triton without PyTorch."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import ptxjit

pytest.importorskip("triton")

import triton
import triton.language as tl
from triton.backends.nvidia.compiler import CUDABackend
from triton.compiler import make_backend
from triton.tools.tensor_descriptor import TensorDescriptor


@pytest.fixture(autouse=True)
def adapted() -> Iterator[None]:
    # Restored afterwards, so that other tests' children are not activated.
    with mock.patch.dict(os.environ):
        ptxjit.activate()
        yield


class Tensor:
    def __init__(self, array: np.ndarray) -> None:
        self.array, self.dtype = array, array.dtype

    def data_ptr(self) -> int:
        return self.array.ctypes.data


@triton.jit
def store_all(
    out: tl.tensor, a: tl.bfloat16, b: tl.float16, c: tl.float32, d: tl.float64, rest: tl.tuple, absent: tl.tensor
) -> None:
    values = (a, b, c, d, rest[0], rest[1], rest[2])
    for i in tl.static_range(7):
        tl.store(out + i, values[i])


def test_scalars_of_every_type_arrive() -> None:
    out = np.zeros(7)
    store_all[(1,)](Tensor(out), 1.5, -2.5, 1e39, 0.1, (True, 1, -(2**40)), None)
    assert out.tolist() == [1.5, -2.5, np.inf, 0.1, 1, 1, -(2**40)]


def test_an_empty_grid_does_nothing() -> None:
    out = np.zeros(7)
    store_all[(1, 0)](Tensor(out), 1.5, -2.5, 1e39, 0.1, (True, 1, -(2**40)), None)
    assert not out.any()


@triton.jit
def copy_corner(source: tl.tensor, out: tl.tensor) -> None:
    tl.make_tensor_descriptor(out, [16, 16], [16, 1], [16, 16]).store([0, 0], source.load([16, 16]))


def test_descriptors_arrive() -> None:
    source, out = np.arange(32 * 32, dtype=np.float32).reshape(32, 32), np.zeros((16, 16), np.float32)
    copy_corner[(1,)](TensorDescriptor(Tensor(source), [32, 32], [32, 1], [16, 16]), Tensor(out))
    assert (out == source[16:, 16:]).all()


def test_a_bad_pointer_is_named() -> None:
    kernel = store_all[(1,)](Tensor(np.zeros(7)), 1.5, -2.5, 1e39, 0.1, (True, 1, -(2**40)), None)
    with pytest.raises(TypeError, match="data_ptr, unlike str"):
        kernel[1, 1, 1]("out", 1.5, -2.5, 1e39, 0.1, (True, 1, -(2**40)), None)


@triton.jit(debug=True)
def square_minus_one(data: tl.tensor) -> None:
    value = tl.load(data)
    tl.device_assert(value > 0, "not positive")
    text: tl.constexpr = "{ .reg .f32 t; mul.f32 t, $1, $1; add.f32 $0, t, 0fBF800000; }"
    tl.store(data, tl.inline_asm_elementwise(text, "=f,f", [value], tl.float32, is_pure=True, pack=1))


@pytest.mark.parametrize(("fuses", "expected"), [(True, 2**-11 + 2**-24), (False, 2**-11)])
def test_inline_assembly_is_fused_only_if_allowed(fuses: bool, expected: float) -> None:
    data = np.array([1 + 2**-12], np.float32)
    square_minus_one[(1,)](Tensor(data), enable_fp_fusion=fuses)
    assert data[0] == expected


def test_launches_go_on_after_a_fault() -> None:
    data = np.array([-1], np.float32)
    with pytest.raises(ptxjit.KernelFault, match=r"test_triton.py:\d+\): failed assertion"):
        square_minus_one[(1,)](Tensor(data))
    data[0] = 3
    square_minus_one[(1,)](Tensor(data))
    assert data[0] == 8


def test_a_gpu_has_other_keys_in_the_cache() -> None:
    target = triton.runtime.driver.active.get_current_target()
    assert make_backend(target).hash() != CUDABackend(target).hash()


def test_machine_code_can_be_read() -> None:
    assert "STG" in square_minus_one.warmup(Tensor(np.ones(1, np.float32)), grid=(1,)).asm["sass"]


def test_cuda_is_not_started() -> None:
    program = """
import ctypes, test_triton
test_triton.ptxjit.activate()
test_triton.test_scalars_of_every_type_arrive()
print(ctypes.CDLL("libcuda.so.1").cuDeviceGetCount(ctypes.byref(ctypes.c_int())))
"""
    not_initialized = "3\n"
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parent, text=True)
        == not_initialized
    )


@pytest.mark.parametrize(("version", "reason"), [("3.1.0", "3.4 or later"), ("9.0.0", "make_tensordesc_arg")])
def test_another_release_fails_when_it_is_used(version: str, reason: str) -> None:
    program = f"""
import ptxjit, triton
triton.__version__ = {version!r}
del triton.backends.nvidia.driver.make_tensordesc_arg
ptxjit.activate()
print("activated")
triton.runtime.driver.active.get_current_device()
"""
    environment = {**os.environ, "PTXJIT_ACTIVATE": ""}
    result = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert result.stdout == "activated\n"
    assert f"ptx-jit cannot run the kernels of Triton {version}" in result.stderr and reason in result.stderr
