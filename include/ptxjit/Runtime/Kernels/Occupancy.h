//===- Occupancy.h - What fits on a GPU's multiprocessor ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This describes the GPU that we stand in for. It has no effect on how the CPU
// runs a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_KERNELS_OCCUPANCY_H
#define PTXJIT_RUNTIME_KERNELS_OCCUPANCY_H

#include "ptxjit/Runtime/Loading/Program.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"

#include <algorithm>

namespace ptxjit::runtime {

/// What one block takes.
struct BlockNeeds {
  uint32_t threads = 1;
  uint32_t registersPerThread = 1;
  uint64_t sharedBytes = 0;
};

struct Occupancy {
  uint32_t getBlocks() const {
    return std::min({byBlockSlots, byWarpSlots, byRegisters, bySharedMemory});
  }
  uint32_t getWarps() const { return getBlocks() * warpsPerBlock; }

  uint32_t warpsPerBlock;
  /// The blocks that each resource has room for; `UINT32_MAX` if they do not
  /// use it.
  uint32_t byBlockSlots;
  uint32_t byWarpSlots;
  uint32_t byRegisters;
  uint32_t bySharedMemory;
};

/// The block must have at least one thread.
PTXJIT_API Occupancy computeOccupancy(const DeviceLimits &limits,
                                      const BlockNeeds &needs);

/// With the rounding of the device's allocator.
uint64_t countBlockRegisters(const DeviceLimits &limits, uint32_t threads,
                             uint32_t registersPerThread);

/// A guess at the registers that NVIDIA's assembler would give each thread.
PTXJIT_API uint32_t estimateRegisters(const DeviceLimits &limits,
                                      const Program &program,
                                      const KernelInfo &kernel);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_KERNELS_OCCUPANCY_H
