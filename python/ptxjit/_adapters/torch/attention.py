"""The fused attention operators that only CUDA has, with the shapes of their results. All tensors here are f32 or f64."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .host import Prepare
from .operands import Compute
from .philox import Place
from .random import make_cpu_generator, reserving

aten = torch.ops.aten

_UNUSED = Place(0, 0)


class _Attention(NamedTuple):
    """Its tensors are indexed by batch, head, position and feature."""

    query: Tensor
    key: Tensor
    value: Tensor
    scale: float | None
    dropout: float
    place: Place
    bias: Tensor | None = None
    # Query `i` sees the keys from `i + shift - left` to `i + shift + right`. None is no limit.
    shift: int = 0
    left: int | None = None
    right: int | None = None

    def _get_scale(self) -> float:
        return self.query.size(-1) ** -0.5 if self.scale is None else self.scale

    def _get_keys_and_values(self) -> tuple[Tensor, Tensor]:
        group = self.query.size(1) // self.key.size(1)
        if group == 1:
            return self.key, self.value
        return self.key.repeat_interleave(group, 1), self.value.repeat_interleave(group, 1)

    def _suits_the_cpus_kernel(self) -> bool:
        is_plain = self.left is None and (self.right is None or self.right == self.shift == 0)
        operands = self.query, self.key, self.value
        is_regular = all(
            each.numel() and each.stride(-1) == 1 and each.size(-1) == self.key.size(-1) for each in operands
        )
        return is_plain and is_regular and not self.dropout and self.bias is None

    def _get_scores(self, key: Tensor) -> Tensor:
        scores = (self.query @ key.mT).mul_(self._get_scale())
        if self.bias is not None:
            scores += self.bias
        seen = scores.new_ones(scores.shape[-2:], dtype=torch.bool)
        if self.left is not None:
            seen.triu_(self.shift - self.left)
        if self.right is not None:
            seen.tril_(self.shift + self.right)
        return scores.masked_fill_(~seen, -math.inf)

    def _drop(self, weights: Tensor) -> Tensor:
        if not self.dropout:
            return weights
        keepers = weights.new_empty(weights.shape).bernoulli_(
            1 - self.dropout, generator=make_cpu_generator(self.place)
        )
        return keepers.mul_(weights).mul_(1 / (1 - self.dropout) if self.dropout < 1 else 0)

    def forward(self) -> tuple[Tensor, Tensor]:
        """The output, and the logarithm of each softmax's divisor."""
        key, value = self._get_keys_and_values()
        if self._suits_the_cpus_kernel():
            return aten._scaled_dot_product_flash_attention_for_cpu.default(
                self.query, key, value, 0.0, self.right == 0, scale=self.scale
            )
        scores = self._get_scores(key)
        logs = scores.logsumexp(-1)
        # A query that sees no key gives zeros.
        logs.masked_fill_(logs == -math.inf, math.inf)
        return self._drop(scores.sub_(logs[..., None]).exp_()) @ value, logs

    def backward(self, gradient: Tensor, output: Tensor, logs: Tensor, of_logs: Tensor | None = None) -> list[Any]:
        """The gradients of the query, the key, the value and, if there is a bias, the scores."""
        key, value = self._get_keys_and_values()
        of_scores = None
        if self._suits_the_cpus_kernel() and of_logs is None:
            of_query, of_key, of_value = aten._scaled_dot_product_flash_attention_for_cpu_backward.default(
                gradient, self.query, key, value, output, logs, 0.0, self.right == 0, scale=self.scale
            )
        else:
            weights = self._get_scores(key).sub_(logs[..., None]).exp_()
            of_value = self._drop(weights).mT @ gradient
            mean = (gradient * output).sum(-1) - (0 if of_logs is None else of_logs)
            of_scores = weights.mul_(self._drop(gradient @ value.mT).sub_(mean[..., None]))
            of_query, of_key = (
                (of_scores @ key).mul_(self._get_scale()),
                (of_scores.mT @ self.query).mul_(self._get_scale()),
            )
        if key is not self.key:
            of_key, of_value = (each.unflatten(1, (self.key.size(1), -1)).sum(2) for each in (of_key, of_value))
        return [of_query, of_key, of_value, of_scores]


def _divide(
    operands: Sequence[Tensor], query_starts: Tensor | None, key_starts: Tensor | None, counts: Tensor | None = None
) -> list[list[Tensor]]:
    """The operands of each group of equally long sequences, from tensors indexed by batch, position, head and feature.

    Sequences of different lengths are packed into one batch. The first two operands are the keys and the values.
    """
    operands = [each.transpose(1, 2) for each in operands]
    if query_starts is None or key_starts is None:
        return [operands]
    starts = key_starts.tolist()
    ends = starts[1:] if counts is None else (key_starts[:-1] + counts).tolist()
    return [
        [each[:, :, start:end] for each in operands[:2]] + [each[:, :, slice(*queries)] for each in operands[2:]]
        for start, end, queries in zip(starts, ends, itertools.pairwise(query_starts.tolist()))
    ]


