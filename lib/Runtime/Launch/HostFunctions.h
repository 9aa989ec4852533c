//===- HostFunctions.h - What kernels call in the runtime -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_HOSTFUNCTIONS_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_HOSTFUNCTIONS_H

#include "Runtime/Memory/DeviceHeap.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Runtime/Support/Dim3.h"

#include <shared_mutex>
#include <string_view>

namespace ptxjit::runtime {

/// What the kernels of one context share; `BlockContext::host` points to it.
struct HostServices {
  /// Stops every kernel. It has a cache line to itself, as they all poll it.
  alignas(abi::kCacheLine) std::atomic<uint32_t> cancelled = 0;
  /// Whether standard output needs to be flushed.
  alignas(abi::kCacheLine) std::atomic<bool> printed = false;
  DeviceHeap heap;
  /// While reports are collected, each launch holds this as a reader.
  std::shared_mutex running;
};

/// The function that the headers of ABI call `name`, or null.
abi::HostFunction findHostFunction(std::string_view name);

/// The `%tid` of the thread whose linear index is `thread`.
inline Dim3 getThreadIndex(const abi::BlockContext &context, uint32_t thread) {
  uint32_t row = thread / context.ntid[0];
  return {thread % context.ntid[0], row % context.ntid[1],
          row / context.ntid[1]};
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_HOSTFUNCTIONS_H
