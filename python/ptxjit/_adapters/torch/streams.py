"""Orders work on the host with that in PyTorch's streams."""

import ctypes
from collections.abc import Iterable

import torch
from torch._C import _cuda_exchangeDevice, _cuda_getCurrentRawStream, _cuda_getDevice

from ..._activation import get_library_dir

# PyTorch's own calls would show under `torch.cuda.set_sync_debug_mode`.
_runtime = ctypes.CDLL(str(get_library_dir() / f"libcudart.so.{torch.version.cuda.partition('.')[0]}"))
_synchronize = _runtime.cudaStreamSynchronize
_synchronize.argtypes = [ctypes.c_void_p]
_runtime.cudaLaunchHostFunc.argtypes = [ctypes.c_void_p] * 3

HostFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


def _check(code: int) -> None:
    if code:
        _runtime.cudaGetLastError()
        # A kernel's fault is sticky, so this raises the error that programs expect of it.
        torch.cuda.current_stream().query()
        torch.cuda.check_error(code)


def wait(devices: Iterable[int]) -> None:
    """Waits for the current stream of each device. What the host does next is then in the order of those streams."""
    current = _cuda_getDevice()
    for device in devices:
        if device == current:
            if code := _synchronize(_cuda_getCurrentRawStream(device)):
                _check(code)
        elif device >= 0:
            _cuda_exchangeDevice(device)
            try:
                wait([device])
            finally:
                _cuda_exchangeDevice(current)


def enqueue(function: object, argument: int = 0) -> None:
    """Has the current stream call a C function."""
    stream = _cuda_getCurrentRawStream(_cuda_getDevice())
    _check(_runtime.cudaLaunchHostFunc(stream, ctypes.cast(function, ctypes.c_void_p), argument))  # type: ignore[arg-type]


def sleep(cycles: int) -> None:
    """`torch.cuda._sleep`, with which tests keep a stream busy. A cycle is a nanosecond."""
    enqueue(ctypes.CDLL(None).usleep, cycles // 1000)
