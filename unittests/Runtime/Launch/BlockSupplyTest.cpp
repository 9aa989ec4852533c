//===- BlockSupplyTest.cpp - Tests of the order of blocks -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Launch/BlockSupply.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

#include <thread>

using namespace ptxjit::runtime;

static uint64_t takeThree(uint64_t) { return 3; }

TEST(BlockSupply, OneShareIsTakenInOrder) {
  BlockSupply supply(7);
  unsigned home = 5;
  for (uint64_t first : {0, 3, 6}) {
    BlockRange range = supply.take(home, takeThree);
    EXPECT_EQ(range.first, first);
    EXPECT_EQ(range.count, std::min<uint64_t>(3, 7 - first));
  }
  EXPECT_EQ(supply.take(home, takeThree).count, 0U);
}

TEST(BlockSupply, AWorkerStartsAtHomeAndThenHelpsTheOthers) {
  BlockSupply supply(12);
  unsigned home = 0;
  EXPECT_EQ(supply.take(home, takeThree).first, 0U);
  supply.divide(3);
  home = 1;
  for (uint64_t first : {6, 9, 3})
    EXPECT_EQ(supply.take(home, takeThree).first, first);
  EXPECT_EQ(supply.take(home, takeThree).count, 0U);
}

TEST(BlockSupply, EachBlockIsTakenOnce) {
  constexpr unsigned kWorkers = 5;
  for (uint64_t blocks : {0, 2, 5, 10'007}) {
    BlockSupply supply(blocks);
    supply.divide(kWorkers);
    std::vector<std::atomic<unsigned>> taken(blocks);
    auto work = [&](unsigned home) {
      for (BlockRange range; (range = supply.take(home, takeThree)).count > 0;)
        for (uint64_t block : llvm::seq(range.first, range.first + range.count))
          ++taken.at(block);
    };
    {
      // One never comes.
      std::vector<std::jthread> workers(kWorkers - 1);
      for (auto [home, worker] : llvm::enumerate(workers))
        worker = std::jthread(work, home);
    }
    EXPECT_EQ(static_cast<uint64_t>(llvm::count(taken, 1U)), blocks);
  }
}
