//===- Copies.cpp - Copies and fills --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

using namespace ptxjit::driver;

namespace {
/// One end of a copy. A `CUdeviceptr` must point to memory that we allocated.
struct End {
  End(CUdeviceptr address) : pointer(toPointer(address)), onDevice(true) {}
  End(const void *host) : pointer(const_cast<void *>(host)) {}

  bool isValid(const Memory &memory) const {
    return !onDevice || memory.findObject(pointer);
  }

  void *pointer;
  bool onDevice = false;
};
} // namespace

static CUresult copy(End to, End from, size_t bytes, CUstream handle = nullptr,
                     Completion completion = Completion::SyncForHost) {
  return withStream(handle, [&](Stream &stream) {
    const Memory &memory = stream.getContext().getHost().getMemory();
    if (bytes > 0 && (!to.isValid(memory) || !from.isValid(memory)))
      return CUDA_ERROR_INVALID_VALUE;
    return toResult(stream.copy(to.pointer, from.pointer, bytes,
                                adjust(completion, stream)));
  });
}

template <typename T>
static CUresult fillRows(CUdeviceptr to, size_t pitch, T value, size_t width,
                         size_t height, CUstream handle = nullptr,
                         Completion completion = Completion::SyncForHost) {
  return withStream(handle, [&](Stream &stream) {
    return stream.fill({toPointer(to), value, sizeof(T), width, height, pitch},
                       adjust(completion, stream));
  });
}

template <typename T>
static CUresult fill(CUdeviceptr to, T value, size_t count,
                     CUstream handle = nullptr,
                     Completion completion = Completion::SyncForHost) {
  return fillRows(to, /*pitch=*/0, value, count, 1, handle, completion);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(toPointer(to), toPointer(from), bytes);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  return copy(to, from, bytes);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  return copy(to, from, bytes);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(to, from, bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                       CUstream stream) {
  return copy(toPointer(to), toPointer(from), bytes, stream, Completion::Async);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes,
                              CUstream stream) {
  return copy(to, from, bytes, stream, Completion::Async);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes,
                              CUstream stream) {
  return copy(to, from, bytes, stream, Completion::Async);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                              CUstream stream) {
  return copy(to, from, bytes, stream, Completion::Async);
}

/// All contexts share one address space.
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext toContext, CUdeviceptr from,
                      CUcontext fromContext, size_t bytes) {
  return copy(to, from, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext,
                           CUdeviceptr from, CUcontext fromContext,
                           size_t bytes, CUstream stream) {
  return withUncapturedStream(stream, [&](Stream &) {
    return copy(to, from, bytes, stream, Completion::Async);
  });
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count,
                         CUstream stream) {
  return fill(to, value, count, stream, Completion::Async);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count,
                          CUstream stream) {
  return fill(to, value, count, stream, Completion::Async);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count,
                          CUstream stream) {
  return fill(to, value, count, stream, Completion::Async);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value,
                         size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value,
                          size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value,
                          size_t width, size_t height) {
  return fillRows(to, pitch, value, width, height);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value,
                           size_t width, size_t height, CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream, Completion::Async);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value,
                            size_t width, size_t height, CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream, Completion::Async);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value,
                            size_t width, size_t height, CUstream stream) {
  return fillRows(to, pitch, value, width, height, stream, Completion::Async);
}
