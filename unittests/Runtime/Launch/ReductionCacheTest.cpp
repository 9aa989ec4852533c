//===- ReductionCacheTest.cpp - Deferred reductions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Launch/ReductionCache.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

namespace ptxjit::runtime {
namespace {

using abi::Reduction;

template <typename T>
void reduce(ReductionCache &cache, Reduction kind, T &target, T operand) {
  // Only the second lane takes part.
  std::array<uint64_t, 2> addresses = {0, std::bit_cast<uint64_t>(&target)};
  std::array<uint64_t, 2> operands = {};
  std::memcpy(&operands[1], &operand, sizeof(T));
  std::array<uint32_t, 2> places = {
      0, uint32_t(addresses[1] % abi::kReductionCacheBytes)};
  cache.add({0b10,
             addresses.data(),
             operands.data(),
             places.data(),
             1,
             {kind, sizeof(T)}});
}

TEST(ReductionCacheTest, AddsFloatsOneByOne) {
  ReductionCache cache;
  alignas(8) std::array<float, 2> sums = {0x1p24F, 0};
  for (int i = 0; i < 10; ++i)
    for (float &sum : sums)
      reduce(cache, Reduction::AddF, sum, 1.0F);
  cache.commit();
  EXPECT_EQ(sums, (std::array{0x1p24F, 10.0F}));
}

TEST(ReductionCacheTest, FlushesOnlySinglePrecision) {
  auto add = []<typename T>(T old, T operand) {
    ReductionCache cache;
    alignas(8) std::array<T, 2> sums = {old};
    reduce(cache, Reduction::AddF, sums[0], operand);
    cache.commit();
    return sums[0];
  };
  EXPECT_EQ(add(0x1p-127F, 0x1p-126F), 0x1p-126F);
  EXPECT_EQ(add(0x1p-103F, 0x1.8p-127F), 0x1p-103F);
  EXPECT_EQ(std::bit_cast<uint32_t>(add(0x1p-126F, -0x1.8p-126F)), 0x80000000);
  EXPECT_TRUE(std::isnan(add(INFINITY, -INFINITY)));
  EXPECT_EQ(add(0x1p-1074, 0x1p-1074), 0x1p-1073);
}

TEST(ReductionCacheTest, RedoesInOrderWhatAnotherWriteOutdates) {
  // The second element shares the first one's word, and keeps changing.
  alignas(8) std::array<uint32_t, 2> pair = {};
  uint32_t expected = 0, changes = 0;
  {
    std::jthread other([&](const std::stop_token &stop) {
      for (; !stop.stop_requested(); ++changes)
        ++std::atomic_ref(pair[1]);
    });
    ReductionCache cache;
    for (uint32_t step = 0; step < 1'000'000; ++step) {
      reduce(cache, step % 3 ? Reduction::Add : Reduction::Xor, pair[0], step);
      expected = step % 3 ? expected + step : expected ^ step;
    }
    cache.commit();
  }
  EXPECT_EQ(pair, (std::array{expected, changes}));
}

TEST(ReductionCacheTest, KeepsTheOrderOfMoreWordsThanItHolds) {
  ReductionCache cache;
  std::vector<uint64_t> words(30'000), expected = words;
  std::mt19937 random(words.size());
  for (uint64_t step = 0; step < 200'000; ++step) {
    size_t index = random() % (step < 100'000 ? words.size() : 100);
    reduce(cache, step % 2 ? Reduction::Add : Reduction::Xor, words[index],
           step);
    expected[index] =
        step % 2 ? expected[index] + step : expected[index] ^ step;
  }
  cache.commit();
  EXPECT_EQ(words, expected);
}

TEST(ReductionCacheTest, LosesNothingBesideOtherAtomics) {
  constexpr uint32_t kRounds = 100'000;
  alignas(8) std::array<uint32_t, 2> counts = {};
  auto defer = [&] {
    ReductionCache cache;
    for (uint32_t round = 0; round < kRounds; ++round)
      reduce(cache, Reduction::Add, counts[round % 2], 1U);
    cache.commit();
  };
  {
    std::jthread first(defer), second(defer);
    for (uint32_t round = 0; round < kRounds; ++round)
      ++std::atomic_ref(counts[0]);
  }
  EXPECT_EQ(counts, (std::array{2 * kRounds, kRounds}));
}

TEST(ReductionCacheTest, DiscardedReductionsNeverArrive) {
  ReductionCache cache;
  uint64_t word = 0;
  reduce(cache, Reduction::Or, word, uint64_t{1});
  cache.discard();
  reduce(cache, Reduction::Or, word, uint64_t{2});
  cache.commit();
  EXPECT_EQ(word, 2U);
}

} // namespace
} // namespace ptxjit::runtime
