"""Operators on CUDA tensors. These cases hold on a GPU too."""

import copy

import pytest
import torch
from torch import nn
from torch.nn import functional


def assert_agree(got, want, tolerance=1e-4):
    torch.testing.assert_close(got, want, check_device=False, check_dtype=False, rtol=tolerance, atol=tolerance)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch.backends.cudnn.allow_tf32 = False


def test_views_are_written_in_place():
    whole = torch.zeros(4, 6, device="cuda")
    address = whole.data_ptr()
    whole[1:3, ::2].t().add_(torch.arange(2, device="cuda"))
    assert whole.data_ptr() == address
    assert whole.tolist() == [[0] * 6, [0] * 6, [1, 0] * 3, [0] * 6]


@pytest.mark.parametrize("rows", [3, 300])
def test_small_and_large_operands_agree_with_the_cpu(rows):
    def run(values):
        return values.t() @ values, (values.t() % 2).softmax(0), values.sum(1), *values.max(0)

    values = torch.randn(rows, 100)
    torch.testing.assert_close(
        run(values.cuda()), run(values), check_device=False, check_stride=True, atol=1e-3, rtol=0
    )


def test_memory_may_come_back_as_another_type():
    for dtype in (torch.uint8, torch.bool, torch.int8, torch.float16, torch.bfloat16, torch.int16):
        assert torch.empty(4, dtype=dtype, device="cuda").fill_(3).tolist() == torch.full([4], 3, dtype=dtype).tolist()


def test_results_come_from_the_allocator_and_can_grow():
    values = torch.ones(1000, device="cuda")
    before = torch.cuda.memory_allocated()
    result = values.flip(0)
    assert torch.cuda.memory_allocated() - before == 4096
    assert result.resize_(5000)[:1000].sum() == 1000


@pytest.mark.filterwarnings("ignore:An output with one or more elements was resized")
@pytest.mark.parametrize("size", [0, 2, 6, 9])
def test_an_out_of_any_size_takes_the_result(size):
    values = torch.arange(6.0, device="cuda").view(2, 3)
    for _ in range(2):
        out = torch.empty(size, device="cuda")
        assert torch.neg(values, out=out) is out
        assert out.tolist() == [[0, -1, -2], [-3, -4, -5]]


def test_overlapping_operands_are_refused():
    values = torch.arange(8.0, device="cuda")
    with pytest.raises(RuntimeError, match="single memory location"):
        values[1:].add_(values[:-1])


def test_operands_must_be_on_one_device():
    here, there = torch.ones(3), torch.ones(3, device="cuda")
    for call in (torch.add, torch.dot, torch.isclose, lambda *both: torch.cat(both), torch.Tensor.copysign_):
        with pytest.raises(RuntimeError, match="same device"):
            call(there, here)
    with pytest.raises(RuntimeError):
        torch.tensor(1.0).add_(there[0])
    assert (there * torch.tensor(2.0)).tolist() == [2, 2, 2]
    assert there[torch.tensor([0, 2])].tolist() == [1, 1]


@pytest.mark.parametrize("shape", [(), (3,)])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.int32, torch.float16])
def test_numbers_count_less_than_tensors(shape, dtype):
    values = torch.full(shape, 7, dtype=dtype)
    for call in (lambda x: x % 4, lambda x: x % 2.5, lambda x: x.copysign(-1), lambda x: torch.xlogy(2, x)):
        torch.testing.assert_close(call(values.cuda()).cpu(), call(values))


def test_conjugates_stay_conjugates():
    a, b = torch.randn(2, 3, 3, dtype=torch.complex64)
    assert_agree(a.cuda().mH @ b.cuda(), a.mH @ b)
    assert_agree(a.cuda().conj().imag.clone(), -a.imag)
    # This kernel marks its result as one.
    factors = torch.linalg.lu_factor(a.cuda())
    for _ in range(3):
        assert_agree(torch.linalg.lu_solve(*factors, b.cuda(), left=False), b @ a.inverse(), 1e-3)


@pytest.mark.parametrize(
    ("source", "dtype", "want"),
    [
        (torch.float32, torch.int8, [-1, 0, 0, -1, 44, -3]),
        (torch.float32, torch.int32, [2**31 - 1, -(2**31), 0, 2**31 - 1, 300, -3]),
        (torch.float64, torch.int32, [2**31 - 1, -(2**31), -(2**31), 2**31 - 1, 300, -3]),
        (torch.float32, torch.int64, [2**63 - 1, -(2**63), -(2**63), 3 * 10**9, 300, -3]),
        (torch.float16, torch.uint8, [255, 0, 0, 255, 44, 253]),
        (torch.float32, torch.uint16, [65535, 0, 0, 24064, 300, 0]),
        (torch.float32, torch.uint64, [2**64 - 1, 0, 2**63, 3 * 10**9, 300, 0]),
    ],
)
def test_floats_saturate_as_integers(source, dtype, want):
    values = torch.tensor([1e20, -1e20, float("nan"), 3e9, 300, -3.5], device="cuda")
    assert values.to(source).to(dtype).tolist() == want


def test_results_have_the_shapes_and_strides_of_cudas_kernels():
    table, indices = torch.randn(10, 5, device="cuda"), torch.tensor([1, 2, 3, 4, 5], device="cuda")
    _, bags, sizes, maxima = torch.embedding_bag(table, indices, indices.new_tensor([0, 2, 2]))
    assert (bags.tolist(), sizes.shape, maxima.shape) == ([0, 0, 2, 2, 2], (3,), (0,))
    assert torch.fft.rfftn(torch.randn(5, 6, 7, device="cuda")).stride() == (6, 1, 30)


