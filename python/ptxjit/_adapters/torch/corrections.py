"""Operators whose CPU kernels take less than CUDA's, or give something else."""

import functools
from typing import Any

import torch
from torch import Tensor

from .operands import Compute, Table, map_tensors

aten = torch.ops.aten

OPERATORS = Table()

# For each type of integer, the one that a GPU first converts a float to, which saturates. The rest truncates.
_SATURATED = {
    **dict.fromkeys([torch.int8, torch.int16, torch.int32], torch.int32),
    **dict.fromkeys([torch.uint8, torch.int64], torch.int64),
    **dict.fromkeys([torch.uint16, torch.uint32], torch.uint32),
    torch.uint64: torch.uint64,
}


def _saturate(values: Tensor, dtype: torch.dtype) -> Tensor:
    """The bits that `cvt.rzi` gives."""
    limits, wide = torch.iinfo(dtype), values.double()
    above, below, undefined = wide >= float(limits.max), wide <= limits.min, wide.isnan()
    bits = wide.masked_fill(above | below | undefined, 0).to(dtype).long()
    for_nan = -(2 ** (limits.bits - 1)) if limits.bits == 64 or values.dtype == torch.float64 else 0
    for where, value in (above, limits.max if limits.min else -1), (below, limits.min), (undefined, for_nan):
        bits.masked_fill_(where, value)
    return bits


@OPERATORS.add("copy_")
def _copy(destination: Tensor, source: Any, _non_blocking: bool = False) -> None:
    dtype = _SATURATED.get(destination.dtype)
    if dtype and isinstance(source, Tensor) and source.is_floating_point() and source.numel():
        least, most = (source if source.element_size() > 1 else source.float()).aminmax()
        if not torch.iinfo(destination.dtype).min <= float(least) <= float(most) <= torch.iinfo(destination.dtype).max:
            source = _saturate(source, dtype)
    destination.copy_(source)


@OPERATORS.add("histc", "histc.out")
def _count_in_bins(tensor: Tensor, *args: Any, out: Tensor | None = None) -> Tensor:
    counts = torch.histc(tensor if tensor.is_floating_point() else tensor.double(), *args).to(tensor.dtype)
    return counts if out is None else out.resize_(counts.shape).copy_(counts)


def _list_bags(overload: Any, table: Tensor, indices: Tensor, offsets: Tensor, *rest: Any) -> tuple[Tensor, ...]:
    """The CPU's kernel leaves out what its backward pass can do without, but `torch.compile` expects it."""
    result, bags, sizes, maxima = overload(table, indices, offsets, *rest)
    if len(bags) != len(indices):
        places = torch.arange(len(indices), device=indices.device)
        bags = (torch.searchsorted(offsets.contiguous(), places, right=True) - 1).to(offsets.dtype)
    sizes = torch.cat([sizes, sizes.new_zeros(len(offsets) - len(sizes))])
    return result, bags, sizes, maxima if maxima.dim() == 2 else maxima.new_empty(0)


def _with_cudas_strides(overload: Any, *args: Any) -> Any:
    """`torch.compile` relies on the strides that the kernel for `meta` tensors gives, which are CUDA's."""
    results, models = overload(*args), overload(*map_tensors(lambda each: each.to("meta"), args))
    if isinstance(results, Tensor):
        return torch.empty_like(models, device=results.device).copy_(results)
    return tuple(torch.empty_like(model, device=each.device).copy_(each) for each, model in zip(results, models))


def _correct(correction: Compute, *names: str) -> None:
    for name in names:
        OPERATORS.add(name)(functools.partial(correction, getattr(aten, name).default))


_correct(_list_bags, "_embedding_bag", "_embedding_bag_forward_only")
_correct(_with_cudas_strides, "_fft_c2c", "_fft_c2r", "_fft_r2c", "linalg_eig")


# LU decompositions, which only CUDA's kernels can make without pivoting.


@OPERATORS.add("linalg_lu_factor_ex.out")
def _factor(matrix: Tensor, *, pivot: bool = True, check_errors: bool = False, **outs: Tensor) -> Any:
    if pivot:
        return aten.linalg_lu_factor_ex.out(matrix, check_errors=check_errors, **outs)
    size = min(matrix.shape[-2:])
    factors = matrix.clone()
    info = outs["info"].resize_(matrix.shape[:-2]).zero_()
    for step in range(size):
        diagonal = factors[..., step, step]
        info.masked_fill_((diagonal == 0) & (info == 0), step + 1)
        column = factors[..., step + 1 :, step].div_(diagonal.where(diagonal != 0, 1)[..., None])
        factors[..., step + 1 :, step + 1 :] -= column[..., None] * factors[..., step, None, step + 1 :]
    if check_errors and info.any():
        raise RuntimeError("torch.linalg.lu_factor_ex: U has a zero on its diagonal")
    pivots = outs["pivots"].resize_(*matrix.shape[:-2], size).copy_(torch.arange(1, size + 1, device=matrix.device))
    return outs["LU"].resize_(matrix.shape).copy_(factors), pivots, info


@OPERATORS.add("linalg_lu.out")
def _decompose(matrix: Tensor, *, pivot: bool = True, **outs: Tensor) -> Any:
    if pivot:
        return aten.linalg_lu.out(matrix, **outs)
    pivots, info = (matrix.new_empty(0, dtype=torch.int32) for _ in range(2))
    factors, *_ = _factor(matrix, pivot=False, LU=matrix.new_empty(0), pivots=pivots, info=info)
    return aten.lu_unpack.out(factors, pivots, True, False, **outs)
