//===- DeviceLimits.cpp - The table of devices ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The numbers are those of the CUDA programming guide's table of technical
// specifications, and the allocation units those of its occupancy calculator.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Settings/DeviceLimits.h"

namespace ptxjit::runtime {

static constexpr uint32_t kKi = 1024;

static constexpr DeviceLimits makeTesla(uint32_t capability) {
  bool isLate = capability >= 12;
  uint32_t registers = (isLate ? 16 : 8) * kKi;
  return {.capability = capability,
          .threadsPerBlock = 512,
          .block = {512, 512, 64},
          .grid = {65535, 65535, 1},
          .sharedBytesPerBlock = 16 * kKi,
          .sharedBytesPerBlockOptIn = 16 * kKi,
          .constantBytes = 64 * kKi,
          .localBytesPerThread = 16 * kKi,
          .paramBytes = 256,
          .instructionsPerKernel = 2'000'000,
          .registersPerThread = 124,
          .registersPerBlock = registers,
          .threadsPerMultiprocessor = isLate ? 1024U : 768U,
          .blocksPerMultiprocessor = 8,
          .sharedBytesPerMultiprocessor = 16 * kKi,
          .registersPerMultiprocessor = registers,
          .allocatesRegistersByBlock = true,
          .registerUnit = isLate ? 512U : 256U,
          .warpUnit = 2,
          .sharedUnit = 512,
          .reservedSharedBytes = 0,
          .sharedBanks = 16,
          .coalescing = isLate ? Coalescing::Segments : Coalescing::InOrder,
          .linearTexture1D = 1 << 27,
          .texture1D = 8192,
          .texture2D = {65536, 32768},
          .texture3D = 2048};
}

static constexpr DeviceLimits kFermi = {.capability = 20,
                                        .threadsPerBlock = 1024,
                                        .block = {1024, 1024, 64},
                                        .grid = {65535, 65535, 65535},
                                        .sharedBytesPerBlock = 48 * kKi,
                                        .sharedBytesPerBlockOptIn = 48 * kKi,
                                        .constantBytes = 64 * kKi,
                                        .localBytesPerThread = 512 * kKi,
                                        .paramBytes = 4096,
                                        .instructionsPerKernel = 2'000'000,
                                        .registersPerThread = 63,
                                        .registersPerBlock = 32 * kKi,
                                        .threadsPerMultiprocessor = 1536,
                                        .blocksPerMultiprocessor = 8,
                                        .sharedBytesPerMultiprocessor =
                                            48 * kKi,
                                        .registersPerMultiprocessor = 32 * kKi,
                                        .allocatesRegistersByBlock = false,
                                        .registerUnit = 64,
                                        .warpUnit = 2,
                                        .sharedUnit = 128,
                                        .reservedSharedBytes = 0,
                                        .sharedBanks = 32,
                                        .coalescing = Coalescing::CacheLines,
                                        .linearTexture1D = 1 << 27,
                                        .texture1D = 32768,
                                        .texture2D = {65536, 65536},
                                        .texture3D = 4096};

/// From Turing on, devices differ in what one multiprocessor holds.
static constexpr DeviceLimits makeModern(uint32_t capability, uint32_t threads,
                                         uint32_t blocks,
                                         uint32_t sharedBytes) {
  bool isTuring = capability < 80;
  uint32_t reserved = isTuring ? 0 : kKi;
  return {.capability = capability,
          .threadsPerBlock = abi::kMaxThreadsPerBlock,
          .block = {1024, 1024, 64},
          .grid = {0x7fffffff, 65535, 65535},
          .sharedBytesPerBlock = 48 * kKi,
          .sharedBytesPerBlockOptIn = sharedBytes - reserved,
          .constantBytes = 64 * kKi,
          .localBytesPerThread = 512 * kKi,
          .paramBytes = 32764,
          .instructionsPerKernel = 512'000'000,
          .registersPerThread = 255,
          .registersPerBlock = 64 * kKi,
          .threadsPerMultiprocessor = threads,
          .blocksPerMultiprocessor = blocks,
          .sharedBytesPerMultiprocessor = sharedBytes,
          .registersPerMultiprocessor = 64 * kKi,
          .allocatesRegistersByBlock = false,
          .registerUnit = 256,
          .warpUnit = 4,
          .sharedUnit = isTuring ? 256U : 128U,
          .reservedSharedBytes = reserved,
          .sharedBanks = 32,
          .coalescing = Coalescing::Sectors,
          .linearTexture1D = 1 << 28,
          .texture1D = 131072,
          .texture2D = {131072, 65536},
          .texture3D = 16384};
}

static constexpr DeviceLimits kProfiles[] = {
    makeTesla(10),
    makeTesla(11),
    makeTesla(12),
    makeTesla(13),
    kFermi,
    makeModern(75, 1024, 16, 64 * kKi),
    makeModern(80, 2048, 32, 164 * kKi),
    makeModern(86, 1536, 16, 100 * kKi),
    makeModern(89, 1536, 24, 100 * kKi),
    makeModern(90, 2048, 32, 228 * kKi),
};

static constexpr const DeviceLimits &kDefault = kProfiles[6];
static_assert(kDefault.capability == 80);

std::span<const DeviceLimits> getDeviceProfiles() { return kProfiles; }

const DeviceLimits &getDefaultDeviceProfile() { return kDefault; }

} // namespace ptxjit::runtime
