//===- PrimaryContext.h - The devices' primary contexts -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H
#define PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H

#include "ptxjit/CUDA/cuda.h"

#include <bit>
#include <cstdint>
#include <optional>

namespace ptxjit::cuda {

/// Devices are numbered from 0.
inline constexpr int kDeviceCount = 1;

inline bool isDevice(CUdevice ordinal) {
  return ordinal >= 0 && ordinal < kDeviceCount;
}

/// It outlasts a reset, and the runtime must know it without retaining it. So
/// it is a constant, at which no object can lie.
inline CUcontext getPrimaryHandle(CUdevice device) {
  return std::bit_cast<CUcontext>(uintptr_t{0x100} + device);
}

/// The device whose primary context `handle` is, if any.
inline std::optional<CUdevice> findPrimaryDevice(CUcontext handle) {
  for (CUdevice device = 0; device < kDeviceCount; ++device)
    if (handle == getPrimaryHandle(device))
      return device;
  return std::nullopt;
}

} // namespace ptxjit::cuda

#endif // PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H
