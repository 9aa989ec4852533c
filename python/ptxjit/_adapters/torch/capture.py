"""Turns a call of an operator into a node of the graph that is being captured."""

import functools
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from . import graphs
from .host import HostOperator
from .operands import Arguments, Keywords, Operands, get_tensors, map_tensors, pick, put
from .views import forget_views, is_dense, view_any

# Their operands' values decide the shapes of their results, or go to the host. A GPU cannot capture them either.
_NEED_VALUES = ("_unique", "bincount", "equal", "masked_select", "nonzero", "repeat_interleave", "unique")


def _refuse(operands: Operands, reason: str) -> NotImplementedError:
    return NotImplementedError(f"ptx-jit cannot capture {operands.name} in a CUDA graph: {reason}")


def _check(operands: Operands, args: Arguments, kwargs: Keywords) -> None:
    if not graphs.is_capturing():
        raise _refuse(operands, "the capture was not begun by torch.cuda.CUDAGraph")
    if not all(map(is_dense, get_tensors(tree_leaves((args, kwargs))))):
        raise _refuse(operands, "it has a sparse or nested operand")
    if operands.name.startswith(_NEED_VALUES) and operands.name != "nonzero_static":
        raise _refuse(operands, "the host needs the values of its operands")


def _rehearse(operator: HostOperator, args: Arguments, kwargs: Keywords, integer: int) -> tuple[Any, Any, Any]:
    """Runs the operator on made-up values, since the real ones do not exist yet, to learn the shapes that it gives."""
    args, kwargs = map_tensors(lambda each: torch.full_like(each, each.is_floating_point() or integer), (args, kwargs))
    if operator.prepare:
        args, kwargs = operator.prepare(None, args, kwargs)
    return operator.compute_in_any_type(args, kwargs), args, kwargs


def _list_new(operands: Operands, results: Any) -> list[Tensor]:
    return get_tensors(tree_leaves(operands.merge_results(results, (), {}, lambda result: result)))


def _replay(operator: HostOperator, args: Arguments, kwargs: Keywords, places: list[Tensor]) -> None:
    operands = operator.operands
    watched = places + get_tensors([pick(key, args, kwargs) for key in operands.written])
    shapes = [each.shape for each in watched]
    # This may be any thread, in any state.
    with (
        torch._C.DisableTorchFunction(),
        torch._C._DisableTorchDispatch(),
        torch._C._DisableAutocast(),
        torch.inference_mode(),
    ):
        results = _list_new(operands, operator.compute_in_any_type(args, kwargs))
        if shapes != [each.shape for each in results + watched[len(places) :]]:
            forget_views()
            raise _refuse(operands, "the shape of its result is not the one that was captured")
        for place, result in zip(places, results):
            place.copy_(result)


def capture(
    operator: HostOperator, device: int, args: Arguments, kwargs: Keywords, lent: list[Any], named: Keywords
) -> Any:
    """Gives what the operator returns, whose memory each replay fills."""
    operands = operator.operands
    _check(operands, args, kwargs)
    if operands.name != "copy_":
        # A GPU's kernel would take these by value.
        lent = [each.clone() if each is arg and isinstance(each, Tensor) else each for arg, each in zip(args, lent)]

    unsized = [key for key in operands.written if 0 in getattr(pick(key, args, kwargs), "shape", ())]
    results = [None] * len(operands.returned)
    if unsized or None in operands.returned:
        try:
            results, *trial = _rehearse(operator, lent, named, 0)
        except RuntimeError:
            # Zero is a valid index, but no divisor.
            results, *trial = _rehearse(operator, lent, named, 1)
        for key in unsized:
            tensor = pick(key, args, kwargs).resize_(pick(key, *trial).shape)
            put(key, lent, named, view_any(tensor))

    places: list[Tensor] = []

    def allocate(result: Tensor) -> Tensor:
        tensor = torch.empty_like(result, device=device)
        places.append(view_any(tensor))
        return tensor

    def begin() -> graphs.Task:
        call = operator.prepare(device, lent, named) if operator.prepare else (lent, named)
        return functools.partial(_replay, operator, *call, places)

    returned = operands.merge_results(results, args, kwargs, allocate)
    graphs.add_node(begin)
    return returned
