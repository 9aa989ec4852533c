"""The fused kinds of attention. These cases hold on a GPU too."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention as attend

FUSED = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION]


def make(*shapes):
    torch.manual_seed(0)
    return [torch.randn(shape).half() for shape in shapes]


def check(call, operands, reference=None):
    def run(call, device, dtype):
        moved = [each.to(device, dtype).requires_grad_() for each in operands]
        result = call(*moved)
        return [each.float().cpu() for each in (result, *torch.autograd.grad(result.float().sin().sum(), moved))]

    got = run(call, "cuda", torch.float16)
    with sdpa_kernel(SDPBackend.MATH):
        torch.testing.assert_close(got, run(reference or call, "cpu", torch.float32), rtol=1e-2, atol=1e-2)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("backend", FUSED)
def test_each_back_end(backend, causal):
    with sdpa_kernel(backend):
        check(lambda *operands: attend(*operands, is_causal=causal, scale=0.2), make(*[(2, 3, 40, 16)] * 3))


def test_heads_may_share_keys():
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        check(lambda *operands: attend(*operands, enable_gqa=True), make((2, 4, 8, 16), *[(2, 2, 12, 16)] * 2))


def test_a_bias_has_a_gradient():
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        check(attend, make((2, 3, 8, 16), (2, 3, 12, 16), (2, 3, 12, 24), (2, 1, 8, 12)))


@pytest.mark.parametrize("backend", FUSED[:2])
def test_a_causal_mask_may_end_at_the_last_key(backend):
    mask = torch.ones(5, 9, dtype=torch.bool).tril(4)
    with sdpa_kernel(backend):
        check(
            lambda *operands: attend(*operands, causal_lower_right(5, 9)),
            make((1, 2, 5, 16), *[(1, 2, 9, 16)] * 2),
            lambda *operands: attend(*operands, mask),
        )


@pytest.mark.parametrize("backend", FUSED[:2])
def test_sequences_may_differ_in_length(backend):
    def attend_packed(*operands):
        starts = torch.tensor([0, 3, 10], device="cuda")
        nested = [torch.nested.nested_tensor_from_jagged(each, starts, min_seqlen=3, max_seqlen=7) for each in operands]
        return attend(*(each.transpose(1, 2) for each in nested)).transpose(1, 2).values()

    def attend_each(*operands):
        sequences = zip(*(each.transpose(0, 1).split([3, 7], 1) for each in operands))
        return torch.cat([attend(*each) for each in sequences], 1).transpose(0, 1)

    with sdpa_kernel(backend):
        check(attend_packed, make(*[(10, 2, 16)] * 3), attend_each)


@pytest.mark.parametrize("backend", FUSED[:2])
def test_the_backward_pass_drops_the_same_weights(backend):
    query, key = (each.cuda() for each in make(*[(1, 1, 32, 32)] * 2))
    # With these values, the output is the weights themselves.
    value = torch.eye(32, dtype=torch.float16, device="cuda")[None, None].requires_grad_()
    with sdpa_kernel(backend):
        weights, again = (attend(query, key, value, dropout_p=0.5) for _ in range(2))
    assert 0.4 < (weights == 0).float().mean() < 0.6
    assert not torch.equal(weights, again)
    weights.backward(value.detach())
    torch.testing.assert_close(value.grad, weights.mT)
