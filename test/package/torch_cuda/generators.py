"""Random numbers. These cases hold on a GPU too."""

import pytest
import torch

DRAWS = {
    "bernoulli": lambda **how: torch.bernoulli(torch.full([99], 0.5, device="cuda"), **how),
    "exponential": lambda **how: torch.empty(99, device="cuda").exponential_(**how),
    "multinomial": lambda **how: torch.multinomial(torch.ones(99, device="cuda"), 20, **how),
    "normal": lambda **how: torch.normal(torch.zeros(99, device="cuda"), 2.0, **how),
    "poisson": lambda **how: torch.poisson(torch.full([99], 5.0, device="cuda"), **how),
    "rand": lambda **how: torch.rand(99, device="cuda", **how),
    "randint": lambda **how: torch.randint(50, [99], device="cuda", **how),
    "randperm": lambda **how: torch.randperm(99, device="cuda", **how),
}


@pytest.mark.parametrize("name", DRAWS)
def test_the_state_decides_the_numbers(name):
    draw = DRAWS[name]
    torch.manual_seed(3)
    on_the_cpu = torch.get_rng_state()
    first, state, second = draw(), torch.cuda.get_rng_state(), draw()
    assert not torch.equal(first, second)
    torch.cuda.set_rng_state(state)
    own = torch.Generator("cuda").manual_seed(3)
    assert torch.equal(draw(generator=own), first)
    assert torch.equal(draw(), second)
    assert torch.equal(torch.get_rng_state(), on_the_cpu)
    assert not torch.equal(draw(generator=own.manual_seed(4)), first)
    with pytest.raises(RuntimeError, match="Expected a 'cuda' device type for generator"):
        draw(generator=torch.Generator())


# The first two, the middle and the last element, from an H200 with PyTorch 2.11.
RECORDED = [
    (lambda: torch.rand(200000, device="cuda"), [0.36722359, 0.74946266, 0.41867629, 0.72926879]),
    (lambda: torch.rand(1000, dtype=torch.float64, device="cuda"), [0.53092073, 0.46752655, 0.94703752, 0.39258396]),
    (lambda: torch.rand(1000, dtype=torch.bfloat16, device="cuda"), [0.3671875, 0.75, 0.0, 0.53515625]),
    (lambda: torch.randn(1000, device="cuda"), [-0.2732707, 0.15388665, -0.01797889, 0.69986165]),
    (lambda: torch.randint(10, [1000], device="cuda"), [4, 5, 0, 1]),
    (lambda: torch.randint(3, 2**40 + 1, [7], device="cuda"), [302940319230, 641983286702, 212308224004, 566399186183]),
    (
        lambda: torch.empty(6, 10, device="cuda").t()[::2].normal_(1, 2),
        [0.45345861, 2.76623511, -1.77769375, 0.30426371],
    ),
]


@pytest.mark.parametrize(("draw", "want"), RECORDED)
def test_the_numbers_are_a_gpus(draw, want):
    torch.manual_seed(2**40 + 7)
    torch.rand(5, device="cuda")
    numbers = draw().flatten()
    assert numbers[[0, 1, len(numbers) // 2, -1]].tolist() == pytest.approx(want, rel=0, abs=4e-6)


def test_a_checkpoint_repeats_its_dropout():
    from torch.utils.checkpoint import checkpoint

    values = torch.ones(999, device="cuda", requires_grad=True)
    result = checkpoint(lambda x: torch.dropout(x, 0.75, True) * x, values, use_reentrant=False)
    result.sum().backward()
    assert set(result.tolist()) == {0, 4}
    assert 0.8 < result.mean() < 1.2
    assert torch.equal(values.grad, 2 * result)


def test_wrong_parameters_are_refused():
    values = torch.empty(3, device="cuda")
    for call in (lambda: values.uniform_(1, 0), lambda: values.normal_(0, -1), lambda: values.char().random_(0, 999)):
        with pytest.raises(RuntimeError):
            call()


def test_a_narrow_uniform_stays_below_its_end():
    assert torch.rand(99999, dtype=torch.bfloat16, device="cuda").max() < 1
