"""Device memory is host memory, so a CUDA tensor can be lent to a CPU kernel as it is."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ... import _native
from . import checks

CPU = torch.device("cpu")

# The tensors that each compressed layout consists of, besides its values.
_ROWS, _COLUMNS = (Tensor.crow_indices, Tensor.col_indices), (Tensor.ccol_indices, Tensor.row_indices)
_INDICES = {torch.sparse_csr: _ROWS, torch.sparse_bsr: _ROWS, torch.sparse_csc: _COLUMNS, torch.sparse_bsc: _COLUMNS}

_PROPERTIES = Tensor.size, Tensor.stride, Tensor.data_ptr, Tensor.is_conj
_MOST_VIEWS = 4096

# PyTorch has it from 2.10.
_exchange = None if checks.tracks_writes() else getattr(Tensor, "__dlpack_c_exchange_api__", None)
# A view owns nothing, so it serves any later tensor of the same description. The allocator makes those the rule.
_lone_views: dict[bytes, Tensor] = {}


def _measure(tensor: Tensor) -> int:
    """The bytes from a tensor's first element to the end of its last."""
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    return (last + 1) * tensor.element_size()


# Views of one storage share one here too, which is how kernels tell that operands overlap.
@functools.lru_cache(_MOST_VIEWS)
def _get_storage(address: int, size: int) -> torch.UntypedStorage:
    return torch._C._construct_storage_from_data_pointer(address, CPU, size)


def _make_view(tensor: Tensor, address: int, size: int, offset: int) -> Tensor:
    view = torch.empty(0, dtype=tensor.dtype, device=CPU)
    return view.set_(_get_storage(address, size), offset, tensor.shape, tensor.stride())


def _make_lone_view(tensor: Tensor) -> Tensor:
    if len(_lone_views) >= _MOST_VIEWS:
        forget_views()
    return _make_view(tensor, tensor.data_ptr(), _measure(tensor), 0)


def forget_views() -> None:
    """For when a kernel may have changed more of a view than its elements."""
    _lone_views.clear()


def lend_quickly(
    args: Sequence[Any], kwargs: dict[str, Any], may_overlap: bool
) -> tuple[list[Any], dict[str, Any], int] | None:
    """The arguments with views for their dense tensors, and the device, unless some tensor is unusual."""
    if _exchange is None:
        return None
    return _native.lend_tensors(_exchange, Tensor, _lone_views, _make_lone_view, may_overlap, args, kwargs)


def is_still_view(tensor: Tensor, view: Tensor) -> bool:
    """Whether a kernel has changed only the elements of a view."""
    if _exchange is not None and _native.is_still_view(_exchange, tensor, view):
        return True
    return is_dense(tensor) and all(get(tensor) == get(view) for get in _PROPERTIES)


def _rebuild(tensor: Tensor, convert: Callable[[Tensor], Tensor]) -> Tensor:
    """A sparse or nested tensor like this one, of its converted parts."""
    if tensor.is_nested:
        structure = tensor._nested_tensor_size(), tensor._nested_tensor_strides()
        offsets = tensor._nested_tensor_storage_offsets()
        return torch._nested_view_from_buffer(convert(tensor.values()), *structure, offsets)
    if tensor.is_sparse:
        indices, values = convert(tensor._indices()), convert(tensor._values())
        return torch.sparse_coo_tensor(
            indices, values, tensor.shape, device=values.device, check_invariants=False
        )._coalesced_(tensor.is_coalesced())
    *indices, values = (convert(get(tensor)) for get in (*_INDICES[tensor.layout], Tensor.values))
    return torch.sparse_compressed_tensor(
        *indices, values, tensor.shape, layout=tensor.layout, device=values.device, check_invariants=False
    )


def is_dense(tensor: Tensor) -> bool:
    return tensor.layout is torch.strided and not tensor.is_nested


def view_any(tensor: Tensor) -> Tensor:
    """A CPU tensor with the memory of a CUDA tensor, which it does not keep alive."""
    if not is_dense(tensor):
        return _rebuild(tensor, view_any)
    if not tensor.numel():
        # With no memory to share, it can be one that a kernel may resize.
        return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=CPU)
    if tensor._is_zerotensor():
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=CPU)
    if checks.tracks_writes():
        checks.note_written(tensor, _measure(tensor))
    storage = tensor.untyped_storage()
    view = _make_view(tensor, storage.data_ptr(), storage.nbytes(), tensor.storage_offset())
    torch._C._set_conj(view, tensor.is_conj())
    torch._C._set_neg(view, tensor.is_neg())
    return view


def to_device(tensor: Tensor, device: int) -> Tensor:
    """Moves what a CPU kernel has allocated into PyTorch's device memory. The current stream must be idle."""
    if not is_dense(tensor):
        return _rebuild(tensor, lambda part: to_device(part, device))
    if tensor.is_quantized:
        raise NotImplementedError("ptx-jit has no quantized CUDA tensors")
    result = torch.empty_like(tensor, device=device)
    loan = lend_quickly((result,), {}, True)
    (loan[0][0] if loan else view_any(result)).copy_(tensor)
    return result
