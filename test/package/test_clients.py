"""Runs a program under each client that is installed. None of them knows of ptx-jit, and each checks its result."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[2] / "examples" / "clients"

# For each program, the packages that it needs and whether it needs CUDA's toolkit.
NEEDS = {
    "cuda_core_histogram.py": (["cuda-core"], True),
    "cupy_statistics.py": (["cupy-cuda13x"], True),
    "halide_blur.py": (["halide"], False),
    "numba_transpose.py": (["numba-cuda"], True),
    "pycuda_scan.py": (["pycuda"], True),
    "taichi_heat.py": (["taichi"], False),
    "tinygrad_regression.py": (["tinygrad"], False),
    "torch_extension.py": (["torch"], True),
    "triton_softmax.py": (["triton", "torch"], False),
    "triton_without_torch.py": (["triton"], False),
}


@pytest.mark.parametrize("program", sorted(path.name for path in PROGRAMS.glob("*.py")))
def test_client(program: str) -> None:
    packages, needs_toolkit = NEEDS[program]
    for package in packages:
        if not any(importlib.metadata.distributions(name=package)):
            pytest.skip(f"{package} is not installed")
    if needs_toolkit and not shutil.which("nvcc"):
        pytest.skip("CUDA's toolkit is not installed")
    command = ["ptx-jit", "exec", "--", sys.executable, str(PROGRAMS / program)]
    assert subprocess.check_output(command, text=True, timeout=300).endswith("correct\n")
