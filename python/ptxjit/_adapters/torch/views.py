"""Device memory is host memory, so a CUDA tensor can be lent to a CPU kernel as it is."""

import functools
from collections.abc import Callable

import torch
from torch import Tensor

from . import checks

CPU = torch.device("cpu")

# The tensors that each compressed layout consists of, besides its values.
_ROWS, _COLUMNS = (Tensor.crow_indices, Tensor.col_indices), (Tensor.ccol_indices, Tensor.row_indices)
_INDICES = {torch.sparse_csr: _ROWS, torch.sparse_bsr: _ROWS, torch.sparse_csc: _COLUMNS, torch.sparse_bsc: _COLUMNS}


def _measure(shape: torch.Size, strides: tuple[int, ...], dtype: torch.dtype) -> int:
    """The bytes from a tensor's first element to the end of its last."""
    last = sum((size - 1) * stride for size, stride in zip(shape, strides))
    return 0 if 0 in shape else (last + 1) * dtype.itemsize


# Views of one storage share one here too, which is how kernels tell that operands overlap.
@functools.lru_cache(maxsize=4096)
def _get_storage(address: int, size: int) -> torch.UntypedStorage:
    return torch._C._construct_storage_from_data_pointer(address, CPU, size)


# A view owns nothing, so it serves any later tensor of this description. The allocator makes those the rule.
@functools.lru_cache(maxsize=4096)
def _get_view(
    address: int, size: int, offset: int, shape: torch.Size, strides: tuple[int, ...], dtype: torch.dtype
) -> Tensor:
    return torch.empty(0, dtype=dtype, device=CPU).set_(_get_storage(address, size), offset, shape, strides)


@functools.lru_cache(maxsize=4096)
def _get_lone_view(address: int, shape: torch.Size, strides: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    return _get_view.__wrapped__(address, _measure(shape, strides, dtype), 0, shape, strides, dtype)


def forget_views() -> None:
    """For when a kernel may have changed the shape of a view from `view_in_storage`."""
    _get_view.cache_clear()


def view_in_storage(tensor: Tensor) -> Tensor:
    """A CPU tensor with the memory of a strided CUDA tensor, which it does not keep alive."""
    shape = tensor.shape
    if 0 in shape:
        # With no memory to share, it can be one that a kernel may resize.
        return torch.empty_strided(shape, tensor.stride(), dtype=tensor.dtype, device=CPU)
    storage = tensor.untyped_storage()
    return _get_view(
        storage.data_ptr(), storage.nbytes(), tensor.storage_offset(), shape, tensor.stride(), tensor.dtype
    )


def view_alone(tensor: Tensor) -> Tensor:
    """The same in half the time, for a kernel that neither reshapes it nor asks what it overlaps."""
    return _get_lone_view(tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype)


def _note_and_view(view: Callable[[Tensor], Tensor], tensor: Tensor) -> Tensor:
    if size := _measure(tensor.shape, tensor.stride(), tensor.dtype):
        checks.note_written(tensor, size)
    return view(tensor)


if checks.tracks_writes():
    view_in_storage = functools.partial(_note_and_view, view_in_storage)
    view_alone = functools.partial(_note_and_view, view_alone)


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
    """As `view_in_storage`, for any layout, and for a tensor whose conjugation or negation is still to be done."""
    if not is_dense(tensor):
        return _rebuild(tensor, view_any)
    if tensor._is_zerotensor():
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=CPU)
    view = view_in_storage(tensor)
    if tensor.is_conj() or tensor.is_neg():
        view = view.detach()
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
    view_alone(result).copy_(tensor)
    return result
