"""Shows PyTorch's tensors to the checks.

Its own allocator puts tensors end to end, where no check could tell an overrun from an access to the next one. Its
other allocator, `cudaMallocAsync`, leaves each to our runtime, and keeps statistics and CUDA graphs working.
"""

import functools
import os
import warnings
from typing import Any

from ... import _native

_BACKEND = "cudaMallocAsync"
# The first that is set counts.
_VARIABLES = ("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF")


def _needs_exact_allocations() -> bool:
    checks = _native.describe_checks()
    return checks["memory"] or checks["init"]


def _get_settings() -> str:
    return next((os.environ[name] for name in _VARIABLES if name in os.environ), "")


def prepare() -> None:
    """PyTorch reads the choice of its allocator as it is imported."""
    if _needs_exact_allocations() and "backend" not in _get_settings():
        os.environ[_VARIABLES[0]] = ",".join(filter(None, [_get_settings(), f"backend:{_BACKEND}"]))


def _has_exact_allocator() -> bool:
    import torch

    return bool(torch.version.cuda) and torch.cuda.get_allocator_backend() == _BACKEND


def warn_if_too_late() -> None:
    if _needs_exact_allocations() and "backend" not in _get_settings() and not _has_exact_allocator():
        message = "PyTorch was imported before ptx-jit's activation, so the checks cannot tell its tensors apart"
        warnings.warn(message, stacklevel=1)


def adapt(inductor: Any) -> None:
    """Inductor's graphs need PyTorch's own allocator. Without them it launches the same kernels, one by one."""
    if not (_needs_exact_allocations() and _has_exact_allocator()):
        return
    compile_fx = inductor.compile_fx

    @functools.wraps(compile_fx)
    def compile_without_graphs(*args: Any, **kwargs: Any) -> Any:
        patches = kwargs.get("config_patches") or {}
        if patches.get("triton.cudagraphs", inductor.config.triton.cudagraphs):
            kwargs["config_patches"] = {**patches, "triton.cudagraphs": False}
        return compile_fx(*args, **kwargs)

    inductor.compile_fx = compile_without_graphs


@functools.cache
def tracks_writes() -> bool:
    return _native.describe_checks()["init"]


def note_written(tensor: Any, size: int) -> None:
    """From its lending on, a CUDA tensor counts as written, since a CPU kernel may write it."""
    from . import graphs, streams

    if not graphs.is_capturing():
        streams.wait([tensor.get_device()])
    _native.note_host_write(tensor.data_ptr(), size)
