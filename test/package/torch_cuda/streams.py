"""The order of operators and of the work in streams, and graphs. These cases hold on a GPU too."""

import ctypes

import pytest
import torch
from torch import nn

RUNTIME = ctypes.CDLL(f"libcudart.so.{torch.version.cuda.partition('.')[0]}")


def copy_slowly(destination, source):
    """Work that is not PyTorch's, and that is still queued when this returns."""
    torch.cuda._sleep(20_000_000)
    words = destination.data_ptr(), source.data_ptr(), source.nbytes, 4, torch.cuda.current_stream().cuda_stream
    assert RUNTIME.cudaMemcpyAsync(*map(ctypes.c_void_p, words)) == 0


def test_an_operator_follows_the_work_in_its_stream():
    source, destination = torch.ones(9, device="cuda"), torch.zeros(9, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        copy_slowly(destination, source)
        source.fill_(2)
        assert (destination + source).tolist() == [3] * 9


def test_an_operator_follows_the_events_that_its_stream_awaits():
    source, destination = torch.ones(9, device="cuda"), torch.zeros(9, device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        copy_slowly(destination, source)
    torch.cuda.current_stream().wait_stream(side)
    assert destination.sum() == 9


def test_pinned_memory():
    source = torch.arange(9.0).pin_memory()
    destination = torch.empty(9, pin_memory=True)
    destination.copy_(source.to("cuda", non_blocking=True) * 2, non_blocking=True)
    torch.cuda.current_stream().synchronize()
    assert source.is_pinned() and torch.equal(destination, source * 2)


@pytest.mark.filterwarnings("ignore:Synchronization debug mode")
def test_only_a_programs_own_waits_count_as_such():
    torch.cuda.set_sync_debug_mode("error")
    try:
        total = torch.ones(9, device="cuda").sum()
        with pytest.raises(RuntimeError, match="synchroniz"):
            total.item()
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="it needs two devices")
def test_several_devices():
    source, late = torch.ones(4, device="cuda:1"), torch.zeros(4, device="cuda:1")
    with torch.cuda.device(1):
        copy_slowly(late, source)
    assert late.to("cuda:0").tolist() == [1] * 4
    assert [each.device.index for each in (late.flip(0), *torch._foreach_neg([late, late.to(0)]))] == [1, 1, 0]
    with pytest.raises(RuntimeError, match="same device"):
        torch.dot(late, late.to(0))

    torch.manual_seed(1)
    assert torch.equal(torch.rand(4, device=0).cpu(), torch.rand(4, device=1).cpu())
    layer, values = nn.Linear(3, 2).cuda(), torch.rand(4, 3, device=0)
    result = nn.DataParallel(layer)(values)
    torch.testing.assert_close(result, layer(values))
    result.sum().backward()
    assert layer.bias.grad.tolist() == [4, 4]


def test_a_graph_runs_at_each_replay_and_not_at_its_capture():
    values, copied, count = (torch.zeros(4, device="cuda") for _ in range(3))
    factor = torch.tensor(2.0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count.add_(1)
        copy_slowly(copied, (values * factor).abs())
        ordered, noise = (copied + count).sort().values.flip(0), torch.rand(4, device="cuda")
    factor.fill_(9)
    assert not count.any()
    for replay in (1, 2):
        values.copy_(torch.tensor([1.0, -4, 3, 2]) * replay)
        state = torch.cuda.get_rng_state()
        graph.replay()
        assert ordered.tolist() == [each * replay for each in (9, 7, 5, 3)]
        torch.cuda.set_rng_state(state)
        assert torch.equal(noise, torch.rand(4, device="cuda"))


def test_a_graph_trains():
    def train(is_captured):
        torch.manual_seed(0)
        model = nn.TransformerEncoderLayer(8, 2, 16, dropout=0).cuda()
        optimizer = torch.optim.Adam(model.parameters(), capturable=True)
        values = torch.randn(4, 2, 8, device="cuda")

        def step():
            model(values).sin().sum().backward()
            optimizer.step()
            optimizer.zero_grad()

        graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            step()
        torch.cuda.synchronize()
        if is_captured:
            with torch.cuda.graph(graph):
                step()
        for _ in range(2):
            graph.replay() if is_captured else step()
        return model(values)

    torch.testing.assert_close(train(True), train(False))
