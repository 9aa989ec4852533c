"""Puts ptx-jit in the place of NVIDIA's driver."""

import ctypes
import os
import re
from pathlib import Path

from . import _adapters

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


def activate() -> None:
    """Makes this process and its children use ptx-jit for CUDA's driver, and adapts the clients that need it.

    It must come before anything loads another driver. Calling it again does nothing.
    """
    folder = get_library_dir()
    # The loader splits its path at the first two, and expands the others.
    if special := re.search(r"[:;]|\$\{?(ORIGIN|LIB|PLATFORM)", str(folder)):
        raise RuntimeError(f"the loader cannot search '{folder}', which has '{special[0]}' in its name")
    for name in _DRIVER_NAMES:
        if _find_loaded(name) not in (None, _find_loaded(folder / name)):
            raise RuntimeError(
                f"another {name} is loaded already; call ptxjit.activate() sooner, or use `ptx-jit exec`"
            )
    # The loader answers a request for a name with the library that it has of that name.
    for name in _DRIVER_NAMES:
        ctypes.CDLL(str(folder / name))
    _adapters.install()

    os.environ[ACTIVATION_VARIABLE] = "1"
    others = [path for path in os.environ.get("LD_LIBRARY_PATH", "").split(":") if path not in ("", str(folder))]
    os.environ["LD_LIBRARY_PATH"] = ":".join([str(folder), *others])
