"""Triton and `torch.compile` on CUDA tensors. Each file of cases needs a process of its own."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not (find_spec("torch") and find_spec("triton")), reason="it needs PyTorch and Triton")

CASES = Path(__file__).parent / "triton_cuda"


@pytest.mark.parametrize(
    ("cases", "option"),
    [("launches.py", "--device-count=2"), ("inductor.py", "--device-count=2"), ("hopper.py", "--device=sm_90")],
)
def test_cases(cases: str, option: str) -> None:
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--show-capture=stderr", str(CASES / cases)]
    subprocess.run(["ptx-jit", "exec", option, "--", *command], check=True, timeout=600)
