"""Makes the mistake that its argument names, through the Driver API."""

import ctypes
import os
import signal
import sys
import threading

PTX = b""".version 7.8
.target sm_80
.address_size 64
.entry step(.param .u64 word, .param .u32 digit) {
  .reg .u32 %x, %digit; .reg .u64 %a;
  ld.param.u64 %a, [word]; ld.param.u32 %digit, [digit];
  ld.global.u32 %x, [%a];
  mad.lo.u32 %x, %x, 10, %digit; st.global.u32 [%a], %x;
}
.entry spin() { again: bra again; }
"""

cuda = ctypes.CDLL("libcuda.so.1")
Handle = ctypes.c_void_p


def create(function: str, *arguments: object) -> Handle:
    handle = Handle()
    assert getattr(cuda, function)(ctypes.byref(handle), *arguments) == 0
    return handle


def launch(name: bytes, word: Handle, digit: int = 0, stream: Handle | None = None) -> None:
    value = ctypes.c_uint32(digit)
    parameters = (Handle * 2)(ctypes.addressof(word), ctypes.addressof(value))
    kernel = create("cuModuleGetFunction", module, name)
    assert cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, parameters, None) == 0


mistake = sys.argv[1]
size = ctypes.c_size_t(4)
assert cuda.cuInit(0) == 0
context = create("cuCtxCreate_v2", 0, 0)
module = create("cuModuleLoadData", PTX)
word = create("cuMemAlloc_v2", size)
result = ctypes.c_uint32()
if mistake != "unwritten":
    cuda.cuMemcpyHtoD_v2(word, ctypes.byref(result), size)
if mistake == "freed":
    cuda.cuMemFree_v2(word)

if mistake == "unordered":
    for digit in range(1, 7):
        launch(b"step", word, digit, create("cuStreamCreate", 0))
else:
    launch(b"spin" if mistake in ("endless", "ctrl-c") else b"step", word)
if mistake == "ctrl-c":
    signal.signal(signal.SIGINT, lambda *_: print("handled"))
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
print("status", cuda.cuCtxSynchronize())
cuda.cuMemcpyDtoH_v2(ctypes.byref(result), word, size)
print("result", result.value)

if mistake == "endless":
    cuda.cuCtxDestroy_v2(context)
    create("cuCtxCreate_v2", 0, 0)
    module = create("cuModuleLoadData", PTX)
    launch(b"step", create("cuMemAlloc_v2", size))
    print("then", cuda.cuCtxSynchronize())
elif mistake != "leak":
    cuda.cuMemFree_v2(word)
