"""Prints the codes that a runtime library gives for launches of several shapes."""

import ctypes as C
import sys


class Dim3(C.Structure):
    _fields_ = (("x", C.c_uint), ("y", C.c_uint), ("z", C.c_uint))


PTX = b".version 7.0 .target sm_80 .address_size 64 .visible .entry k() { ret; }"
runtime = C.CDLL(sys.argv[1])
library, kernel = C.c_void_p(), C.c_void_p()
assert runtime.cudaLibraryLoadData(C.byref(library), PTX, None, None, 0, None, None, 0) == 0
assert runtime.cudaLibraryGetKernel(C.byref(kernel), library, b"k") == 0

for name, grid, block, shared_bytes in (
    ("valid", (2, 2, 2), (32, 32, 1), 0),
    ("empty grid", (0, 1, 1), (1, 1, 1), 0),
    ("tall grid", (1, 65536, 1), (1, 1, 1), 0),
    ("deep block", (1, 1, 1), (1, 1, 65), 0),
    ("large block", (1, 1, 1), (32, 32, 2), 0),
    ("too much shared memory", (1, 1, 1), (1, 1, 1), 1 << 20),
):
    print(f"{name}:", runtime.cudaLaunchKernel(kernel, Dim3(*grid), Dim3(*block), None, C.c_size_t(shared_bytes), None))
