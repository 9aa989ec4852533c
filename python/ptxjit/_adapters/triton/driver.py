"""What Triton asks about the device. What a launch asks does not start CUDA, which CPU tensors do without."""

import functools
import sys
import time
from types import SimpleNamespace
from typing import Any

from triton.backends.nvidia.driver import CudaDriver
from triton.testing import do_bench

from ..._native import describe_device
from . import libcuda, tensor_maps
from .binary import Binary, Handle
from .compiler import WARP_SIZE
from .launcher import Launcher

_describe_device = functools.cache(describe_device)

_REGISTER_BYTES = 4
_RATES = {
    "sm_clock_rate": libcuda.DeviceAttribute.CLOCK_RATE,
    "mem_clock_rate": libcuda.DeviceAttribute.MEMORY_CLOCK_RATE,
    "mem_bus_width": libcuda.DeviceAttribute.GLOBAL_MEMORY_BUS_WIDTH,
}


class _Properties(dict[str, int]):
    def __missing__(self, name: str) -> int:
        # Only CUDA has these, and all of its devices are alike.
        return libcuda.get_attribute(0, _RATES[name])


class _Utilities:
    # The first is its name in Triton 3.6.
    fill_tma_descriptor = fill_tma_descriptor_tiled = staticmethod(tensor_maps.make_tiled)
    fill_tma_descriptor_im2col = staticmethod(tensor_maps.make_im2col)

    def get_device_properties(self, device: int) -> dict[str, int]:
        facts = _describe_device()
        return _Properties(
            max_shared_mem=facts["shared_bytes_per_block"],
            max_num_regs=facts["registers_per_block"],
            multiprocessor_count=facts["workers"],
            warpSize=WARP_SIZE,
        )

    def load_binary(self, name: str, image: bytes, shared: int, device: int) -> tuple[Handle, Handle, int, int, int]:
        """The module, the function, its registers, its spills, and the most threads that a block may have."""
        binary = Binary(name, image, shared, device)
        if libcuda.get_device() is None:
            none = Handle(0, binary)
            return none, none, binary.kernel.estimate_registers(), 0, _describe_device()["threads_per_block"]
        libcuda.select_device(device)
        function = binary.function
        return (
            Handle(function.module, binary),
            Handle(function.handle, binary),
            function.get_attribute(libcuda.FunctionAttribute.NUM_REGS),
            function.get_attribute(libcuda.FunctionAttribute.LOCAL_SIZE_BYTES) // _REGISTER_BYTES,
            function.get_attribute(libcuda.FunctionAttribute.MAX_THREADS_PER_BLOCK),
        )

    def unload_module(self, module: Handle) -> None:
        module.binary.unload()

    def cuOccupancyMaxActiveClusters(self, function: Handle, shared: int, blocks: int) -> int:
        """As Triton asks it: for blocks of one warpgroup, whatever the kernel's are."""
        libcuda.select_device(function.binary.device)
        loaded = function.binary.function
        loaded.set_attribute(libcuda.FunctionAttribute.MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
        loaded.set_attribute(libcuda.FunctionAttribute.NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)
        cluster = (blocks, 1, 1)
        config = libcuda.LaunchConfig(4 * WARP_SIZE, shared, {libcuda.LaunchAttribute.CLUSTER_DIMENSION: cluster})
        return config.count_active_clusters(loaded, cluster)

    def set_printf_fifo_size(self, size: int) -> None:
        """No output is ever lost."""


class _Event:
    """For timing without PyTorch's CUDA."""

    def __init__(self, enable_timing: bool = True) -> None:
        self._seconds = 0.0

    def record(self) -> None:
        libcuda.wait_for_context()
        self._seconds = time.perf_counter()

    def elapsed_time(self, end: "_Event") -> float:
        return (end._seconds - self._seconds) * 1000


def _find_started_torch() -> Any:
    """PyTorch, if it has started CUDA, and so decides on the current device and stream."""
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def _has_cuda(torch: Any) -> bool:
    return bool(torch.version.cuda and not torch.cuda._is_in_bad_fork() and torch.cuda.is_available())


class Driver(CudaDriver):
    launcher_cls = Launcher

    def __init__(self) -> None:
        self.utils = _Utilities()

    @staticmethod
    def is_active() -> bool:
        return True

    def get_current_device(self) -> int:
        torch = _find_started_torch()
        return torch._C._cuda_getDevice() if torch else libcuda.get_device() or 0

    def set_current_device(self, device: int) -> None:
        if torch := _find_started_torch():
            torch.cuda.set_device(device)
        else:
            libcuda.select_device(device)

    def get_current_stream(self, device: int | None = None) -> int:
        if torch := _find_started_torch():
            return torch._C._cuda_getCurrentRawStream(self.get_current_device() if device is None else device)
        return 0

    def get_device_capability(self, device: int | None = None) -> tuple[int, int]:
        return divmod(_describe_device()["capability"], 10)

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cuda", self.get_current_device()) if _has_cuda(torch) else torch.device("cpu")

    def get_device_interface(self) -> Any:
        if (torch := sys.modules.get("torch")) and _has_cuda(torch):
            return torch.cuda
        return SimpleNamespace(
            Event=_Event, synchronize=libcuda.wait_for_context, current_device=self.get_current_device
        )

    def get_benchmarker(self) -> Any:
        # The choice matters little without a GPU, so it gets little time (in ms).
        return functools.partial(do_bench, warmup=1, rep=5)

    def get_empty_cache_for_benchmark(self) -> None:
        """Timings are taken with warm caches."""

    def clear_cache(self, cache: None) -> None:
        """There is nothing to clear it with."""