def _join(parts: Sequence[Tensor], starts: Tensor | None, like: Tensor) -> Tensor:
    """Undoes `_divide` for one tensor, which has the positions of `like`."""
    if starts is None:
        return parts[0].transpose(1, 2)
    joined = torch.cat(list(parts), 2).transpose(1, 2)
    return functional.pad(joined, (0, 0, 0, 0, int(starts[0]), like.size(1) - int(starts[-1])))


def _join_gradients(
    parts: list[list[Any]], query_starts: Tensor | None, key_starts: Tensor | None, query: Tensor, key: Tensor
) -> list[Tensor]:
    return list(map(_join, zip(*parts), (query_starts, key_starts, key_starts), (query, key, key)))


def _set_apart(place: Place, part: int) -> Place:
    return Place(place.seed + (part << 64), place.offset)


def _lay_out_as(tensor: Tensor, like: Tensor) -> Tensor:
    """With the order of axes that `like` has."""
    order = sorted(range(like.dim()), key=like.stride, reverse=True)
    return tensor.permute(order).contiguous().permute([order.index(axis) for axis in range(like.dim())])


def _refuse_given(operator: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise NotImplementedError(f"ptx-jit does not implement {operator} with {name}")


def _save(place: Place, like: Tensor) -> Tensor:
    return like.new_tensor(place, dtype=torch.uint64)


def _save_apart(place: Place, like: Tensor) -> tuple[Tensor, ...]:
    return _save(place, like).view(torch.int64).unbind()


def _load(*numbers: Tensor) -> Place:
    return Place(*(number % 2**64 for each in numbers for number in each.flatten().tolist()))


def _limit_flash(attention: _Attention, causal: bool, left: int | None, right: int | None) -> _Attention:
    left, right = (None if each is None or each < 0 else each for each in (left, right))
    shift = attention.key.size(2) - attention.query.size(2)
    return attention._replace(shift=shift, left=left, right=0 if causal else right)


def _flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    query_starts: Tensor | None,
    key_starts: Tensor | None,
    _max_queries: int,
    _max_keys: int,
    dropout: float,
    causal: bool,
    return_debug_mask: bool,
    *,
    place: Place,
    scale: float | None = None,
    window_size_left: int | None = None,
    window_size_right: int | None = None,
    seqused_k: Tensor | None = None,
    num_splits: int | None = None,
    **others: object,
) -> tuple[Tensor, ...]:
    _refuse_given("_flash_attention_forward", return_debug_mask=return_debug_mask, **others)
    operands = [each if query_starts is None else each[None] for each in (key, value, query)]
    results = []
    for part, (keys, values, queries) in enumerate(_divide(operands, query_starts, key_starts, seqused_k)):
        attention = _Attention(queries, keys, values, scale, dropout, _set_apart(place, part))
        output, logs = _limit_flash(attention, causal, window_size_left, window_size_right).forward()
        results.append((output, logs[..., None]))
    output, logs = (_join(each, query_starts, operands[2]) for each in zip(*results))
    if query_starts is not None:
        output, logs = output[0], logs[0]
    state, unused = _save(place, query), query.new_zeros((), dtype=torch.uint64)
    return _lay_out_as(output, query), logs[..., 0].mT.contiguous(), state, unused, query.new_empty(0)


def _flash_backward(
    gradient: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    output: Tensor,
    logs: Tensor,
    query_starts: Tensor | None,
    key_starts: Tensor | None,
    _max_queries: int,
    _max_keys: int,
    dropout: float,
    causal: bool,
    state: Tensor,
    _unused: Tensor,
    *,
    scale: float | None = None,
    window_size_left: int | None = None,
    window_size_right: int | None = None,
    grad_logsumexp: Tensor | None = None,
) -> tuple[Tensor, ...]:
    given = [key, value, query, gradient, output]
    given += [each.mT[..., None] for each in (logs, grad_logsumexp) if each is not None]
    if query.dim() == 3:
        given = [each[None] for each in given]
    else:
        query_starts = key_starts = None
    place = _load(state) if dropout else _UNUSED
    results = []
    for part, (keys, values, queries, gradient, output, *rows) in enumerate(_divide(given, query_starts, key_starts)):
        attention = _Attention(queries, keys, values, scale, dropout, _set_apart(place, part))
        attention = _limit_flash(attention, causal, window_size_left, window_size_right)
        results.append(attention.backward(gradient, output, *(each[..., 0] for each in rows)))
    gradients = _join_gradients(results, query_starts, key_starts, given[2], given[0])
    return tuple(_lay_out_as(each.view_as(like), like) for each, like in zip(gradients, (query, key, value)))