def test_lu_needs_no_pivots():
    matrix = torch.randn(2, 4, 3) + 5 * torch.eye(4, 3)
    _, lower, upper = torch.linalg.lu(matrix.cuda(), pivot=False)
    assert_agree(lower @ upper, matrix)
    assert torch.equal(upper, upper.triu())


def test_integers_have_a_histogram():
    counts = torch.histc(torch.tensor([0, 2, 2, 3], device="cuda"), 4, 0, 3)
    assert (counts.dtype, counts.tolist()) == (torch.int64, [1, 0, 2, 1])


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("layout", [torch.sparse_coo, torch.sparse_csr])
def test_sparse_tensors(layout):
    dense, other = torch.randn(5, 5).relu(), torch.randn(5, 5)
    sparse = dense.cuda().to_sparse(layout=layout)
    assert_agree(sparse @ other.cuda(), dense @ other)
    assert_agree((sparse + other.cuda().to_sparse(layout=layout)).mul_(2).to_dense(), 2 * (dense + other))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_16_bit_numbers_are_summed_in_f32(dtype):
    ones = torch.ones(8192, 8, dtype=dtype, device="cuda")
    assert ones.sum(0).tolist() == ones.t().mv(ones[:, 0]).tolist() == [8192] * 8
    assert ones.softmax(0, torch.float32).sum(0).tolist() == [1] * 8
    product = torch.mm(ones[:257].t(), ones[:257], out_dtype=torch.float32)
    assert (product.dtype, product[0, 0].item()) == (torch.float32, 257)
    with pytest.raises(RuntimeError):
        ones.t() @ ones.float()

    norm = nn.LayerNorm(8, dtype=dtype, device="cuda")
    norm(torch.randn_like(ones)).backward(ones)
    assert norm.bias.grad.tolist() == [8192] * 8
    types = [each.dtype for each in torch.native_layer_norm(ones, [8], None, None, 1e-5)]
    assert types == [dtype, torch.float32, torch.float32]


def test_16_bit_running_statistics_are_kept():
    norm = nn.BatchNorm1d(2, momentum=1.0, dtype=torch.float16, device="cuda")
    norm(torch.tensor([[1, 2], [3, 6]], dtype=torch.float16, device="cuda"))
    assert (norm.running_mean.tolist(), norm.running_var.tolist()) == ([2, 4], [2, 8])


def test_each_autocast_applies_to_its_own_device():
    layer, images = nn.Conv2d(2, 2, 3).cuda(), torch.randn(1, 2, 5, 5, device="cuda")
    exact = layer(images)
    with torch.autocast("cpu"):
        assert torch.equal(layer(images), exact)
    with torch.autocast("cuda"):
        assert (layer(images).dtype, layer(images).softmax(1).dtype) == (torch.float16, torch.float32)


def test_a_scaler_skips_a_step_that_overflows():
    weight = nn.Parameter(torch.ones(2, 2, device="cuda"))
    optimizer, scaler = torch.optim.SGD([weight], 0.25), torch.amp.GradScaler(init_scale=2.0**15)
    for expected in (1, 0.5):
        optimizer.zero_grad()
        with torch.autocast("cuda"):
            loss = (torch.ones(2, 2, device="cuda") @ weight).sum()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        assert weight[0, 0] == expected


LAYERS = {
    "batch norm": lambda: nn.BatchNorm1d(4),
    "convolution": lambda: nn.Conv1d(4, 4, 3, groups=4),
    "gru": lambda: nn.GRU(8, 6, 2),
    "lstm": lambda: nn.LSTM(8, 6, bidirectional=True),
    "rms norm": lambda: nn.RMSNorm(8),
    "transformer": lambda: nn.TransformerEncoderLayer(8, 2, 16, dropout=0),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layers_agree_with_the_cpu(name):
    # Programs do turn it on.
    torch.backends.cudnn.enabled = True
    layer, values = LAYERS[name](), torch.randn(3, 4, 8)

    def run(device):
        moved, operand = copy.deepcopy(layer).to(device), values.detach().to(device).requires_grad_()
        result = moved(operand)
        result = result[0] if isinstance(result, tuple) else result
        return result, torch.autograd.grad(result.sin().sum(), [operand, *moved.parameters()])

    assert_agree(run("cuda"), run("cpu"), 1e-3)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested")
def test_an_encoder_takes_padded_sequences():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2).eval()
    values, padding = torch.randn(2, 4, 8), torch.tensor([[False] * 4, [False, False, True, True]])
    with torch.no_grad():
        want = encoder(values, src_key_padding_mask=padding)
        assert_agree(encoder.cuda()(values.cuda(), src_key_padding_mask=padding.cuda()), want)


@pytest.mark.parametrize("form", ["foreach", "fused"])
@pytest.mark.parametrize("kind", [torch.optim.AdamW, torch.optim.SGD])
def test_optimizers_agree_with_the_cpu(kind, form):
    start = torch.randn(5, 3)

    def run(device, **options):
        weight = nn.Parameter(start.to(device, copy=True))
        optimizer = kind([weight], lr=0.1, weight_decay=0.1, **options)
        for _ in range(3):
            optimizer.zero_grad()
            weight.cos().sum().backward()
            nn.utils.clip_grad_norm_(weight, 1.0)
            optimizer.step()
        return weight

    assert_agree(run("cuda", **{form: True}), run("cpu"))


def test_the_default_device_can_be_cuda():
    with torch.device("cuda"):
        values = functional.dropout(torch.ones(4, 4), 0.0).tril() * torch.tril_indices(2, 2).sum()
    assert (values.is_cuda, values.sum().item()) == (True, 30)
