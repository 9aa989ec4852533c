"""cuda.bindings, and CuPy through it, have a static runtime that is stripped of its symbols.

Other modules reach its functions through a table of Cython's. Each of those is made to jump to ours, since a module
that was imported before activation has already copied their addresses.
"""

import ctypes
import mmap
import os
import struct
import sys
from types import ModuleType

from .._activation import get_library_dir

_get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_get_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_protect = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.CDLL(None))
)

# `jmp *0(%rip)` and its target fit in the room that a function's alignment gives it.
_JUMP = b"\xff\x25\0\0\0\0"
_ALIGNMENT = 16


def _redirect(address: int, target: int) -> None:
    page = address - address % mmap.PAGESIZE
    access = mmap.PROT_READ | mmap.PROT_EXEC
    if address % _ALIGNMENT or _protect(page, mmap.PAGESIZE, access | mmap.PROT_WRITE):
        raise RuntimeError("ptx-jit cannot replace the CUDA runtime in this build of cuda.bindings")
    code = _JUMP + struct.pack("P", target)
    ctypes.memmove(address, code, len(code))
    _protect(page, mmap.PAGESIZE, access)


def adapt(table: ModuleType) -> None:
    # Some names of release 12 stand for other functions of its runtime.
    if not sys.modules["cuda.bindings"].__version__.startswith("13."):
        return
    runtime = ctypes.CDLL(str(get_library_dir() / "libcudart.so.13"))
    per_thread = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "") not in ("", "0")
    suffixes = ["_ptsz", "_ptds", ""] if per_thread else [""]
    for name, capsule in table.__pyx_capi__.items():
        if found := [name + suffix for suffix in suffixes if hasattr(runtime, name + suffix)]:
            _redirect(_get_pointer(capsule, _get_name(capsule)), ctypes.c_size_t.from_buffer(runtime[found[0]]).value)
