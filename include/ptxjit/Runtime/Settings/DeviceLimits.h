//===- DeviceLimits.h - The GPUs that we stand in for ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_SETTINGS_DEVICELIMITS_H
#define PTXJIT_RUNTIME_SETTINGS_DEVICELIMITS_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Runtime/Error.h"
#include "ptxjit/Runtime/Support/Dim3.h"

#include <array>
#include <cstdint>
#include <span>

namespace ptxjit::runtime {

/// How the global accesses of a warp become memory transactions.
enum class Coalescing : uint8_t {
  /// For each half-warp: one if thread k takes word k of an aligned run of 16
  /// words of 4 or 8 bytes (two for 16 bytes), and else one for each thread.
  InOrder,
  /// For each half-warp: one for each aligned segment that it touches. That has
  /// 32 bytes for 1-byte words, 64 for 2-byte words, and else 128.
  Segments,
  /// One for each aligned 128 bytes that the warp touches.
  CacheLines,
  /// One for each aligned 32 bytes that the warp touches.
  Sectors
};

/// The blocks that a cluster may have on any GPU with clusters.
inline constexpr unsigned kPortableClusterBlocks = 8;

struct DeviceLimits {
  std::string getName() const { return "sm_" + std::to_string(capability); }
  uint32_t getWarpsPerMultiprocessor() const {
    return threadsPerMultiprocessor / abi::kWarpSize;
  }

  bool hasClusters() const { return capability >= 90; }

  /// sm_80 is 80.
  uint32_t capability;
  uint32_t threadsPerBlock;
  Dim3 block;
  Dim3 grid;
  /// What a block gets without asking, and the most that it can ask for.
  uint32_t sharedBytesPerBlock;
  uint32_t sharedBytesPerBlockOptIn;
  uint32_t constantBytes;
  uint32_t localBytesPerThread;
  uint32_t paramBytes;
  uint32_t instructionsPerKernel;
  uint32_t registersPerThread;
  uint32_t registersPerBlock;
  uint32_t threadsPerMultiprocessor;
  uint32_t blocksPerMultiprocessor;
  uint32_t sharedBytesPerMultiprocessor;
  uint32_t registersPerMultiprocessor;

  /// Registers go to each warp, or to a whole block, in multiples of
  /// `registerUnit`, and to warps in multiples of `warpUnit`.
  bool allocatesRegistersByBlock;
  uint32_t registerUnit;
  uint32_t warpUnit;
  /// A block's shared memory and the system's part come in multiples of this.
  uint32_t sharedUnit;
  uint32_t reservedSharedBytes;

  /// Each is 4 bytes wide. With 16, each half-warp makes its own request.
  uint32_t sharedBanks;
  Coalescing coalescing;

  /// In elements. All but the first are for arrays.
  uint32_t linearTexture1D;
  uint32_t texture1D;
  std::array<uint32_t, 2> texture2D;
  uint32_t texture3D;
};

/// Oldest first.
PTXJIT_API std::span<const DeviceLimits> getDeviceProfiles();
PTXJIT_API const DeviceLimits &getDefaultDeviceProfile();

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_SETTINGS_DEVICELIMITS_H
