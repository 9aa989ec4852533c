"""What Python collects, or an allocator keeps for later, need not be freed by the end of the process."""

from .._native import ignore_leaks_of

# Parts of the paths of the libraries that allocate such memory.
_ALLOCATORS = [
    "/cuda/core/",
    "/cupy/cuda/memory.",
    "/cupy/cuda/pinned_memory.",
    "/libc10_cuda.so",
    # For pinned memory.
    "/libtorch_cuda.so",
]


def ignore_allocators() -> None:
    for part in _ALLOCATORS:
        ignore_leaks_of(part)


def ignore_bindings() -> None:
    """cuda.core and Numba allocate through cuda.bindings too, which a program may otherwise use by hand."""
    ignore_leaks_of("/cuda/bindings/")
