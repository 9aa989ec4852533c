"""Puts ptx-jit in the place of NVIDIA's driver."""

import ctypes
import os
from pathlib import Path

from . import _adapters, _native

PACKAGE_DIR = Path(__file__).resolve().parent

# ptxjit.pth calls `activate` as Python starts if this is 1.
ACTIVATION_VARIABLE = "PTXJIT_ACTIVATE"

_DRIVER_NAMES = ["libcuda.so.1", "libcuda.so"]


def get_library_dir() -> Path:
    """The folder of `libcuda.so.1` and `libcudart`."""
    return PACKAGE_DIR / "lib" / "ptx-jit"


def get_include_dir() -> Path:
    """The folder of `cuda.h`."""
    return PACKAGE_DIR / "include" / "ptx-jit"


def _find_loaded(name: str | Path) -> int | None:
    try:
        return ctypes.CDLL(str(name), os.RTLD_NOLOAD)._handle
    except OSError:
        return None


def _hook_this_process(folder: Path) -> None:
    hook = folder / "hook" / "late.so"
    # Some systems have none. Only a hook, such as that of `exec`, finds a driver where there is no file.
    if not hook.exists() or _find_loaded(Path(os.devnull) / "libcuda.so.1"):
        return
    if error := ctypes.c_char_p.in_dll(ctypes.CDLL(str(hook)), "ptxjitHookError").value:
        raise RuntimeError(f"ptx-jit cannot activate this process: {os.fsdecode(error)}; use `ptx-jit exec`")


def activate() -> None:
    """Makes this process and its children use ptx-jit's CUDA libraries, and adapts the clients that need it.

    It must come before anything loads another driver. Calling it again does nothing.
    """
    folder = get_library_dir()
    environment = _native.get_exec_environment(os.fsencode(folder))
    for name in _DRIVER_NAMES:
        if _find_loaded(name) not in (None, _find_loaded(folder / name)):
            raise RuntimeError(
                f"another {name} is loaded already; call ptxjit.activate() sooner, or use `ptx-jit exec`"
            )
    # The loader answers a request for a name with the library that it has of that name.
    for name in _DRIVER_NAMES:
        ctypes.CDLL(str(folder / name))
    _hook_this_process(folder)
    _adapters.install()

    os.environ[ACTIVATION_VARIABLE] = "1"
    os.environb.update(environment)
