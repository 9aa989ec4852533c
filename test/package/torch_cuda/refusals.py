"""What ptx-jit does not do, and a GPU may."""

import pytest
import torch


@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
@pytest.mark.parametrize(
    ("name", "call"), [("nonzero", torch.nonzero), ("masked_select", lambda x: x.masked_select(x))]
)
def test_a_graph_cannot_have_shapes_that_depend_on_values(name, call):
    values = torch.ones(3, dtype=torch.bool, device="cuda")
    with pytest.raises(NotImplementedError, match=f"cannot capture {name} "), torch.cuda.graph(torch.cuda.CUDAGraph()):
        call(values)


def test_an_error_in_a_graph_reaches_the_caller():
    indices, graph = torch.zeros(1, dtype=torch.long, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        indices.index_select(0, indices)
    indices.fill_(5)
    with pytest.raises(IndexError):
        graph.replay()


@pytest.mark.filterwarnings("ignore:An output with one or more elements was resized")
def test_a_bad_index_raises_the_cpus_error_and_does_no_harm():
    out = torch.zeros(4, device="cuda")
    with pytest.raises(IndexError):
        torch.index_select(torch.ones(2, device="cuda"), 0, torch.tensor([7], device="cuda"), out=out)
    assert out.add_(1).tolist() == [1] * 4


def test_an_operator_without_a_cpu_kernel_is_named():
    with pytest.raises(NotImplementedError, match="ptx-jit does not implement aten::_cslt_compress"):
        torch._cslt_compress(torch.ones(64, 64, dtype=torch.float16, device="cuda"))
