//===- Occupancy.cpp - The occupancy calculator ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"

#include <ranges>

using namespace ptxjit;
using namespace ptxjit::driver;

template <typename Body>
static CUresult withFunctionInContext(CUfunction function, Body body) {
  return withContext([&](Driver &, const auto &context) {
    return withFunction(function, context.get(), body);
  });
}

static uint32_t narrow(size_t bytes) {
  return std::min<size_t>(bytes, UINT32_MAX);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                     CUfunction function,
                                                     int threads,
                                                     size_t sharedBytes) {
  return withFunctionInContext(function, [&](Kernel &kernel) {
    if (threads < 1)
      return CUDA_ERROR_INVALID_VALUE;
    return store(blocks,
                 int(kernel.adviseBlocks(threads, narrow(sharedBytes))));
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize,
                                          CUfunction function,
                                          CUoccupancyB2DSize getSharedBytes,
                                          size_t sharedBytes, int maxThreads) {
  if (!gridSize || !blockSize || maxThreads < 0)
    return CUDA_ERROR_INVALID_VALUE;
  return withFunctionInContext(function, [&](Kernel &kernel) {
    constexpr int kWarpSize = abi::kWarpSize;
    int largest = int(kernel.getMaxThreadsPerBlock());
    if (maxThreads)
      largest = std::min(largest, maxThreads);
    // The most resident threads win, and then the largest block.
    int bestBlocks = 0;
    *blockSize = 0;
    for (int threads = largest; threads > 0;
         threads = (threads - 1) / kWarpSize * kWarpSize) {
      int blocks = int(kernel.adviseBlocks(
          threads,
          narrow(getSharedBytes ? getSharedBytes(threads) : sharedBytes)));
      if (blocks * threads > bestBlocks * *blockSize) {
        bestBlocks = blocks;
        *blockSize = threads;
      }
    }
    *gridSize = bestBlocks *
                int(kernel.getModule().getDevice().getMultiprocessorCount());
    return CUDA_SUCCESS;
  });
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes,
                                                 CUfunction function,
                                                 int blocks, int threads) {
  return withFunctionInContext(function, [&](Kernel &kernel) {
    auto fits = [&](uint32_t bytes) {
      return std::cmp_greater_equal(
          kernel.getOccupancy(threads, bytes).getBlocks(), blocks);
    };
    if (blocks < 1 || threads < 1 || !fits(0))
      return CUDA_ERROR_INVALID_VALUE;
    auto sizes = std::views::iota(0U);
    auto tooMuch = std::ranges::partition_point(
        sizes.begin(), sizes.begin() + kernel.getMaxDynamicSharedBytes() + 1,
        fits);
    return store(sharedBytes, *tooMuch - 1);
  });
}

// The only flag concerns a GPU's caching of global loads.

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, CUfunction function, int threads, size_t sharedBytes,
    unsigned flags) {
  if (flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
    return CUDA_ERROR_INVALID_VALUE;
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                     sharedBytes);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(
    int *gridSize, int *blockSize, CUfunction function,
    CUoccupancyB2DSize getSharedBytes, size_t sharedBytes, int maxThreads,
    unsigned flags) {
  if (flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)
    return CUDA_ERROR_INVALID_VALUE;
  return cuOccupancyMaxPotentialBlockSize(
      gridSize, blockSize, function, getSharedBytes, sharedBytes, maxThreads);
}
