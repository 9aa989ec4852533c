"""The CUDA kernel of an operator: it waits for the stream, and computes on the CPU in the tensors' own memory."""

from typing import Any

import torch
from torch import Tensor
from torch._C import DisableTorchFunction, _cuda_isCurrentStreamCapturing, _DisableAutocast, _is_any_autocast_enabled

from . import graphs, streams
from .capture import capture
from .host import HostOperator
from .operands import Arguments, Compute, Keywords, get_tensors, map_tensors, pick, put
from .views import CPU, forget_views, is_dense, is_still_view, lend_quickly, to_device, view_any

# Up to this many elements, copying a result takes less time than a second pass through the dispatcher.
_FEW_ELEMENTS = 16384


def run_or_allocate(operator: HostOperator, through_out: Compute, args: Arguments, kwargs: Keywords) -> Any:
    """For an operator that `through_out` can give its results on the device, before it calls the `out` form."""
    first = args[0]
    # Only the `out` form is sure to be told the type of a result that has 16 bits.
    if isinstance(first, Tensor) and not kwargs and type(args[-1]) is not torch.dtype and not graphs.is_capturing():
        with DisableTorchFunction():
            if first.dtype is torch.float32 and first.numel() <= _FEW_ELEMENTS:
                return run(operator, args, kwargs)
    return through_out(*args, **kwargs)


def run(operator: HostOperator, args: Arguments, kwargs: Keywords) -> Any:
    if _is_any_autocast_enabled():
        with _DisableAutocast():
            return run(operator, args, kwargs)
    operands = operator.operands
    with DisableTorchFunction():
        is_unusual = operator.takes_any_layout or (
            operator.takes_negated and any(map(Tensor.is_neg, get_tensors(args)))
        )
        if not is_unusual and (loan := lend_quickly(args, kwargs, not operator.reshaped)):
            lent: Any
            lent, named, device = loan
            devices = {device}
        else:
            devices = {tensor.get_device() for value in (*args, *kwargs.values()) for tensor in get_tensors(value)}
            if len(devices) > 1:
                if operands.name.startswith("_foreach_"):
                    # Their lists may span devices, and `compute` goes through them with other operators.
                    return operator.compute(*args, **kwargs)
                operands.check_devices(args, kwargs)
            lent, named = map_tensors(_lend, (list(args), kwargs))
            if not devices:
                # It makes a tensor out of nothing.
                devices.add(torch.cuda._get_device_index(kwargs["device"], optional=True))
                named["device"] = CPU
            device = max(devices)
        if _cuda_isCurrentStreamCapturing():
            return capture(operator, device, args, kwargs, lent, named)

        streams.wait(devices)
        if operator.prepare:
            lent, named = operator.prepare(device, lent, named)
        try:
            results = operator.compute_in_any_type(lent, named)
        except BaseException as error:
            if operator.reshaped:
                forget_views()
            if "not resizable" not in str(error):
                raise
            results = _compute_in_copies(operator, args, kwargs, lent, named)
        for key in operator.reshaped:
            _take_back(pick(key, args, kwargs), pick(key, lent, named))
        return operands.merge_results(results, args, kwargs, lambda result: to_device(result, device))


def _lend(tensor: Tensor) -> Tensor:
    return view_any(tensor) if tensor.is_cuda else tensor


def _compute_in_copies(operator: HostOperator, args: Arguments, kwargs: Keywords, lent: Any, named: Keywords) -> Any:
    """An `out` of the wrong size has to grow, which its view cannot."""
    written = {key: tensor for key in operator.reshaped if isinstance(tensor := pick(key, args, kwargs), Tensor)}
    for key, tensor in written.items():
        put(key, lent, named, view_any(tensor).clone())
    results = operator.compute_in_any_type(lent, named)
    for key, tensor in written.items():
        _replace(tensor, pick(key, lent, named))
    return results


def _take_back(tensor: Any, lent: Any) -> None:
    """Follows a kernel that has changed more of an argument than its elements."""
    if type(tensor) is list:
        for each, each_lent in zip(tensor, lent):
            _take_back(each, each_lent)
    elif tensor is not lent and not is_still_view(tensor, lent):
        if tensor.numel():
            forget_views()
        _replace(tensor, lent)


def _replace(tensor: Tensor, result: Tensor) -> None:
    """Gives a CUDA tensor the shape and the contents of a result."""
    if not is_dense(tensor):
        result = to_device(result, tensor.get_device())
        if not (tensor.is_sparse or tensor.is_nested):
            tensor.resize_as_sparse_(result)
        tensor.copy_(result)
        return
    if result.data_ptr() == tensor.data_ptr():
        result = result.clone()
    if tensor.shape != result.shape:
        tensor.resize_(result.shape)
        if tensor.is_contiguous():
            tensor.as_strided_(result.shape, torch.empty_like(result, device="meta").stride())
    view_any(tensor).copy_(result)