def _limit_efficient(attention: _Attention, bias: Tensor | None, mask_type: int, window: int | None) -> _Attention:
    """A mask of type 1 starts at the top left, and one of type 2 ends at the bottom right."""
    shift = attention.key.size(2) - attention.query.size(2) if mask_type == 2 else 0
    return attention._replace(
        bias=bias, shift=shift, left=window - 1 if window else None, right=0 if mask_type else None
    )


def _efficient(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    query_starts: Tensor | None,
    key_starts: Tensor | None,
    max_queries: int | None,
    max_keys: int | None,
    dropout: float,
    mask_type: int,
    keep_logs: bool = False,
    *,
    place: Place,
    scale: float | None = None,
    seqlen_k: Tensor | None = None,
    window_size: int | None = None,
) -> tuple[Any, ...]:
    if query_starts is None or max_queries is None:
        max_queries = query.size(1)
    width = -(-max_queries // 32) * 32 if keep_logs else 0
    outputs, rows = [], []
    for part, (keys, values, queries) in enumerate(_divide((key, value, query), query_starts, key_starts, seqlen_k)):
        attention = _Attention(queries, keys, values, scale, dropout, _set_apart(place, part))
        output, logs = _limit_efficient(attention, bias, mask_type, window_size).forward()
        outputs.append(output)
        rows.append(functional.pad(logs, (0, width - logs.size(-1)), value=math.inf))
    output, logs = _join(outputs, query_starts, query).contiguous(), torch.cat(rows).contiguous()
    return output, logs, *_save_apart(place, query), max_queries, max_keys or key.size(1)


def _efficient_backward(
    gradient: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    output: Tensor,
    query_starts: Tensor | None,
    key_starts: Tensor | None,
    _max_queries: int,
    _max_keys: int,
    logs: Tensor,
    dropout: float,
    seed: Tensor,
    offset: Tensor,
    mask_type: int,
    bias_needs_gradient: bool,
    *,
    scale: float | None = None,
    window_size: int | None = None,
    num_splits_key: int | None = None,
    shared_storage_dqdkdv: bool = False,
) -> tuple[Tensor | None, ...]:
    _refuse_given("_efficient_attention_backward", shared_storage_dqdkdv=shared_storage_dqdkdv)
    place = _load(seed, offset) if dropout else _UNUSED
    parts = _divide((key, value, query, gradient, output), query_starts, key_starts)
    results = []
    for part, ((keys, values, queries, gradient, output), row) in enumerate(zip(parts, logs.chunk(len(parts)))):
        attention = _Attention(queries, keys, values, scale, dropout, _set_apart(place, part))
        attention = _limit_efficient(attention, bias, mask_type, window_size)
        results.append(attention.backward(gradient, output, row[..., : queries.size(2)]))
    gradients = (each.contiguous() for each in _join_gradients(results, query_starts, key_starts, query, key))
    return *gradients, results[0][3] if bias is not None and bias_needs_gradient else None


def _cudnn(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    keep_logs: bool,
    dropout: float = 0,
    causal: bool = False,
    return_debug_mask: bool = False,
    *,
    place: Place,
    scale: float | None = None,
) -> tuple[Any, ...]:
    _refuse_given("_scaled_dot_product_cudnn_attention", return_debug_mask=return_debug_mask)
    output, logs = _Attention(query, key, value, scale, dropout, place, bias, right=0 if causal else None).forward()
    seed, offset = _save_apart(place, query)
    output = _lay_out_as(output, query)
    return output, logs[..., None].contiguous(), None, None, query.size(2), key.size(2), seed, offset, None


def _cudnn_backward(
    gradient: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    output: Tensor,
    logs: Tensor,
    seed: Tensor,
    offset: Tensor,
    bias: Tensor | None,
    *rest: Any,
    scale: float | None = None,
) -> tuple[Tensor, ...]:
    *_, dropout, causal = rest
    attention = _Attention(query, key, value, scale, dropout, _load(seed, offset), bias, right=0 if causal else None)
    gradients = attention.backward(gradient, output, logs.view(query.shape[:-1]))
    return tuple(_lay_out_as(each, operand) for operand, each in zip((query, key, value), gradients))


def _dropping(position: int) -> Prepare:
    """Moves the generator only if the argument at that position asks for dropout."""
    return reserving(lambda *args: 4 if len(args) > position and args[position] else 0)


OPERATORS: dict[str, tuple[Compute, Prepare | None]] = {
    "_efficient_attention_backward": (_efficient_backward, None),
    "_efficient_attention_forward": (_efficient, _dropping(8)),
    "_flash_attention_backward": (_flash_backward, None),
    "_flash_attention_forward": (_flash, _dropping(7)),
    "_scaled_dot_product_cudnn_attention": (_cudnn, _dropping(5)),
    "_scaled_dot_product_cudnn_attention_backward": (_cudnn_backward, None),
}
