"""From Python's values to the bytes of a kernel's parameters."""

import ctypes
import struct
from typing import Any, NamedTuple

from ._native import borrow_buffer, borrow_tensor

_POINTER_SIZE = 8
_FLOAT_FORMATS = {2: "<e", 4: "<f", 8: "<d"}


class Parameter(NamedTuple):
    """A kernel's parameter. `type` is as declared, such as ".u64" or ".b8[24]", and `size` is in bytes."""

    name: str
    type: str
    size: int


class Loan(NamedTuple):
    """An array's memory, which stays in place while `keeper` lives."""

    keeper: object
    address: int
    size: int
    contiguous: bool


class Pointer(NamedTuple):
    """An argument that is an address, with the memory that the checks hold it to."""

    address: int
    bounds: Loan


def point_into_storage(tensor: Any, address: int) -> Pointer | int:
    """For a PyTorch tensor, which may have gaps. As on a device, a kernel may use all of its storage."""
    # Triton's `reinterpret` wraps one.
    if not hasattr(tensor, "untyped_storage") and not hasattr(
        tensor := getattr(tensor, "base", None), "untyped_storage"
    ):
        return address
    storage = tensor.untyped_storage()
    return Pointer(address, Loan(storage, storage.data_ptr(), storage.nbytes(), True))


def _pack_float(param: Parameter, value: float) -> bytes:
    if param.type[1] not in "fb" or param.size not in _FLOAT_FORMATS:
        raise TypeError("it takes no float")
    return struct.pack(_FLOAT_FORMATS[param.size], value)


def _pack_integer(param: Parameter, value: int) -> bytes:
    if param.type[1] == "f":
        return _pack_float(param, float(value))
    # Compilers declare signed and unsigned parameters alike, so either range is taken.
    bits = 8 * param.size
    if not -(1 << bits - 1) <= value < 1 << bits:
        raise OverflowError(f"{value} does not fit")
    return value.to_bytes(param.size, "little", signed=value < 0)


def _export(value: Any) -> object:
    """The DLPack capsule of `value`, which may be one already."""
    # PyTorch exports no tensor that takes part in autograd.
    if getattr(value, "requires_grad", False):
        value = value.detach()
    if not hasattr(value, "__dlpack__"):
        return value
    try:
        return value.__dlpack__(max_version=(1, 0))
    except TypeError:
        return value.__dlpack__()


def _borrow(value: object) -> Loan:
    try:
        loan = Loan(*borrow_buffer(value))
    except (BufferError, TypeError, ValueError):
        loan = Loan(*borrow_tensor(_export(value)))
    if not loan.contiguous:
        raise ValueError("the array is not contiguous, and a kernel sees only its address")
    return loan


def pack(param: Parameter, value: Any, loans: list[Loan]) -> bytes:
    """The bytes that pass `value`. They are valid while what is added to `loans` lives."""
    if param.type.endswith("]"):
        loan = _borrow(value)
        if loan.size != param.size:
            raise TypeError(f"it takes {param.size} bytes by value, not {loan.size}")
        return ctypes.string_at(loan.address, loan.size)
    # NumPy's scalars lend their memory too, but are meant as numbers.
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item") and not hasattr(value, "__len__"):
        value = value.item()
    elif isinstance(value, ctypes._SimpleCData):
        value = value.value
    if isinstance(value, int):
        return _pack_integer(param, value)
    if isinstance(value, float):
        return _pack_float(param, value)
    if param.size != _POINTER_SIZE or param.type[1] == "f":
        raise TypeError(f"it takes a number, not {type(value).__name__}")
    if value is None:
        return _pack_integer(param, 0)
    if isinstance(value, Pointer):
        loans.append(value.bounds)
        return _pack_integer(param, value.address)
    loans.append(_borrow(value))
    return _pack_integer(param, loans[-1].address)
