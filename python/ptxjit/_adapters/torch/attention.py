"""The fused attention operators that only CUDA has, with the shapes of their results. All tensors here are f32 or f64."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .host import Prepare
from .operands import Compute
from .philox import Place
from .random import make_cpu_generator, reserving

aten = torch.ops.aten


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


class _Part(NamedTuple):
    """Sequences of one length, within tensors that are indexed by batch, position, head and feature."""

    batches: slice
    queries: slice
    keys: slice
    # Sets the parts' dropouts apart.
    number: int = 0

    def of_queries(self, tensor: Tensor) -> Tensor:
        return tensor[:, self.queries].transpose(1, 2)

    def of_keys(self, tensor: Tensor) -> Tensor:
        return tensor[:, self.keys].transpose(1, 2)

    def attend(self, operands: tuple[Tensor, ...], scale: float | None, dropout: float, place: Place) -> _Attention:
        query, key, value = operands
        place = place._replace(seed=place.seed + (self.number << 64))
        return _Attention(self.of_queries(query), self.of_keys(key), self.of_keys(value), scale, dropout, place)

    def store_gradients(self, places: list[Tensor], gradients: list[Any]) -> None:
        for select, place, gradient in zip((self.of_queries, self.of_keys, self.of_keys), places, gradients):
            select(place).copy_(gradient)


def _divide(
    query_starts: Tensor | None, key_starts: Tensor | None, key_counts: Tensor | None = None
) -> Iterator[_Part]:
    """Sequences of different lengths are packed into one batch."""
    if query_starts is None or key_starts is None:
        yield _Part(slice(None), slice(None), slice(None))
        return
    bounds = zip(itertools.pairwise(query_starts.tolist()), itertools.pairwise(key_starts.tolist()))
    for number, (queries, (start, end)) in enumerate(bounds):
        keys = slice(start, end if key_counts is None else start + int(key_counts[number]))
        yield _Part(slice(number, number + 1), slice(*queries), keys, number)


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


def _allocate_output(query: Tensor, value: Tensor) -> Tensor:
    """With the order of axes that the query has."""
    order = sorted(range(query.dim()), key=query.stride, reverse=True)
    shape = (*query.shape[:-1], value.size(-1))
    return torch.empty_permuted(shape, order, dtype=query.dtype, device=query.device).zero_()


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
    output = _allocate_output(query, value)
    logs = query.new_zeros(*query.shape[:-3], query.size(-2), query.size(-3))
    batched = [each if query_starts is None else each[None] for each in (query, key, value, output, logs)]
    for part in _divide(query_starts, key_starts, seqused_k):
        attention = part.attend(tuple(batched[:3]), scale, dropout, place)
        results = _limit_flash(attention, causal, window_size_left, window_size_right).forward()
        part.of_queries(batched[3]).copy_(results[0])
        batched[4][..., part.queries] = results[1]
    return output, logs, _save(place, query), query.new_zeros((), dtype=torch.uint64), query.new_empty(0)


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
    gradients = [torch.zeros_like(each) for each in (query, key, value)]
    given = [gradient, query, key, value, output, logs, grad_logsumexp, *gradients]
    if query.dim() == 3:
        given = [None if each is None else each[None] for each in given]
    gradient, query, key, value, output, logs, of_logs, *places = given
    for part in _divide(query_starts, key_starts):
        attention = part.attend((query, key, value), scale, dropout, _load(state) if dropout else Place(0, 0))
        results = _limit_flash(attention, causal, window_size_left, window_size_right).backward(
            part.of_queries(gradient),
            part.of_queries(output),
            logs[..., part.queries],
            None if of_logs is None else of_logs[..., part.queries],
        )
        part.store_gradients(places, results)
    return tuple(gradients)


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
    batches, max_queries = (
        (query.size(0), query.size(1)) if query_starts is None else (len(query_starts) - 1, max_queries)
    )
    assert max_queries is not None
    output = query.new_zeros(*query.shape[:-1], value.size(-1))
    logs = query.new_zeros(batches, query.size(2), -(-max_queries // 32) * 32 if keep_logs else 0)
    for part in _divide(query_starts, key_starts, seqlen_k):
        attention = part.attend((query, key, value), scale, dropout, place)
        results = _limit_efficient(attention, bias, mask_type, window_size).forward()
        part.of_queries(output).copy_(results[0])
        if keep_logs:
            logs[part.batches, :, : results[1].size(-1)] = results[1]
    seed, offset = _save_apart(place, query)
    return output, logs, seed, offset, max_queries, max_keys or key.size(1)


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
    gradients = [each.new_zeros(each.shape) for each in (query, key, value)]
    for part in _divide(query_starts, key_starts):
        attention = part.attend((query, key, value), scale, dropout, _load(seed, offset) if dropout else Place(0, 0))
        results = _limit_efficient(attention, bias, mask_type, window_size).backward(
            part.of_queries(gradient), part.of_queries(output), logs[part.batches, :, : attention.query.size(2)]
        )
        part.store_gradients(gradients, results)
    return *gradients, results[3] if bias is not None and bias_needs_gradient else None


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
    output = _allocate_output(query, value).copy_(output)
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
    return tuple(torch.empty_like(operand).copy_(each) for operand, each in zip((query, key, value), gradients))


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
