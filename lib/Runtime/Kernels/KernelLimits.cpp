//===- KernelLimits.cpp - A kernel against the device's limits ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Module.h"

#include "Runtime/Launch/GridLaunch.h"
#include "Runtime/Support/MakeError.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

/// The most threads that the device and the kernel's directives allow.
static uint32_t getThreadBound(const KernelInfo &info,
                               const DeviceLimits &limits) {
  uint64_t threads = limits.threadsPerBlock;
  for (const std::optional<Dim3> &bound :
       {info.maxThreads, info.requiredThreads})
    if (bound)
      threads = std::min(threads, getVolume(*bound));
  return threads;
}

static Error exceeds(const Kernel &kernel, const char *what, uint64_t limit,
                     uint64_t value, ErrorCode code = ErrorCode::InvalidValue) {
  return makeError(code, "kernel '{0}' can have at most {1} {2}, not {3}",
                   getDisplayName(kernel.getInfo().name), limit, what, value);
}

uint32_t Kernel::estimateRegisters() const {
  if (!registers)
    registers = runtime::estimateRegisters(module.getDevice().getLimits(),
                                           program, info);
  return registers;
}

bool Kernel::lacksRegisters(uint32_t threads) const {
  const DeviceLimits *chosen = module.getDevice().getOptions().chosenDevice;
  return chosen && countBlockRegisters(*chosen, threads, estimateRegisters()) >
                       chosen->registersPerBlock;
}

uint32_t Kernel::getMaxThreadsPerBlock() const {
  uint32_t threads = getThreadBound(info, module.getDevice().getLimits());
  while (lacksRegisters(threads))
    threads = llvm::alignDown(threads - 1, abi::kWarpSize);
  return threads;
}

Error Kernel::setMaxDynamicSharedBytes(uint32_t bytes, SettingScope scope) {
  uint32_t limit = module.getDevice().getLimits().sharedBytesPerBlockOptIn -
                   info.staticSharedBytes;
  if (bytes > limit)
    return exceeds(*this, "bytes of dynamic shared memory", limit, bytes);
  maxDynamicSharedBytes.set(bytes, scope);
  return Error::success();
}

Error Kernel::setSharedCarveout(int percentage, SettingScope scope) {
  if (percentage < -1 || percentage > 100)
    return makeError(ErrorCode::InvalidValue,
                     "a carve-out must be from -1 to 100, not {0}", percentage);
  sharedCarveout.set(percentage, scope);
  return Error::success();
}

void Kernel::inheritSettings(const Kernel &other) {
  maxDynamicSharedBytes.inherit(other.maxDynamicSharedBytes);
  sharedCarveout.inherit(other.sharedCarveout);
  for (auto [own, others] : llvm::zip(clusterSettings, other.clusterSettings))
    own.inherit(others);
}

Occupancy Kernel::getOccupancy(uint32_t threads,
                               uint32_t dynamicSharedBytes) const {
  const DeviceLimits &limits = module.getDevice().getLimits();
  Occupancy occupancy = computeOccupancy(
      limits, {threads, estimateRegisters(),
               uint64_t{info.staticSharedBytes} + dynamicSharedBytes});
  // There is room for a block exactly if it can be launched.
  if (!lacksRegisters(threads))
    occupancy.byRegisters = std::max(occupancy.byRegisters, 1U);
  if (threads > getThreadBound(info, limits))
    occupancy.byWarpSlots = 0;
  if (dynamicSharedBytes > getMaxDynamicSharedBytes())
    occupancy.bySharedMemory = 0;
  return occupancy;
}

/// A worker runs one block at a time, so more only add to the cost of each
/// barrier across the grid.
uint32_t Kernel::adviseBlocks(uint32_t threads,
                              uint32_t dynamicSharedBytes) const {
  uint32_t blocks = getOccupancy(threads, dynamicSharedBytes).getBlocks();
  if (!info.usesGridBarrier || module.getDevice().getOptions().chosenDevice)
    return blocks;
  hasAdvisedOneBlock = true;
  return std::min(blocks, 1U);
}

static Error checkExtents(const char *what, const Dim3 &extents,
                          const Dim3 &limits) {
  for (unsigned axis = 0; axis < 3; ++axis)
    if (extents[axis] == 0 || extents[axis] > limits[axis])
      return makeError(ErrorCode::InvalidValue,
                       "the {0}'s {1} extent must be from 1 to {2}, not {3}",
                       what, "xyz"[axis], limits[axis], extents[axis]);
  return Error::success();
}

Error Kernel::check(const LaunchConfig &given) const {
  LaunchConfig config = complete(given);
  if (info.unsupported)
    return {ErrorCode::NotSupported, *info.unsupported};
  const DeviceLimits &limits = module.getDevice().getLimits();
  if (Error error = checkExtents("grid", config.grid, limits.grid))
    return error;
  if (Error error = checkExtents("block", config.block, limits.block))
    return error;
  if (info.requiredThreads && config.block != *info.requiredThreads)
    return makeError(ErrorCode::InvalidValue,
                     "kernel '{0}' requires a block of {1}, not {2}",
                     getDisplayName(info.name), toString(*info.requiredThreads),
                     toString(config.block));

  uint32_t threads = getVolume(config.block);
  if (uint32_t bound = getThreadBound(info, limits); threads > bound)
    return exceeds(*this, "threads in a block", bound, threads);
  if (config.dynamicSharedBytes > getMaxDynamicSharedBytes())
    return exceeds(*this, "bytes of dynamic shared memory",
                   getMaxDynamicSharedBytes(), config.dynamicSharedBytes,
                   config.cooperative ? ErrorCode::CooperativeLaunchTooLarge
                                      : ErrorCode::InvalidValue);
  if (info.localBytes > limits.localBytesPerThread)
    return exceeds(*this, "bytes of local memory", limits.localBytesPerThread,
                   info.localBytes);
  if (info.instructionCount > limits.instructionsPerKernel)
    return exceeds(*this, "instructions", limits.instructionsPerKernel,
                   info.instructionCount);
  if (lacksRegisters(threads))
    return makeError(ErrorCode::LaunchOutOfResources,
                     "kernel '{0}' can have at most {1} registers in a block, "
                     "not an estimated {2} ({3} for each of {4} threads)",
                     getDisplayName(info.name), limits.registersPerBlock,
                     countBlockRegisters(limits, threads, estimateRegisters()),
                     estimateRegisters(), threads);
  if (Error error = checkCluster(config))
    return error;
  if (!config.cooperative)
    return Error::success();
  // As on a GPU, the limit is what the program has been told.
  uint32_t each =
      hasAdvisedOneBlock
          ? adviseBlocks(threads, config.dynamicSharedBytes)
          : getOccupancy(threads, config.dynamicSharedBytes).getBlocks();
  uint32_t resident = std::min(
      each * module.getDevice().getMultiprocessorCount(), kMaxResidentBlocks);
  if (getVolume(config.grid) > resident)
    return exceeds(*this, "blocks in a cooperative launch", resident,
                   getVolume(config.grid),
                   ErrorCode::CooperativeLaunchTooLarge);
  return Error::success();
}

} // namespace ptxjit::runtime
