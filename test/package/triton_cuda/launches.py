"""Launches on PyTorch's tensors, with two devices."""

import contextvars
import ctypes
import json
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
import torch
import triton
import triton.language as tl
import triton.profiler as proton
from triton.tools.tensor_descriptor import TensorDescriptor

driver = triton.runtime.driver.active


@triton.jit
def add(source: tl.tensor, result: tl.tensor, amount: tl.tensor) -> None:
    tl.store(result, tl.load(source) + amount)


@triton.jit
def wait_for(flag: tl.tensor, _: tl.tensor) -> None:
    while tl.load(flag, volatile=True) == 0:
        pass


@contextmanager
def stream_held() -> Iterator[None]:
    """What is launched inside cannot start until the end."""
    flag = torch.zeros(1, dtype=torch.int32).pin_memory()
    wait_for[(1,)](flag, torch.empty(1, device="cuda"))
    try:
        yield
    finally:
        flag[0] = 1
    torch.cuda.current_stream().synchronize()


def peek(tensor: torch.Tensor) -> float:
    """Without waiting for any stream."""
    return ctypes.c_float.from_address(tensor.data_ptr()).value


class Foreign:
    """Another library's array."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.data_ptr, self.dtype = tensor.data_ptr, tensor.dtype


@pytest.mark.parametrize("device", [0, 1])
@pytest.mark.parametrize("wrap", [lambda tensor: tensor, Foreign])
def test_a_launch_joins_the_current_stream(device: int, wrap: Any) -> None:
    with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream()):
        assert driver.get_active_torch_device() == torch.device("cuda", device)
        value = torch.ones(1, device="cuda")
        torch.cuda.synchronize()
        with stream_held():
            add[(1,)](wrap(value), wrap(value), 2.0)
            torch.cuda.default_stream().synchronize()
            assert peek(value) == 1
        assert peek(value) == 3


@pytest.mark.parametrize("place", ["cpu", "pinned", "cuda:1"])
def test_a_launch_without_tensors_of_the_device_is_over_at_once(place: str) -> None:
    value = torch.ones(1).pin_memory() if place == "pinned" else torch.ones(1).to(place)
    torch.cuda.synchronize(1)
    add[(1,)](value, value, 2.0)
    assert peek(value) == 3


def test_a_cpu_tensor_gets_what_the_stream_has_computed() -> None:
    value, result = torch.zeros(1, device="cuda"), torch.zeros(1)
    for _ in range(100):
        add[(1,)](value, value, 2.0)
    add[(1,)](value, result, 0.5)
    assert peek(result) == 200.5


def test_a_new_thread_launches() -> None:
    value = torch.ones(1, device="cuda")
    with ThreadPoolExecutor() as pool:
        pool.submit(add[(1,)], value, value, 2.0).result()
    assert value.item() == 3


def _add_on_the_cpu() -> float:
    value = torch.ones(1, device=driver.get_active_torch_device())
    add[(1,)](value, value, 2.0)
    return value.item()


def test_a_forked_child_has_the_cpu() -> None:
    assert _add_on_the_cpu() == 3
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(_add_on_the_cpu) == 3


def test_a_graph_repeats_a_launch() -> None:
    value, graph = torch.ones(1, device="cuda"), torch.cuda.CUDAGraph()
    tuned = triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 2)], key=[])(add)
    with torch.cuda.graph(graph):
        tuned[(1,)](value, value, 2.0)
        with pytest.raises(ValueError, match="CPU tensor"):
            add[(1,)](value, torch.ones(1), 2.0)
    assert value.item() == 1
    graph.replay()
    graph.replay()
    assert value.item() == 5


@triton.jit
def store_all(out: tl.tensor, a: tl.bfloat16, b: tl.float16, c: tl.float64, rest: tl.tuple, absent: tl.tensor) -> None:
    values = (a, b, c, rest[0], rest[1], rest[2], rest[3], tl.sum(rest[4].load([16])))
    for i in tl.static_range(8):
        tl.store(out + i, values[i])


def test_arguments_of_every_type_arrive() -> None:
    out = torch.zeros(8, dtype=torch.float64, device="cuda")
    descriptor = TensorDescriptor.from_tensor(torch.arange(32.0, device="cuda"), [16])
    store_all[(1,)](out, 1.5, -2.5, 0.1, (True, -3, 2**63, 0.25, descriptor), None)
    assert out.tolist() == [1.5, -2.5, 0.1, 1, -3, 2**63, 0.25, sum(range(16, 32))]


def test_handles_are_the_drivers() -> None:
    value, registers = torch.ones(1, device="cuda"), ctypes.c_int()
    kernel = add[(1,)](value, value, 2.0)
    ctypes.CDLL("libcuda.so.1").cuFuncGetAttribute(ctypes.byref(registers), 4, ctypes.c_void_p(kernel.function))
    assert registers.value == kernel.n_regs > 0


def test_hooks_surround_a_launch() -> None:
    value, seen = torch.ones(1, device="cuda"), []
    with triton.knobs.runtime.scope():
        triton.knobs.runtime.launch_enter_hook = lambda about: seen.append((about.get()["name"], value.item()))
        triton.knobs.runtime.launch_exit_hook = triton.knobs.runtime.launch_enter_hook
        add[(1,)](value, value, 2.0)
    assert seen == [("add", 1), ("add", 3)]


def test_scratch_memory_comes_from_the_allocator() -> None:
    value, requests = torch.ones(1, device="cuda"), []
    kernel = add.warmup(value, value, 2.0, grid=(1,))
    kernel._init_handles()
    # No kernel for sm_80 needs any.
    launch = driver.launcher_cls(kernel.src, kernel.metadata._replace(global_scratch_size=24, global_scratch_align=8))
    arguments = (3, 2, 1, 0, kernel.function, None, None, None, None, value, torch.ones_like(value), 2.0)
    with pytest.raises(RuntimeError, match="set_allocator"):
        launch(*arguments)
    context = contextvars.copy_context()
    context.run(triton.set_allocator, lambda *request: requests.append(request) or torch.empty(144, device="cuda"))
    context.run(launch, *arguments)
    assert requests == [(144, 8, 0)]


def test_benchmarks_have_what_they_need() -> None:
    value = torch.zeros(1, device="cuda")
    times = triton.testing.do_bench(lambda: add[(1,)](value, value, 1.0), warmup=0, rep=0, return_mode="all")
    assert len(times) == 1 and value.item() > 1
    assert triton.testing.get_dram_gbps() > 0


@pytest.mark.parametrize("hook", [None, "triton"])
def test_proton_times_scopes_and_kernels(hook: str | None, tmp_path: Path) -> None:
    value = torch.zeros(1, device="cuda")
    session = proton.start(str(tmp_path / "profile"), hook=hook)
    with proton.scope("outer", {"bytes": 8}):
        for _ in range(3):
            add[(1,)](value, value, 1.0)
    proton.deactivate(session)
    add[(1,)](value, value, 1.0)
    proton.finalize()
    (outer,) = json.loads((tmp_path / "profile.hatchet").read_text())[0]["children"]
    (kernel,) = outer["children"]
    assert (outer["frame"]["name"], outer["metrics"]["bytes"]) == ("outer", 8)
    assert (kernel["frame"]["name"], kernel["metrics"]["count"]) == ("add", 3)
    assert "time (ns)" in kernel["metrics"]


def test_proton_refuses_what_only_cupti_has() -> None:
    with pytest.raises(NotImplementedError, match="'pcsampling' needs CUPTI"):
        proton.start(mode="pcsampling")
    proton.finalize()


def test_a_fault_is_raised_by_later_calls() -> None:
    """It comes last, since the device is then lost."""
    value = torch.ones(1, device="cuda")
    add[(1,)](Foreign(torch.empty(0)), value, 2.0)
    with pytest.raises(RuntimeError, match="CUDA error"):
        torch.cuda.synchronize()
    with pytest.raises(RuntimeError, match=r"Triton Error \[CUDA\]"):
        add[(1,)](value, value, 2.0)
