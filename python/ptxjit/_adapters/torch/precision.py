"""A GPU sums 16-bit numbers in f32 and rounds once. Many CPU kernels round as they go, or lack those types."""

import re
from typing import Any

import torch
from torch import Tensor

from .operands import Arguments, Compute, Keywords, Operands, get_tensors, pick

_WIDER = {torch.float16: torch.float32, torch.bfloat16: torch.float32, torch.complex32: torch.complex64}

_PRODUCTS = re.compile(r"(add|badd)?b?mm_?|addmv_?|addr|_addmm_activation|v?dot|convolution\w*|_?slow_conv\w*")
_SUMS = re.compile(
    r"(nan)?sum|mean|prod|(std|var)(_mean)?|trace|_?(log)?cum(sum|prod)(exp)?_?|_fft_\w*|linalg_cross|_[cp]dist\w*"
    r"|(?!_foreach|log_normal|normal)\w*(norm|powsum)\w*|_foreach_(norm|powsum)|\w*(softmax|loss|entropy|avg_pool)\w*"
    r"|_?upsample_(linear|bilinear|trilinear|bicubic|nearest\w*backward)\w*|grid_sampler\w*|\w*pad\dd_backward"
    r"|_?embedding\w*backward|col2im|unfold_backward|_?segment_reduce\w*|sparse_sampled_addmm|_thnn_fused\w*|\w*attention\w*"
)
_TABLES = {"embedding_renorm_"}

# For each result, the argument whose type it has, or None for f32. By default, all have that of the first tensor.
_STATISTICS = ("input", None, None, None)
_GRADIENTS = ("input", "weight", "weight")
_RESULT_TYPES: dict[str, tuple[str | None, ...]] = {
    "_batch_norm_with_update": _STATISTICS,
    "_efficient_attention_forward": ("query", None),
    "_flash_attention_forward": ("query", None, None, None, "query"),
    "_fused_rms_norm": _STATISTICS,
    "_fused_rms_norm_backward": _GRADIENTS,
    "_native_batch_norm_legit": _STATISTICS,
    "_scaled_dot_product_cudnn_attention": ("query", None),
    "_weight_norm_interface": ("v", None),
    "batch_norm_backward": _GRADIENTS,
    "batch_norm_backward_reduce": (None, None, "weight", "weight"),
    "batch_norm_gather_stats": (None, None),
    "batch_norm_gather_stats_with_counts": (None, None),
    "batch_norm_stats": (None, None),
    "batch_norm_update_stats": (None, None),
    "native_batch_norm": _STATISTICS,
    "native_batch_norm_backward": _GRADIENTS,
    "native_layer_norm": _STATISTICS,
}


def _has_narrow(values: list[Any]) -> bool:
    for each in values:
        if each.dtype in _WIDER if isinstance(each, Tensor) else type(each) is list and _has_narrow(each):
            return True
    return False


def _widen(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.to(_WIDER[value.dtype]) if value.dtype in _WIDER else value
    if isinstance(value, torch.dtype):
        return _WIDER.get(value, value)
    return [*map(_widen, value)] if type(value) is list else value


def _narrow(result: Any, dtype: torch.dtype | None) -> Any:
    if not isinstance(result, Tensor) or dtype is None or dtype not in _WIDER or result.dtype not in _WIDER.values():
        return result
    if result.is_complex():
        return result.to(torch.complex32) if dtype != torch.bfloat16 else result
    return result.to(dtype.to_real())


def _narrow_results(operands: Operands, results: Any, named: Keywords) -> Any:
    if type(results) is list:
        return [_narrow(each, named.get("dtype") or like.dtype) for each, like in zip(results, named["self"])]
    first = next(tensor for value in named.values() for tensor in get_tensors(value))
    dtype = named.get("dtype") or named.get("out_dtype") or first.dtype
    if not isinstance(results, tuple):
        return _narrow(results, dtype)
    if operands.name not in _RESULT_TYPES:
        return tuple(_narrow(each, dtype) for each in results)
    dtypes = [getattr(named.get(name or ""), "dtype", None) for name in _RESULT_TYPES[operands.name]]
    return tuple(map(_narrow, results, dtypes + [None] * len(results)))


def compute_in_f32(operands: Operands, compute: Compute, args: Arguments, kwargs: Keywords) -> Any:
    named = dict(operands.items(args, kwargs))
    wide_args, wide_kwargs = [*map(_widen, args)], {name: _widen(value) for name, value in kwargs.items()}
    if named.get("half_to_float"):
        wide_args[operands.names.index("half_to_float")] = False
    results = compute(*wide_args, **wide_kwargs)
    for key in operands.written:
        for narrow, wide in zip(get_tensors(pick(key, args, kwargs)), get_tensors(pick(key, wide_args, wide_kwargs))):
            if narrow is not wide:
                narrow.resize_(wide.shape).copy_(wide)
    # The schemas of batch norms do not say that they write these.
    for name in {"running_mean", "running_var"} & named.keys():
        if _has_narrow([named[name]]):
            named[name].copy_(wide_args[operands.names.index(name)])
    return results if any(key is not None for key in operands.returned) else _narrow_results(operands, results, named)


def lacks_narrow_type(operands: Operands, error: RuntimeError, args: Arguments, kwargs: Keywords) -> bool:
    """Whether the error is only the CPU's. Decompositions of matrices have no 16-bit kernels on a GPU either."""
    return (
        bool(re.search(r"not (implemented|supported) for '?(Half|BFloat16|ComplexHalf)", str(error)))
        and "linalg" not in operands.name
        and _has_narrow([*args, *kwargs.values()])
    )


def with_wide_sums(operands: Operands, compute: Compute) -> Compute:
    is_product = bool(_PRODUCTS.fullmatch(operands.name)) and "out_dtype" not in operands.names
    if not (_PRODUCTS.fullmatch(operands.name) or _SUMS.fullmatch(operands.name)) or operands.name in _TABLES:
        return compute

    def compute_widely(*args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        # The kernel must still get to refuse a product of different types.
        if not _has_narrow(values) or (is_product and len({each.dtype for each in get_tensors(values)}) > 1):
            return compute(*args, **kwargs)
        return compute_in_f32(operands, compute, args, kwargs)

    return compute_widely
