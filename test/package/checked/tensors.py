"""Right and wrong uses of PyTorch's tensors, for test_checks_clients.py."""

import torch
import triton
import triton.language as tl

# They are alive at the end, and so are the caches that they come from.
KEPT = torch.ones(3, device="cuda"), torch.ones(3, pin_memory=True)


@triton.jit
def double(source, target, count, block: tl.constexpr = 256):
    index = tl.program_id(0) * block + tl.arange(0, block)
    value = tl.load(source + index, mask=index < count)  # test_unwritten: read of unwritten memory
    tl.store(target + index, 2 * value, mask=index < count)  # test_by_one test_neighbours test_cpu: out-of-bounds write


def launch(source, target, count):
    double[(triton.cdiv(count, 256),)](source, target, count)
    return target


def test_by_one():
    launch(torch.ones(101, device="cuda"), torch.empty(100, device="cuda"), 101)


def test_neighbours():
    """PyTorch's own allocator would leave no gap between these."""
    targets = [torch.empty(128, device="cuda") for _ in range(3)]
    launch(torch.ones(129, device="cuda"), targets[1], 129)


def test_cpu():
    launch(torch.ones(101), torch.zeros(100), 101)


def test_unwritten():
    launch(torch.empty(100, device="cuda"), torch.empty(100, device="cuda"), 100).sum()


def test_what_operators_wrote_is_written():
    filled = torch.empty(10, 10, device="cuda")
    filled.t().fill_(2)
    for source in (filled, torch.ones(100, device="cuda") + 1, torch.full((100,), 2.0).cuda()):
        assert launch(source, torch.empty(100, device="cuda"), 100).sum().item() == 400


def test_a_view_may_reach_all_of_its_storage():
    for device in ("cpu", "cuda"):
        whole = torch.zeros(100, device=device)
        launch(torch.ones(90, device=device), whole[10:20], 90)
        assert whole.sum().item() == 180


def test_statistics():
    before = torch.cuda.memory_allocated()
    tensor = torch.empty(1024, device="cuda")
    assert torch.cuda.memory_allocated() - before == tensor.nbytes


def test_a_compiled_function_that_asks_for_graphs():
    function = torch.compile(lambda x: x + x, mode="reduce-overhead")
    for value in range(3):
        assert function(torch.full((5,), value, device="cuda")).tolist() == [2 * value] * 5


def test_graphs():
    source, graph = torch.ones(100, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = launch(source + 1, torch.empty_like(source), 100) + 1
    for value in (1, 2):
        source.fill_(value)
        graph.replay()
        assert result.tolist() == [2 * value + 3] * 100
