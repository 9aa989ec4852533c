//===- ClusterTest.cpp - The blocks of a cluster, together ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestGrid.h"
#include "ptxjit/ABI/Barriers.h"

#include <gtest/gtest.h>

#include <mutex>
#include <set>

namespace ptxjit::runtime {
namespace {

using abi::kExited;
using abi::Wait;

TEST(ClusterTest, BlocksOfAClusterShareAWorkerAndLieApartByRank) {
  TestGrid grid(/*workers=*/2);
  grid.config.grid = {4, 6, 1};
  grid.config.cluster = {2, 3, 1};
  std::mutex mutex;
  std::map<Dim3, std::set<std::pair<uint32_t, const char *>>> clusters;
  std::set<Dim3> blocks;
  ASSERT_FALSE(grid.runDirect([&](abi::BlockContext &block) {
    auto [x, y, z] = block.ctaid;
    EXPECT_EQ(block.clusterRank, (x % 2) + (y % 3 * 2));
    std::scoped_lock lock(mutex);
    blocks.insert({x, y, z});
    clusters[{x / 2, y / 3, z}].emplace(
        block.worker,
        block.shared - (size_t{block.clusterRank} << abi::kRankShift));
    return abi::Status::Ok;
  }));
  EXPECT_EQ(blocks.size(), 24U);
  for (const auto &[index, homes] : clusters)
    EXPECT_EQ(homes.size(), 1U);
}

TEST(ClusterTest, WaitEndsOnceAllHaveArrivedOrExited) {
  TestGrid grid;
  grid.config = {
      .grid = {3, 1, 1}, .block = {40, 1, 1}, .cluster = {{3, 1, 1}}};
  unsigned started = 0, left = 0;
  ASSERT_FALSE(grid.runResumable(
      {Wait::Arrive, Wait::Barrier}, [&](const TestThread &thread) {
        if (thread.region == 0) {
          ++started;
          thread.offer(abi::kClusterBarrier);
          return thread.block.clusterRank == 1 || thread.index == 7 ? kExited
                                                                    : 1;
        }
        if (thread.region == 1) {
          thread.offer(abi::kClusterWait);
          return 2U;
        }
        EXPECT_EQ(started, 120U);
        ++left;
        return kExited;
      }));
  EXPECT_EQ(left, 78U);
}

TEST(ClusterTest, BlockThatPollsGivesWayToTheNext) {
  TestGrid grid;
  grid.config = {.grid = {2, 1, 1}, .cluster = {{2, 1, 1}}};
  unsigned turn = 0;
  // The blocks count in turn, and the second goes first.
  ASSERT_FALSE(grid.runResumable({Wait::Poll}, [&](const TestThread &thread) {
    turn += turn % 2 != thread.block.clusterRank && turn < 100;
    return turn < 100 ? 1 : kExited;
  }));
  EXPECT_EQ(turn, 100U);
}

} // namespace
} // namespace ptxjit::runtime
