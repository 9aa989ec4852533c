"""What Triton uses only from sm_90 on."""

import contextvars
import subprocess
import sys
from typing import Any

import pytest
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def copy_tile(pair: tl.tuple) -> None:
    pair[1].store([0, 0], pair[0].load([8, 32]))


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize(("padding", "filler"), [("zero", 0.0), ("nan", torch.nan)])
def test_descriptors_of_the_host_become_tensor_maps(device: str, padding: str, filler: float) -> None:
    source = torch.arange(20 * 48, device=device).reshape(20, 48).bfloat16()
    result = torch.ones(16, 32, dtype=torch.bfloat16, device=device)
    pair = (
        TensorDescriptor.from_tensor(source, [16, 32], padding=padding),
        TensorDescriptor.from_tensor(result, [16, 32]),
    )
    assert "cp.async.bulk.tensor" in copy_tile[(1,)](pair).asm["ptx"]
    expected = torch.full_like(result, filler)
    expected[:12, :16] = source[8:, 32:]
    torch.testing.assert_close(result, expected, rtol=0, atol=0, equal_nan=True)


def test_a_graph_keeps_its_tensor_maps() -> None:
    source, result = torch.zeros(24, 64, device="cuda"), torch.zeros(16, 32, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        copy_tile[(1,)](tuple(TensorDescriptor.from_tensor(each, [16, 32]) for each in (source, result)))
    source += 3
    graph.replay()
    assert (result == 3).all()


@triton.jit
def multiply(a: tl.tensor, b: tl.tensor, c: tl.tensor, rows: tl.tensor, depth: tl.tensor) -> None:
    left = tl.make_tensor_descriptor(a, [rows, depth], [depth, 1], [128, 32])
    right = tl.make_tensor_descriptor(b, [64, depth], [depth, 1], [64, 32])
    row = tl.program_id(0) * 128
    sums = tl.zeros([128, 64], tl.float32)
    for k in range(0, depth, 32):
        sums = tl.dot(left.load([row, k]), right.load([0, k]).T, sums)
    tl.make_tensor_descriptor(c, [rows, 64], [64, 1], [128, 64]).store([row, 0], sums)


@pytest.mark.parametrize(("device", "blocks"), [("cuda", 1), ("cuda", 2), ("cpu", 2)])
def test_each_block_of_a_cluster_has_scratch_memory_for_its_descriptors(device: str, blocks: int) -> None:
    a, b = (torch.randint(-4, 5, (rows, 96), device=device).half() for rows in (200, 64))
    c, sizes = torch.zeros(200, 64, device=device), []

    def allocate(size: int, *_: Any) -> torch.Tensor:
        sizes.append(size)
        return torch.empty(size, dtype=torch.uint8, device="cuda")

    context = contextvars.copy_context()
    context.run(triton.set_allocator, allocate)
    kernel = context.run(multiply[(2,)], a, b, c, 200, 96, num_ctas=blocks)
    assert "wgmma.mma_async" in kernel.asm["ptx"]
    assert torch.equal(c, a.float() @ b.float().T)
    assert sizes == ([2 * blocks * kernel.metadata.global_scratch_size] if device == "cuda" else [])


@triton.jit
def sum_rows(source: tl.tensor, result: tl.tensor) -> None:
    row = tl.program_id(0)
    tl.store(result + row, tl.sum(tl.load(source + row * 4096 + tl.arange(0, 4096))))


@pytest.mark.parametrize("blocks", [4, 16])
def test_a_program_may_be_a_cluster(blocks: int) -> None:
    source = torch.arange(3 * 4096, device="cuda").reshape(3, 4096)
    result = torch.zeros(3, dtype=source.dtype, device="cuda")
    kernel = sum_rows[(3,)](source, result, num_ctas=blocks)
    assert torch.equal(result, source.sum(1))
    utilities = triton.runtime.driver.active.utils
    assert utilities.cuOccupancyMaxActiveClusters(kernel.function, kernel.metadata.shared, blocks) > 0


@triton.jit
def double_in_turn(value: tl.tensor) -> None:
    tl.extra.cuda.gdc_launch_dependents()
    tl.extra.cuda.gdc_wait()
    tl.store(value, 2 * tl.load(value))


def test_a_dependent_launch_sees_the_one_before() -> None:
    value = torch.ones(1, device="cuda")
    for _ in range(10):
        double_in_turn[(1,)](value, launch_pdl=True)
    assert value.item() == 1024


def test_a_descriptor_can_be_the_first_to_need_cuda() -> None:
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    test_descriptors_of_the_host_become_tensor_maps("cpu", "zero", 0.0)
