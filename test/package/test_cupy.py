"""Stock CuPy: its own kernels, the prebuilt ones, and our libraries."""

import importlib.util
import subprocess
import sys
from collections.abc import Callable

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("cupy"), reason="CuPy is not installed")

EACH_PART = """
import cupy, numpy
from numpy.testing import assert_allclose, assert_array_equal

host = numpy.random.default_rng(0).integers(0, 100, 30001)
device = cupy.asarray(host)
assert cupy._core.get_routine_accelerators(), "CUB is off"
assert device.sum() == host.sum()
assert_array_equal(device[1:].cumsum().get(), host[1:].cumsum())
assert_array_equal(cupy.sort(device[:100]).get(), numpy.sort(host[:100]))

negate = cupy.RawKernel('extern "C" __global__ void negate(long long *x) { x[threadIdx.x] *= -1; }', "negate")
negate((1,), (2,), (device,))
assert_array_equal(device[:3].get(), host[:3] * [-1, -1, 1])

matrix = host[:64].reshape(8, 8).astype(numpy.complex128)
assert_allclose(cupy.asarray(matrix).dot(cupy.asarray(matrix)).get(), matrix @ matrix)
assert_allclose(cupy.fft.fft(cupy.asarray(matrix)).get(), numpy.fft.fft(matrix), atol=1e-9)
for generator in cupy.random.RandomState(1), cupy.random.default_rng(1):
    assert 0.9 < generator.standard_normal(2000).get().std() < 1.1
"""


def test_each_part_runs(run_activated: Callable[[str], None]) -> None:
    run_activated(EACH_PART)


def test_it_may_be_imported_first() -> None:
    """pytest does so if its warning filters name one of CuPy's classes."""
    subprocess.run([sys.executable, "-c", f"import cupy, ptxjit; ptxjit.activate(){EACH_PART}"], check=True)


def test_each_error_from_a_library_that_we_lack_names_it() -> None:
    script = """
import cupy, ptxjit, pytest, traceback
ptxjit.activate()
for _ in range(2):
    with pytest.raises((RuntimeError, ImportError)) as caught:
        cupy.linalg.cholesky(cupy.eye(2))
    print(*traceback.format_exception_only(caught.value))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    if "CUSOLVER_STATUS" not in output:
        pytest.skip("NVIDIA's cuSOLVER is not installed")
    assert output.count("ptx-jit has no cuSOLVER") == 2
