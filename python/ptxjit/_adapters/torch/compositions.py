"""Operators that have no CPU kernel, made of those that have. `precision` widens their 16-bit operands."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .operands import Compute

aten = torch.ops.aten

OPERATORS: dict[str, Compute] = {}


def _implements(*names: str) -> Any:
    def register(compute: Compute) -> Compute:
        OPERATORS.update(dict.fromkeys(names, compute))
        return compute

    return register


def _with_result_type(product: Any) -> Compute:
    def compute(*args: Any, out: Tensor | None = None, **scalars: Any) -> Tensor:
        *operands, dtype = args
        if operands[-1].dtype != operands[-2].dtype or dtype != operands[-1].dtype:
            raise RuntimeError("out_dtype must be the same as input dtype or fp32 for fp16/bf16 inputs")
        return product(*operands, out=out, **scalars)

    return compute


for _name in ("addmm", "baddbmm", "bmm", "mm"):
    _implements(f"{_name}.dtype", f"{_name}.dtype_out")(_with_result_type(getattr(torch, _name)))


@_implements("_masked_scale")
def _masked_scale(tensor: Tensor, mask: Tensor, scale: float) -> Tensor:
    return tensor * mask * scale


@_implements("histc", "histc.out")
def _count_in_bins(tensor: Tensor, *args: Any, out: Tensor | None = None) -> Tensor:
    counts = torch.histc(tensor if tensor.is_floating_point() else tensor.double(), *args).to(tensor.dtype)
    return counts if out is None else out.resize_(counts.shape).copy_(counts)


@_implements("_conv_depthwise2d", "conv_depthwise3d")
def _convolve_depthwise(
    tensor: Tensor, weight: Tensor, _size: object, bias: Tensor | None, *steps: list[int]
) -> Tensor:
    return torch.convolution(tensor, weight, bias, *steps, False, [0], tensor.size(1))


# LU decompositions, which only CUDA's kernels can make without pivoting.


@_implements("linalg_lu_factor_ex.out")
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


@_implements("linalg_lu.out")
def _decompose(matrix: Tensor, *, pivot: bool = True, **outs: Tensor) -> Any:
    if pivot:
        return aten.linalg_lu.out(matrix, **outs)
    pivots, info = (matrix.new_empty(0, dtype=torch.int32) for _ in range(2))
    factors, *_ = _factor(matrix, pivot=False, LU=matrix.new_empty(0), pivots=pivots, info=info)
    return aten.lu_unpack.out(factors, pivots, True, False, **outs)


# Normalisation by the root mean square.


@_implements("_fused_rms_norm")
def _rms_norm(tensor: Tensor, shape: Sequence[int], weight: Tensor | None, eps: float | None) -> tuple[Tensor, Tensor]:
    if list(tensor.shape[-len(shape) :]) != list(shape):
        raise RuntimeError(
            f"Given normalized_shape={shape}, expected input with shape [*, {shape}], not {tensor.shape}"
        )
    tensor = tensor.contiguous()
    squares = tensor.square().mean(tuple(range(-len(shape), 0)), keepdim=True)
    inverse = squares.add_(torch.finfo(tensor.dtype).eps if eps is None else eps).rsqrt_()
    result = tensor * inverse
    return result if weight is None else result.mul_(weight), inverse


@_implements("_fused_rms_norm_backward")
def _rms_norm_backward(
    gradient: Tensor, tensor: Tensor, shape: Sequence[int], inverse: Tensor, weight: Tensor | None, wanted: list[bool]
) -> tuple[Tensor | None, Tensor | None]:
    normal = tensor * inverse
    scaled = gradient if weight is None else gradient * weight
    along = (scaled * normal).mean(tuple(range(-len(shape), 0)), keepdim=True)
    of_input = ((scaled - normal * along) * inverse).contiguous() if wanted[0] else None
    return of_input, (gradient * normal).reshape(-1, *shape).sum(0) if wanted[1] and weight is not None else None


# The steps of `SyncBatchNorm`.


def _per_channel(statistic: Tensor, tensor: Tensor) -> Tensor:
    return statistic.view(-1, *[1] * (tensor.dim() - 2))


def _other_axes(tensor: Tensor) -> tuple[int, ...]:
    return 0, *range(2, tensor.dim())


@_implements("batch_norm_stats")
def _batch_statistics(tensor: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(tensor, _other_axes(tensor), correction=0)
    return mean, variance.add_(eps).rsqrt_()


@_implements("batch_norm_gather_stats", "batch_norm_gather_stats_with_counts")
def _gather_statistics(
    _tensor: Tensor,
    means: Tensor,
    inverses: Tensor,
    running_mean: Tensor | None,
    running_variance: Tensor | None,
    momentum: float,
    eps: float,
    counts: Tensor | int,
) -> tuple[Tensor, Tensor]:
    counts = (counts if isinstance(counts, Tensor) else means.new_full([len(means)], counts))[:, None].to(means.dtype)
    total = counts.sum()
    mean = (counts * means).sum(0) / total
    squares = (counts * (inverses**-2 - eps + (means - mean) ** 2)).where(counts > 0, 0).sum(0)
    if running_mean is not None:
        running_mean.lerp_(mean, momentum)
    if running_variance is not None:
        running_variance.lerp_(squares / (total - 1), momentum)
    return mean, (squares / total + eps).rsqrt_()


@_implements("batch_norm_elemt", "batch_norm_elemt.out")
def _normalize_batch(
    tensor: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    mean: Tensor,
    inverse: Tensor,
    _eps: float,
    **out: Tensor,
) -> Tensor:
    scale = _per_channel(inverse if weight is None else inverse * weight, tensor)
    result = torch.mul(tensor - _per_channel(mean, tensor), scale, **out)
    return result if bias is None else result.add_(_per_channel(bias, tensor))


@_implements("batch_norm_backward_reduce")
def _reduce_batch_gradient(
    gradient: Tensor, tensor: Tensor, mean: Tensor, inverse: Tensor, _weight: Tensor | None, *wanted: bool
) -> tuple[Tensor | None, ...]:
    total = gradient.sum(_other_axes(tensor))
    along = (gradient * (tensor - _per_channel(mean, tensor))).sum(_other_axes(tensor))
    return tuple(
        each if want else None for each, want in zip((total, along, along * inverse, total), wanted[:1] + wanted)
    )


@_implements("batch_norm_backward_elemt")
def _batch_gradient(
    gradient: Tensor,
    tensor: Tensor,
    mean: Tensor,
    inverse: Tensor,
    weight: Tensor | None,
    total: Tensor,
    along: Tensor,
    counts: Tensor,
) -> Tensor:
    count = counts.sum()
    centred = (tensor - _per_channel(mean, tensor)) * _per_channel(inverse**2 * along / count, tensor)
    scale = _per_channel(inverse if weight is None else inverse * weight, tensor)
    return (gradient - _per_channel(total / count, tensor) - centred) * scale


# The cells of recurrent networks. What they keep for the backward pass is their own affair.


def _add_bias(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


@_implements("_thnn_fused_lstm_cell")
def _lstm_cell(
    from_input: Tensor, from_hidden: Tensor, cell: Tensor, bias: Tensor | None = None, hidden_bias: Tensor | None = None
) -> tuple[Tensor, ...]:
    gates = _add_bias(from_input, bias) + _add_bias(from_hidden, hidden_bias)
    admit, forget, new, emit = gates.chunk(4, 1)
    cell = forget.sigmoid_() * cell + admit.sigmoid_() * new.tanh_()
    return emit.sigmoid_() * cell.tanh(), cell, gates


@_implements("_thnn_fused_lstm_cell_backward_impl")
def _lstm_cell_backward(
    of_hidden: Tensor | None, of_cell: Tensor | None, old: Tensor, cell: Tensor, gates: Tensor, has_bias: bool
) -> tuple[Tensor | None, ...]:
    if of_hidden is None and of_cell is None:
        return None, None, None
    of_hidden, of_cell = (torch.zeros_like(cell) if each is None else each for each in (of_hidden, of_cell))
    admit, forget, new, emit = gates.chunk(4, 1)
    squashed = cell.tanh()
    of_cell = of_cell + aten.tanh_backward(of_hidden * emit, squashed)
    of_gates = torch.cat(
        [
            aten.sigmoid_backward(of_cell * new, admit),
            aten.sigmoid_backward(of_cell * old, forget),
            aten.tanh_backward(of_cell * admit, new),
            aten.sigmoid_backward(of_hidden * squashed, emit),
        ],
        1,
    )
    return of_gates, of_cell * forget, of_gates.sum(0) if has_bias else None


@_implements("_thnn_fused_gru_cell")
def _gru_cell(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    inputs, hiddens = _add_bias(from_input, bias).chunk(3, 1), _add_bias(from_hidden, hidden_bias).chunk(3, 1)
    reset, update = (inputs[0] + hiddens[0]).sigmoid_(), (inputs[1] + hiddens[1]).sigmoid_()
    new = (inputs[2] + reset * hiddens[2]).tanh_()
    return new + update * (hidden - new), torch.cat([reset, update, new, hidden, hiddens[2]], 1)


@_implements("_thnn_fused_gru_cell_backward")
def _gru_cell_backward(gradient: Tensor, kept: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    reset, update, new, hidden, candidate = kept.chunk(5, 1)
    of_new = aten.tanh_backward(gradient * (1 - update), new)
    shared = aten.sigmoid_backward(of_new * candidate, reset), aten.sigmoid_backward(gradient * (hidden - new), update)
    of_inputs, of_hiddens = torch.cat([*shared, of_new], 1), torch.cat([*shared, of_new * reset], 1)
    of_biases = (of_inputs.sum(0), of_hiddens.sum(0)) if has_bias else (None, None)
    return of_inputs, of_hiddens, gradient * update, *of_biases
