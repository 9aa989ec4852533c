"""PyTorch's `cuda` device."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")

CASES = Path(__file__).parent / "torch_cuda"
PYTHON = ["env", "PTXJIT_ACTIVATE=1", "PTXJIT_DEVICE_COUNT=2", sys.executable]

ONLY_THE_CPU = """
import torch
torch.manual_seed(0)
layer = torch.nn.Linear(3, 1)
optimizer = torch.optim.Adam(layer.parameters())
with torch.profiler.profile():
    for batch in torch.utils.data.DataLoader(torch.randn(4, 3), 2, shuffle=True, num_workers=1):
        layer(batch).sum().backward()
        optimizer.step()
torch.distributed.init_process_group(store=torch.distributed.HashStore(), rank=0, world_size=1)
torch.distributed.all_reduce(layer.weight.data)
torch.distributed.destroy_process_group()
print(layer.weight.tolist(), torch.backends.cudnn.enabled, torch.autograd.is_multithreading_enabled())
"""


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def test_cases():
    files = [CASES / f"{name}.py" for name in ("attention", "generators", "operators", "refusals", "streams")]
    subprocess.run([*PYTHON, "-m", "pytest", "-p", "no:cacheprovider", *files], check=True, timeout=600)


def test_each_form_of_activation(run_activated):
    run_activated("import torch; assert torch.ones(3, device='cuda').sum() == 3")


def test_activation_may_follow_the_import():
    script = "import torch, ptxjit; ptxjit.activate(); print(torch.ones(3, device='cuda').sum().item())"
    assert run(sys.executable, "-c", script).stdout == "3.0\n"


def test_a_program_that_uses_only_the_cpu_is_left_alone():
    alone, activated = (run(*python, "-W", "error", "-c", ONLY_THE_CPU) for python in ([sys.executable], PYTHON))
    assert alone.returncode == 0, alone.stderr
    assert activated.stdout == alone.stdout
    # The profiler has lines of its own, with times in them.
    assert [line for line in activated.stderr.splitlines() if not line.startswith("USDT:")] == []


def test_a_missing_private_call_is_named():
    error = run(*PYTHON, "-c", "import torch; del torch._C._set_neg; torch.ones(1).cuda()").stderr
    assert "ptx-jit needs torch._C._set_neg" in error and "was tested with PyTorch 2." in error


@pytest.mark.parametrize("backend", ["gloo", "nccl"])
def test_processes_train_together(tmp_path, backend):
    result = run(*PYTHON, CASES / "ranks.py", tmp_path / "store", backend)
    assert result.returncode == 0, result.stderr
