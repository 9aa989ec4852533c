//===- Occupancy.cpp - What fits on a GPU's multiprocessor ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Occupancy.h"

#include "Runtime/Support/RunCompiler.h"
#include "ptxjit/Frontend/LiveRegisters.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

/// For a stack pointer and the assembler's own temporaries.
static constexpr uint32_t kReservedRegisters = 4;

static uint32_t countWarps(uint32_t threads) {
  return llvm::divideCeil(threads, abi::kWarpSize);
}

static uint64_t countWarpRegisters(const DeviceLimits &limits,
                                   uint32_t registersPerThread) {
  uint64_t registers = uint64_t{registersPerThread} * abi::kWarpSize;
  return limits.allocatesRegistersByBlock
             ? registers
             : llvm::alignTo(registers, limits.registerUnit);
}

uint64_t countBlockRegisters(const DeviceLimits &limits, uint32_t threads,
                             uint32_t registersPerThread) {
  uint64_t warps = llvm::alignTo(countWarps(threads), limits.warpUnit);
  return llvm::alignTo(warps * countWarpRegisters(limits, registersPerThread),
                       limits.registerUnit);
}

static uint32_t countBlocksByRegisters(const DeviceLimits &limits,
                                       const BlockNeeds &needs) {
  if (limits.allocatesRegistersByBlock)
    return limits.registersPerMultiprocessor /
           countBlockRegisters(limits, needs.threads, needs.registersPerThread);
  uint64_t warps = limits.registersPerMultiprocessor /
                   countWarpRegisters(limits, needs.registersPerThread);
  return llvm::alignDown(warps, limits.warpUnit) / countWarps(needs.threads);
}

Occupancy computeOccupancy(const DeviceLimits &limits,
                           const BlockNeeds &needs) {
  uint32_t warps = countWarps(needs.threads);
  uint64_t shared = llvm::alignTo(
      needs.sharedBytes + limits.reservedSharedBytes, limits.sharedUnit);
  return {.warpsPerBlock = warps,
          .byBlockSlots = limits.blocksPerMultiprocessor,
          .byWarpSlots = limits.getWarpsPerMultiprocessor() / warps,
          .byRegisters = countBlocksByRegisters(limits, needs),
          .bySharedMemory =
              shared ? uint32_t(limits.sharedBytesPerMultiprocessor / shared)
                     : UINT32_MAX};
}

uint32_t estimateRegisters(const DeviceLimits &limits, const Program &program,
                           const KernelInfo &kernel) {
  uint32_t live = runCompiler(
      [&] { return countLiveRegisters(program.getParsed(), kernel); });
  // The assembler spills to stay within each of these bounds.
  uint32_t registers =
      std::min({live + kReservedRegisters, limits.registersPerThread,
                std::max(kernel.maxRegisters.value_or(UINT32_MAX), 1U)});
  for (const std::optional<Dim3> &bound :
       {kernel.maxThreads, kernel.requiredThreads}) {
    if (!bound || getVolume(*bound) > limits.threadsPerBlock)
      continue;
    while (countBlockRegisters(limits, getVolume(*bound), registers) >
           limits.registersPerBlock)
      --registers;
  }
  return registers;
}

} // namespace ptxjit::runtime
