"""A compiled kernel, loaded for each way in which it is launched."""

import functools

from ..._module import Kernel, Module
from . import libcuda


class Binary:
    def __init__(self, name: str, image: bytes, shared_bytes: int, device: int) -> None:
        self.name = name
        self.device = device
        self._image = image
        self._shared_bytes = shared_bytes

    @functools.cached_property
    def function(self) -> libcuda.Function:
        """For CUDA's streams."""
        return libcuda.Function(self._image, self.name, self._shared_bytes)

    @functools.cached_property
    def kernel(self) -> Kernel:
        """For launches that do without CUDA."""
        return Module(self._image, name=f"{self.name}.ptx")[self.name]

    def unload(self) -> None:
        if function := vars(self).pop("function", None):
            function.unload()


class Handle(int):
    """The `CUmodule` or `CUfunction` that Triton shows to its users, or 0 if CUDA was not in use at the time."""

    binary: Binary

    def __new__(cls, value: int, binary: Binary) -> "Handle":
        handle = super().__new__(cls, value)
        handle.binary = binary
        return handle
