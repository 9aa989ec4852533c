"""The calls of our Driver API that Triton's kernels need. Only `select_device`, `get_attribute` and `encode` start CUDA."""

import ctypes
import functools
import struct
from array import array
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_int, c_void_p
from enum import IntEnum

from ..._activation import get_library_dir
from ..._errors import raise_error


class DeviceAttribute(IntEnum):
    CLOCK_RATE = 13
    MEMORY_CLOCK_RATE = 36
    GLOBAL_MEMORY_BUS_WIDTH = 37


class FunctionAttribute(IntEnum):
    MAX_THREADS_PER_BLOCK = 0
    LOCAL_SIZE_BYTES = 3
    NUM_REGS = 4
    MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
    NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14


class LaunchAttribute(IntEnum):
    COOPERATIVE = 2
    CLUSTER_DIMENSION = 4
    PROGRAMMATIC_STREAM_SERIALIZATION = 6


class _PointerAttribute(IntEnum):
    MEMORY_TYPE = 2
    DEVICE_ORDINAL = 9


# Where memory is, if not on a device.
PINNED = -1
PAGEABLE = -2

_MEMORY_TYPE_HOST = 1
_TENSOR_MAP_BYTES = 128

# The layouts of CUlaunchConfig and CUlaunchAttribute.
_CONFIG = struct.Struct("7I2PI0P")
_ATTRIBUTE = struct.Struct("i4x3i52x")

_library = ctypes.CDLL(str(get_library_dir() / "libcuda.so.1"))
_library.cuLaunchKernelEx.argtypes = [c_void_p] * 4


def _check(status: int) -> None:
    if status:
        text = c_char_p()
        _library.cuGetErrorString(status, byref(text))
        raise_error(status, "Triton Error [CUDA]: " + (text.value or b"unknown error").decode())


def _get_number(function: str, *arguments: object) -> int:
    result = c_int()
    _check(getattr(_library, function)(byref(result), *arguments))
    return result.value


def _get_handle(function: str, *arguments: object) -> int:
    result = c_void_p()
    _check(getattr(_library, function)(byref(result), *arguments))
    return result.value or 0


def get_device() -> int | None:
    """The device of this thread's context, if it has one."""
    device = c_int()
    return None if _library.cuCtxGetDevice(byref(device)) else device.value


@functools.cache
def _retain_context(device: int) -> int:
    _check(_library.cuInit(0))
    return _get_handle("cuDevicePrimaryCtxRetain", device)


def select_device(device: int) -> None:
    if get_device() != device:
        _check(_library.cuCtxSetCurrent(c_void_p(_retain_context(device))))


def get_attribute(device: int, attribute: DeviceAttribute) -> int:
    _check(_library.cuInit(0))
    return _get_number("cuDeviceGetAttribute", attribute, device)


def locate(address: int) -> int:
    """The device that has this memory, or `PINNED` or `PAGEABLE`."""
    kind = c_int()
    if _library.cuPointerGetAttribute(byref(kind), _PointerAttribute.MEMORY_TYPE, c_void_p(address)):
        return PAGEABLE
    if kind.value == _MEMORY_TYPE_HOST:
        return PINNED
    return _get_number("cuPointerGetAttribute", _PointerAttribute.DEVICE_ORDINAL, c_void_p(address))


def is_capturing(stream: int) -> bool:
    status = c_int()
    _check(_library.cuStreamIsCapturing(c_void_p(stream), byref(status)))
    return bool(status)


def wait_for_stream(stream: int) -> None:
    _check(_library.cuStreamSynchronize(c_void_p(stream)))


def wait_for_context() -> None:
    if get_device() is not None:
        _check(_library.cuCtxSynchronize())


class TensorMap:
    """A `CUtensorMap`, which `encode` fills in with one of the functions of that name."""

    def __init__(self) -> None:
        self._storage = ctypes.create_string_buffer(2 * _TENSOR_MAP_BYTES)
        self.address = (ctypes.addressof(self._storage) + _TENSOR_MAP_BYTES - 1) & -_TENSOR_MAP_BYTES

    def __bytes__(self) -> bytes:
        return ctypes.string_at(self.address, _TENSOR_MAP_BYTES)

    def encode(self, mode: str, *arguments: object) -> None:
        if get_device() is None:
            select_device(0)
        _check(getattr(_library, f"cuTensorMapEncode{mode}")(c_void_p(self.address), *arguments))


class Function:
    """A kernel, with a module of its own in the current context."""

    def __init__(self, image: bytes, name: str, shared_bytes: int) -> None:
        self.module = _get_handle("cuModuleLoadData", image)
        self.handle = _get_handle("cuModuleGetFunction", c_void_p(self.module), name.encode())
        limit = FunctionAttribute.MAX_DYNAMIC_SHARED_SIZE_BYTES
        if shared_bytes > self.get_attribute(limit):
            self.set_attribute(limit, shared_bytes)

    def set_attribute(self, attribute: FunctionAttribute, value: int) -> None:
        _check(_library.cuFuncSetAttribute(c_void_p(self.handle), attribute, value))

    def get_attribute(self, attribute: FunctionAttribute) -> int:
        return _get_number("cuFuncGetAttribute", attribute, c_void_p(self.handle))

    def has_parameter(self, index: int) -> bool:
        offset = ctypes.c_size_t()
        return not _library.cuFuncGetParamInfo(c_void_p(self.handle), ctypes.c_size_t(index), byref(offset), None)

    def unload(self) -> None:
        # This fails only if the context has faulted or is gone, which is no news to give from a destructor.
        _library.cuModuleUnload(c_void_p(self.module))


class LaunchConfig:
    """What all launches of a kernel have in common."""

    def __init__(self, threads: int, shared_bytes: int, attributes: Mapping[LaunchAttribute, Sequence[int]]) -> None:
        """Each attribute has three numbers."""
        self._block = (threads, 1, 1, shared_bytes)
        self._storage = array("Q", b"".join(_ATTRIBUTE.pack(key, *value) for key, value in attributes.items()))
        self._attributes = (self._storage.buffer_info()[0], len(attributes))

    def launch(
        self, function: Function, grid: Sequence[int], stream: int, words: Sequence[int], maps: Mapping[int, TensorMap]
    ) -> None:
        """Each argument is the low bytes of its word, unless `maps` has its index."""
        values = array("Q", words)
        start = values.buffer_info()[0]
        pointers = array("Q", range(start, start + len(values) * values.itemsize, values.itemsize))
        for index, tensor_map in maps.items():
            pointers[index] = tensor_map.address
        config = _CONFIG.pack(*grid, *self._block, stream, *self._attributes)
        _check(_library.cuLaunchKernelEx(config, function.handle, pointers.buffer_info()[0], None))

    def count_active_clusters(self, function: Function, grid: Sequence[int]) -> int:
        config = _CONFIG.pack(*grid, *self._block, 0, *self._attributes)
        return _get_number("cuOccupancyMaxActiveClusters", c_void_p(function.handle), config)
