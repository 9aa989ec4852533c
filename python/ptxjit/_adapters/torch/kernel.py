"""The CUDA kernel of an operator: it waits for the stream, and computes on the CPU in the tensors' own memory."""

from typing import Any

import torch
from torch import Tensor
from torch._C import DisableTorchFunction, _cuda_isCurrentStreamCapturing, _DisableAutocast

from . import streams
from .capture import capture
from .host import HostOperator
from .operands import Arguments, Keywords, pick, put
from .views import CPU, forget_views, is_dense, to_device, view_any


def run(operator: HostOperator, args: Arguments, kwargs: Keywords) -> Any:
    operands = operator.operands
    with DisableTorchFunction(), _DisableAutocast():
        devices: set[int] = set()
        lent: Any = operator.lend(args, devices)
        named = dict(zip(kwargs, operator.lend(kwargs.values(), devices))) if kwargs else {}
        if len(devices) > 1:
            if operands.name.startswith("_foreach_"):
                # Their lists may span devices, and `compute` goes through them with other operators.
                return operator.compute(*args, **kwargs)
            operands.check_devices(args, kwargs)
        elif not devices:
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
            _take_back(operator, pick(key, args, kwargs), pick(key, lent, named))
        return operands.merge_results(results, args, kwargs, lambda result: to_device(result, device))


def _compute_in_copies(operator: HostOperator, args: Arguments, kwargs: Keywords, lent: Any, named: Keywords) -> Any:
    """An `out` of the wrong size has to grow, which its view cannot."""
    written = {key: tensor for key in operator.reshaped if isinstance(tensor := pick(key, args, kwargs), Tensor)}
    for key, tensor in written.items():
        put(key, lent, named, view_any(tensor).clone())
    results = operator.compute_in_any_type(lent, named)
    for key, tensor in written.items():
        _replace(tensor, pick(key, lent, named))
    return results


def _take_back(operator: HostOperator, tensor: Any, lent: Any) -> None:
    """Follows a kernel that has changed more of an argument than its elements."""
    if type(tensor) is list:
        for each, each_lent in zip(tensor, lent):
            _take_back(operator, each, each_lent)
    elif tensor is not lent and (
        (operator.view is view_any and not is_dense(tensor))
        or tensor.shape != lent.shape
        or tensor.stride() != lent.stride()
        or tensor.data_ptr() != lent.data_ptr()
        or tensor.is_conj() != lent.is_conj()
    ):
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
