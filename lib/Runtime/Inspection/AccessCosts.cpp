//===- AccessCosts.cpp - What a warp's access costs on a GPU --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessCosts.h"

#include "Runtime/Launch/LaneSets.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace ptxjit::runtime {

using abi::kWarpSize;

static constexpr unsigned kHalfWarp = kWarpSize / 2;
static constexpr unsigned kBankBytes = 4;

/// Adds up `count(group)` for each `width` lanes of which some are active.
template <typename Count>
static unsigned sumOverGroups(uint32_t lanes, unsigned width, Count count) {
  unsigned sum = 0;
  for (unsigned first = 0; first < kWarpSize; first += width)
    if (uint32_t group = lanes & getFirstN(width) << first)
      sum += count(group);
  return sum;
}

/// The aligned units of `unit` bytes that are touched, each once.
static llvm::SmallVector<uint64_t, kWarpSize>
findUnits(const uint64_t *addresses, uint32_t lanes, unsigned size,
          unsigned unit) {
  llvm::SmallVector<uint64_t, kWarpSize> units;
  forEachMember(lanes, [&](unsigned lane) {
    for (unsigned at = 0; at < size; at += unit)
      units.push_back((addresses[lane] + at) / unit);
  });
  llvm::sort(units);
  units.erase(llvm::unique(units), units.end());
  return units;
}

static unsigned countInOrder(const uint64_t *addresses, uint32_t lanes,
                             unsigned size) {
  auto getStart = [&](unsigned lane) {
    return addresses[lane] - lane % kHalfWarp * size;
  };
  uint64_t start = getStart(getFirst(lanes));
  bool coalesces = size >= 4 && start % (kHalfWarp * size) == 0;
  forEachMember(lanes,
                [&](unsigned lane) { coalesces &= getStart(lane) == start; });
  if (!coalesces)
    return std::popcount(lanes);
  return size > 8 ? 2 : 1;
}

unsigned countTransactions(Coalescing rule, const uint64_t *addresses,
                           uint32_t lanes, unsigned size) {
  if (rule == Coalescing::CacheLines || rule == Coalescing::Sectors)
    return findUnits(addresses, lanes, size,
                     rule == Coalescing::Sectors ? 32 : 128)
        .size();
  return sumOverGroups(lanes, kHalfWarp, [&](uint32_t half) -> unsigned {
    if (rule == Coalescing::InOrder)
      return countInOrder(addresses, half, size);
    return findUnits(addresses, half, size, 32 * std::min(size, 4U)).size();
  });
}

/// On the first GPUs, a pass serves all readers of one word, and one lane for
/// each other bank.
static unsigned countPassesWithOneBroadcast(const uint64_t *addresses,
                                            uint32_t lanes) {
  unsigned passes = 0;
  for (; lanes; ++passes) {
    uint64_t broadcast = addresses[getFirst(lanes)] / kBankBytes;
    uint32_t busy = 0;
    forEachMember(lanes, [&](unsigned lane) {
      uint64_t word = addresses[lane] / kBankBytes;
      uint32_t bank = 1U << word % kHalfWarp;
      if (word == broadcast || !(busy & bank))
        lanes &= ~(1U << lane);
      busy |= bank;
    });
  }
  return passes;
}

unsigned countBankConflicts(unsigned banks, const uint64_t *addresses,
                            uint32_t lanes, unsigned size) {
  unsigned words = std::max(size / kBankBytes, 1U);
  // There, a wider access is a request for each of its words.
  if (banks == kHalfWarp)
    return words * sumOverGroups(lanes, kHalfWarp, [&](uint32_t half) {
             return countPassesWithOneBroadcast(addresses, half) - 1;
           });
  return sumOverGroups(lanes, kWarpSize / words, [&](uint32_t group) {
    std::array<unsigned, kWarpSize> passes = {};
    for (uint64_t word : findUnits(addresses, group, size, kBankBytes))
      ++passes[word % banks];
    return std::ranges::max(passes) - 1;
  });
}

} // namespace ptxjit::runtime
