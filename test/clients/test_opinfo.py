"""Compares each operator of PyTorch's OpInfo table on `cuda` with the same on `cpu`, on all of its samples.

Run it with `pytest --ptx-jit`. The table needs the package expecttest.
"""

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

# These must run and give the same shapes, but their values are random or undefined.
UNREPEATABLE = (
    *("bernoulli", "cauchy", "dropout", "empty", "exponential", "fractional", "geometric", "lowrank", "multinomial"),
    *("multi_head", "normal", "rand", "resize", "rrelu", "uniform"),
)
# These must run, but the CPU has nothing to compare them with.
ONLY_ON_CUDA = ("jiterator", "torch.ops.aten._efficient_attention", "torch.ops.aten._flash_attention")
# The table lists these for CUDA, which has no kernel for them on a GPU either.
ONLY_ON_THE_CPU = ("sparse.mm.reduce", "torch.ops.aten._scaled_dot_product_flash_attention_for_cpu")

TOLERANCES = {torch.float32: 1e-4, torch.bfloat16: 2e-2}
CASES = [
    pytest.param(operator, dtype, id=f"{str(dtype).removeprefix('torch.')}-{operator.full_name}")
    for dtype in TOLERANCES
    for operator in op_db
    if dtype in operator.supported_dtypes("cuda") and operator.full_name not in ONLY_ON_THE_CPU
]


def to_cpu(value, dtype, wanted):
    if isinstance(value, torch.Tensor):
        if value.layout != torch.strided or not value.is_cuda:
            return value.to("cpu", wanted if value.dtype == dtype else None)
        # Some operators look beyond a view.
        whole = value.new_empty(0).set_(value.untyped_storage()).to("cpu", wanted if value.dtype == dtype else None)
        return whole.as_strided(value.shape, value.stride(), value.storage_offset())
    if value is dtype:
        return wanted
    return "cpu" if isinstance(value, str | torch.device) and str(value).startswith("cuda") else value


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("operator", "dtype"), CASES)
def test_operator(operator, dtype):
    name = operator.full_name
    for sample in operator.sample_inputs("cuda", dtype):
        call = (sample.input, *sample.args), sample.kwargs
        # A GPU computes a single operator in f32, and rounds between the steps of one that is made of others.
        references = [tree_map(lambda each: to_cpu(each, dtype, wanted), call) for wanted in (torch.float32, dtype)]  # noqa: B023
        got = operator(*call[0], **call[1])
        narrows = name == "_softmax_backward_data" and sample.args[-1] != dtype
        if name.startswith(ONLY_ON_CUDA) or narrows or sample.kwargs.get("pivot") is False:
            continue
        errors = []
        for args, kwargs in references:
            try:
                want = operator(*args, **kwargs)
                if (any(each in name for each in UNREPEATABLE) and "normalize" not in name) or kwargs.get("dropout_p"):
                    got, want = ([getattr(each, "shape", each) for each in tree_leaves(side)] for side in (got, want))
                torch.testing.assert_close(
                    got,
                    want,
                    rtol=TOLERANCES[dtype],
                    atol=TOLERANCES[dtype],
                    equal_nan=True,
                    check_device=False,
                    check_dtype=dtype == torch.float32,
                )
                break
            except (AssertionError, RuntimeError) as error:
                errors.append(error)
        else:
            raise errors[0]
