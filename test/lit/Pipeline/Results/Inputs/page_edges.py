"""page_edges.py LIBCUDA: copies bytes from both ends of a page that has no neighbours, under a loaded mask."""

import ctypes
import mmap
import sys

PTX = b"""
.version 8.0
.target sm_80
.address_size 64
.entry copy(.param .u64 from, .param .u64 wanted) {
  .reg .pred %p;
  .reg .b32 %t, %byte;
  .reg .b64 %from, %wanted;
  ld.param.u64 %from, [from];
  ld.param.u64 %wanted, [wanted];
  mov.u32 %t, %tid.x;
  mad.wide.u32 %from, %t, 1, %from;
  mad.wide.u32 %wanted, %t, 1, %wanted;
  ld.global.u8 %byte, [%wanted];
  setp.ne.u32 %p, %byte, 0;
  @%p ld.global.u8 %byte, [%from];
  st.global.u8 [%wanted], %byte;
}"""
PAGE, THREADS = mmap.PAGESIZE, 64

memory = mmap.mmap(-1, 3 * PAGE)
memory[PAGE : 2 * PAGE] = bytes(index % 255 + 1 for index in range(PAGE))
page = ctypes.addressof(ctypes.c_char.from_buffer(memory, PAGE))
for neighbour in (page - PAGE, page + PAGE):
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(neighbour), PAGE, 0) == 0

cuda = ctypes.CDLL(sys.argv[1])
context, module, kernel = (ctypes.c_void_p() for _ in range(3))
assert cuda.cuInit(0) == 0
assert cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0) == 0
assert cuda.cuModuleLoadData(ctypes.byref(module), PTX) == 0
assert cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"copy") == 0

for start in (*range(-THREADS, 1), *range(PAGE - THREADS, PAGE + 1)):
    places = range(start, start + THREADS)
    wanted = (ctypes.c_uint8 * THREADS)(*(0 <= at < PAGE for at in places))
    values = [ctypes.c_void_p(page + start), ctypes.c_void_p(ctypes.addressof(wanted))]
    params = (ctypes.c_void_p * 2)(*map(ctypes.addressof, values))
    assert cuda.cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, None, params, None) == 0
    assert cuda.cuCtxSynchronize() == 0
    assert list(wanted) == [at % 255 + 1 if 0 <= at < PAGE else 0 for at in places], start
