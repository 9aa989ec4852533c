"""Launches a kernel: into CUDA's stream, or at once if it is given the CPU's memory.

The second way does not start CUDA. So a program with only CPU tensors can fork, and goes on after a fault.
"""

import math
import mmap
from typing import Any

from triton.runtime import _allocation, driver

from . import libcuda
from .arguments import Arguments
from .binary import Binary, Handle
from .compiler import WARP_SIZE

Grid = tuple[int, int, int]

# After its arguments, a kernel takes a pointer to each of these kinds of scratch memory.
_SCRATCH_KINDS = ("global", "profile")
_MOST_BLOCKS = 2**31 - 1
# A larger cluster needs the kernel's consent.
_MOST_PORTABLE_BLOCKS = 8


def _allocate_scratch(kind: str, size: int, alignment: int, stream: int) -> Any:
    if kind == "global":
        return _allocation._allocator.get()(size, alignment, stream)
    allocator = _allocation._profile_allocator.get()
    if isinstance(allocator, _allocation.NullAllocator):
        allocator = getattr(driver.active, "allocate_default_profile_scratch", allocator)
    return allocator(size, alignment, stream)


def _refuse_signature(binary: Binary) -> None:
    raise NotImplementedError(f"ptx-jit does not know all of the parameters that Triton has given to {binary.name}")


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._kinds = tuple(source.signature.values())
        self._metadata = metadata
        self._layouts = getattr(metadata, "tensordesc_meta", None) or ()
        # A program is a cluster. Only older releases choose its shape.
        self._cluster = getattr(metadata, "cluster_dims", (metadata.num_ctas, 1, 1))
        self._scratch_sizes = {kind: getattr(metadata, f"{kind}_scratch_size", 0) for kind in _SCRATCH_KINDS}
        self._is_signature_checked = False
        wanted = {
            libcuda.LaunchAttribute.COOPERATIVE: metadata.launch_cooperative_grid,
            libcuda.LaunchAttribute.PROGRAMMATIC_STREAM_SERIALIZATION: metadata.launch_pdl,
        }
        attributes = {attribute: (1, 0, 0) for attribute, is_wanted in wanted.items() if is_wanted}
        if metadata.num_ctas > 1:
            attributes[libcuda.LaunchAttribute.CLUSTER_DIMENSION] = self._cluster
        self._config = libcuda.LaunchConfig(metadata.num_warps * WARP_SIZE, metadata.shared, attributes)

    def __call__(self, x: int, y: int, z: int, stream: int, function: Handle, _: Any, *rest: Any) -> None:
        launch_metadata, enter_hook, exit_hook, *values = rest
        if enter_hook is not None:
            enter_hook(launch_metadata)
        # Triton skips a grid with a negative extent too.
        if x > 0 and y > 0 and z > 0:
            width, height, depth = self._cluster
            grid = (x * width, y * height, z * depth)
            if max(grid) > _MOST_BLOCKS:
                raise OverflowError(f"the grid {grid} has an extent of more than {_MOST_BLOCKS}")
            self._launch(function.binary, grid, stream, Arguments(self._kinds, values, self._layouts))
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _launch(self, binary: Binary, grid: Grid, stream: int, arguments: Arguments) -> None:
        if libcuda.get_device() is None:
            if max(arguments.places, default=libcuda.PINNED) < 0:
                self._run(binary, grid, arguments)
                return
            libcuda.select_device(binary.device)
        if libcuda.PAGEABLE not in arguments.places:
            self._enqueue(binary, grid, stream, arguments)
        elif libcuda.is_capturing(stream):
            raise ValueError(f"{binary.name} cannot be captured into a CUDA graph, since it is given a CPU tensor")
        else:
            libcuda.wait_for_stream(stream)
            self._run(binary, grid, arguments)

    def _enqueue(self, binary: Binary, grid: Grid, stream: int, arguments: Arguments) -> None:
        # Otherwise nothing makes the next use of the tensors wait for this stream.
        is_ordered = binary.device in arguments.places
        for kind, size in self._scratch_sizes.items():
            if size:
                alignment = getattr(self._metadata, f"{kind}_scratch_align")
                arguments.add_pointer(_allocate_scratch(kind, size * math.prod(grid), alignment, stream))
            else:
                arguments.words.append(0)
        if not self._is_signature_checked:
            if binary.function.has_parameter(len(arguments.words)):
                _refuse_signature(binary)
            self._is_signature_checked = True
        if self._metadata.num_ctas > _MOST_PORTABLE_BLOCKS:
            binary.function.set_attribute(libcuda.FunctionAttribute.NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)
        self._config.launch(binary.function, grid, stream, arguments.words, arguments.maps)
        if (not is_ordered or libcuda.PAGEABLE in arguments.places) and not libcuda.is_capturing(stream):
            libcuda.wait_for_stream(stream)

    def _run(self, binary: Binary, grid: Grid, arguments: Arguments) -> None:
        parameters = binary.kernel.parameters
        values = list(map(arguments.get_value, range(len(arguments.words)), parameters))
        values += [mmap.mmap(-1, size * math.prod(grid)) if size else None for size in self._scratch_sizes.values()]
        if len(parameters) > len(values):
            _refuse_signature(binary)
        binary.kernel.launch(
            grid,
            self._metadata.num_warps * WARP_SIZE,
            *values[: len(parameters)],
            shared_bytes=self._metadata.shared,
            cooperative=self._metadata.launch_cooperative_grid,
            cluster=self._cluster if self._metadata.num_ctas > 1 else None,
        )
