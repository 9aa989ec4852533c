"""`torch.compile` on CUDA tensors."""

from collections.abc import Iterator
from typing import Any

import pytest
import torch
import triton
import triton.language as tl
from torch._dynamo.utils import counters
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch._inductor.utils import clear_caches, fresh_cache


@pytest.fixture
def timed(monkeypatch: pytest.MonkeyPatch) -> Iterator[list[Any]]:
    """The configurations that Inductor has measured."""
    configs: list[Any] = []
    monkeypatch.setattr(CachingAutotuner, "bench", lambda _, launcher, *__, **___: configs.append(launcher.config) or 1)
    torch.compiler.reset()
    counters.clear()
    with fresh_cache():
        yield configs


def loss(x: torch.Tensor) -> torch.Tensor:
    return (x.sin() * x).sum(0).square().mean()


def test_forward_and_backward_in_workers(timed: list[Any]) -> None:
    x = torch.randn(300, 70, requires_grad=True)
    on_device = x.detach().cuda().requires_grad_()
    options = {"compile_threads": 2, "coordinate_descent_tuning": True}
    with torch._inductor.config.patch(options):
        AsyncCompile.wait_pool_ready()
        torch.compile(loss)(on_device).backward()
    loss(x).backward()
    torch.testing.assert_close(on_device.grad.cpu(), x.grad)
    assert not timed


@triton.autotune([triton.Config({"STAGES": stages}) for stages in (12, 2, 3)], key=[])
@triton.jit
def add_stages(data: tl.tensor, steps: tl.tensor, STAGES: tl.constexpr) -> None:
    # Each stage takes 16 KB of shared memory.
    for step in tl.range(steps, num_stages=STAGES):
        place = data + step * 4096 + tl.arange(0, 4096)
        tl.store(place, tl.load(place) + STAGES)


def get_stages(data: torch.Tensor) -> torch.Tensor:
    add_stages[(1,)](data, 2)
    return data


@pytest.mark.parametrize("is_static", [True, False])
def test_each_mode_has_its_own_cache(timed: list[Any], is_static: bool, monkeypatch: pytest.MonkeyPatch) -> None:
    options = {
        "compile_threads": 1,
        "use_static_cuda_launcher": is_static,
        "static_launch_user_defined_triton_kernels": True,
    }
    for mode, hits, timings in [("first", 0, 0), ("first", 1, 0), ("all", 1, 2)]:
        monkeypatch.setenv("PTXJIT_AUTOTUNE", mode)
        torch.compiler.reset()
        torch.utils._triton.triton_hash_with_backend.cache_clear()
        clear_caches()
        with torch._inductor.config.patch(options):
            assert torch.compile(get_stages)(torch.zeros(8192, device="cuda")).eq(2).all()
        assert (counters["inductor"]["fxgraph_cache_hit"], len(timed)) == (hits, timings)


def test_the_first_template_is_taken(timed: list[Any]) -> None:
    a, b = torch.randint(-4, 5, (2, 65, 65), device="cuda").half()
    options = {"max_autotune_gemm": True, "max_autotune_gemm_min_sms": 1, "max_autotune_gemm_backends": "TRITON"}
    with torch._inductor.config.patch({**options, "compile_threads": 1}):
        assert torch.equal(torch.compile(lambda: a @ b)(), a @ b)
    assert not timed and not counters["inductor"]["select_algorithm_autotune"]
