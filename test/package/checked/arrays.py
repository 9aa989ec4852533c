"""Right and wrong uses of CuPy's arrays, for test_checks_clients.py."""

import cupy
import pytest

# They are alive at the end, and so are the pools that they come from.
KEPT = cupy.ones(3), cupy.cuda.alloc_pinned_memory(3)

fill = cupy.RawKernel(
    """extern "C" __global__ void fill(float *target) {
         target[threadIdx.x] = 2; // test_by_one test_neighbours test_own_pool: out-of-bounds write
       }""",
    "fill",
)


def launch(target, count):
    fill((1,), (count,), (target,))
    return target


def test_by_one():
    cupy.empty(128, "f4")
    launch(cupy.empty(100, "f4"), 101)


def test_neighbours():
    """CuPy's own pool would cut these out of the block that is freed here."""
    cupy.empty(1024, "f4")
    targets = [cupy.empty(128, "f4") for _ in range(3)]
    launch(targets[1], 129)


def test_own_pool():
    with cupy.cuda.using_allocator(cupy.cuda.MemoryPool(cupy.cuda.malloc_managed).malloc):
        launch(cupy.empty(100, "f4"), 101)


def test_statistics_and_limits():
    pool = cupy.cuda.MemoryPool()
    pool.set_limit(1024)
    block = pool.malloc(100)
    assert (pool.used_bytes(), pool.free_bytes()) == (512, 0)
    with pytest.raises(cupy.cuda.memory.OutOfMemoryError):
        pool.malloc(1000)
    del block
    pool.malloc(1000)
    assert (pool.used_bytes(), pool.free_bytes(), pool.n_free_blocks()) == (0, 1024, 1)


def test_graphs():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        result = launch(cupy.empty(100, "f4"), 100) + 1
        graph = stream.end_capture()
        for _ in range(2):
            graph.launch()
        assert result.tolist() == [3] * 100
