//===- BlockSchedulerTest.cpp - Barriers, collectives and progress --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestGrid.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {
namespace {

using abi::kExited;
using abi::Wait;
using Values = std::vector<uint32_t>;

constexpr uint32_t kAllLanes = ~0U;

/// The parameter is the width of a gang.
class BlockSchedulerTest : public testing::TestWithParam<uint32_t> {
protected:
  Error run(uint32_t threads, std::initializer_list<Wait> waits,
            const TestGrid::Step &step) {
    grid.config.block = {threads, 1, 1};
    grid.gangWidth = GetParam();
    results.assign(threads, kAllLanes);
    return grid.runResumable(waits, step);
  }

  /// Runs `first` as region 0; in any other, a thread keeps its result and
  /// exits.
  Error meet(uint32_t threads, std::initializer_list<Wait> waits,
             const TestGrid::Step &first) {
    return run(threads, waits, [&](const TestThread &thread) {
      if (thread.region == 0)
        return first(thread);
      results[thread.index] = thread.getResult();
      return kExited;
    });
  }

  /// What four lanes get from a collective on `values`.
  Values combine(Wait kind, const Values &values,
                 const Values &operands = Values(4)) {
    EXPECT_FALSE(meet(4, {kind}, [&](const TestThread &thread) {
      thread.offer(kAllLanes, operands[thread.lane], values[thread.lane]);
      return 1U;
    }));
    return results;
  }

  TestGrid grid;
  Values results;
};

INSTANTIATE_TEST_SUITE_P(Widths, BlockSchedulerTest, testing::Values(1, 8, 32));

TEST_P(BlockSchedulerTest, BarrierCountsVotesOfAllWarps) {
  ASSERT_FALSE(meet(70, {Wait::Barrier}, [](const TestThread &thread) {
    thread.offer(0, 0, thread.index % 2);
    return 1U;
  }));
  EXPECT_EQ(results, Values(70, 35));
}

TEST_P(BlockSchedulerTest, ExitedThreadsReleaseBarrier) {
  ASSERT_FALSE(meet(96, {Wait::Barrier}, [](const TestThread &thread) {
    thread.offer(0, 0, 1);
    return thread.index < 40 ? 1 : kExited;
  }));
  EXPECT_EQ(results[0], 40U);
  EXPECT_EQ(results[39], 40U);
}

TEST_P(BlockSchedulerTest, LanesMeetFromDifferentRegions) {
  for (Wait wait : {Wait::Barrier, Wait::ReduceAdd}) {
    ASSERT_FALSE(meet(32, {wait, wait}, [&](const TestThread &thread) {
      thread.offer(wait == Wait::Barrier ? 3 : kAllLanes, 0, 1);
      return 1 + thread.lane % 2;
    }));
    EXPECT_EQ(results, Values(32, 32));
  }
}

TEST_P(BlockSchedulerTest, ArrivingWarpGoesOnAndCountsInFull) {
  // The second warp has one thread, and the first waits only for it to arrive.
  Values order;
  ASSERT_FALSE(
      run(33, {Wait::Barrier, Wait::Arrive}, [&](const TestThread &thread) {
        thread.offer(1, 64);
        if (thread.region == 0)
          return thread.index < 32 ? 1U : 2U;
        order.push_back(thread.index);
        return kExited;
      }));
  ASSERT_EQ(order.size(), 33U);
  EXPECT_EQ(order.front(), 32U);
}

TEST_P(BlockSchedulerTest, Collectives) {
  constexpr uint32_t kMinusOne = ~0U;
  EXPECT_EQ(combine(Wait::Shuffle, {5, 6, 7, 8}, {3, 0, 0, 2}),
            Values({8, 5, 5, 7}));
  EXPECT_EQ(combine(Wait::Vote, {1, 0, 9, 0}), Values(4, 0b0101));
  EXPECT_EQ(combine(Wait::Match, {1, 2, 1, 1}, {0, 0, 0, 1}),
            Values({0b0101, 0b0010, 0b0101, 0b1000}));
  EXPECT_EQ(combine(Wait::ReduceAnd, {7, 6, 14, 6}), Values(4, 6));
  EXPECT_EQ(combine(Wait::ReduceOr, {1, 2, 2, 8}), Values(4, 11));
  EXPECT_EQ(combine(Wait::ReduceXor, {1, 2, 2, 8}), Values(4, 9));
  EXPECT_EQ(combine(Wait::ReduceMinS, {3, kMinusOne, 2, 4}),
            Values(4, kMinusOne));
  EXPECT_EQ(combine(Wait::ReduceMaxS, {3, kMinusOne, 2, 4}), Values(4, 4));
  EXPECT_EQ(combine(Wait::ReduceMinU, {3, kMinusOne, 2, 4}), Values(4, 2));
  EXPECT_EQ(combine(Wait::ReduceMaxU, {3, kMinusOne, 2, 4}),
            Values(4, kMinusOne));
}

TEST_P(BlockSchedulerTest, DisjointMasksMeetApart) {
  ASSERT_FALSE(meet(4, {Wait::ReduceAdd}, [](const TestThread &thread) {
    thread.offer(thread.lane < 2 ? 0b0011 : 0b1100, 0, thread.lane);
    return 1U;
  }));
  EXPECT_EQ(results, Values({1, 1, 5, 5}));
}

TEST_P(BlockSchedulerTest, LanesThatFellBehindRunFirst) {
  Values regions;
  ASSERT_FALSE(run(2, {Wait::None, Wait::None}, [&](const TestThread &thread) {
    regions.push_back(thread.region);
    if (thread.region == 0)
      return 2 - thread.lane;
    return thread.region == 1 ? 2 : kExited;
  }));
  EXPECT_EQ(regions, Values({0, 0, 1, 2, 2}));
}

TEST_P(BlockSchedulerTest, EveryPollerGetsItsTurn) {
  // Each thread waits for the one above it.
  uint32_t turn = 63;
  ASSERT_FALSE(run(64, {Wait::Poll, Wait::Poll}, [&](const TestThread &thread) {
    if (turn != thread.index)
      return 1 + thread.index % 2;
    --turn;
    return kExited;
  }));
  EXPECT_EQ(turn, ~0U);
}

TEST_P(BlockSchedulerTest, BlocksWaitForLaterOnesOnOneWorker) {
  constexpr uint32_t kBlocks = 100;
  grid.config.grid = {kBlocks, 1, 1};
  uint32_t arrived = 0;
  uint32_t left = 0;
  ASSERT_FALSE(run(1, {Wait::Poll}, [&](const TestThread &thread) {
    arrived += thread.region == 0 ? 1 : 0;
    if (arrived < kBlocks)
      return 1U;
    ++left;
    return kExited;
  }));
  EXPECT_EQ(left, kBlocks);
}

TEST_P(BlockSchedulerTest, DeadlockSaysWhoWaitsWhere) {
  Error error =
      meet(64, {Wait::Barrier, Wait::WarpSync}, [](const TestThread &thread) {
        thread.offer(thread.index == 5 ? kAllLanes : 2);
        return thread.index == 5 ? 2U : 1U;
      });
  EXPECT_EQ(error.code, ErrorCode::LaunchFailed);
  EXPECT_EQ(
      error.message,
      "deadlock in kernel 'k', block (0,0,0):\n"
      "  k.ptx:10: threads 0-4, 6-63 wait at barrier 2 for the whole block\n"
      "  k.ptx:20: thread 5 waits for the lanes 0xffffffff of the warp");
}

TEST_P(BlockSchedulerTest, DirectCodeGoesOnOnceStoppedThreadsCatchUp) {
  constexpr uint32_t kBarrier = 1, kPoll = 2;
  grid.config.block = {70, 1, 1};
  grid.gangWidth = GetParam();
  // Threads 0 to 39 have stopped, and each waits for the one above it.
  uint32_t turn = 39;
  Values turnsAtBarrier;
  ASSERT_FALSE(grid.runResumable(
      {Wait::Direct, Wait::Poll},
      [&](const TestThread &thread) {
        if (turn != thread.index)
          return kPoll;
        --turn;
        return thread.index < 32 ? kExited : kBarrier;
      },
      [&](abi::BlockContext &block) {
        if (block.resumeRegion == 0)
          return stopThreads(block, [&](const TestThread &thread) {
            return thread.index < 40 ? kPoll : kBarrier;
          });
        turnsAtBarrier.push_back(turn);
        return abi::Status::Ok;
      }));
  EXPECT_EQ(turnsAtBarrier, Values{~0U});
}

TEST_P(BlockSchedulerTest, DirectCodeThatKeepsStoppingGivesWay) {
  grid.config.grid = {2, 1, 1};
  grid.gangWidth = GetParam();
  bool released = false;
  unsigned runs = 0;
  ASSERT_FALSE(grid.runResumable(
      {Wait::Direct, Wait::Poll}, [](const TestThread &) { return 1U; },
      [&](abi::BlockContext &block) {
        released |= block.ctaid[0] == 1;
        ++runs;
        return released
                   ? abi::Status::Ok
                   : stopThreads(block, [](const TestThread &) { return 2U; });
      }));
  EXPECT_LT(runs, 100U);
}

TEST_P(BlockSchedulerTest, StoppedThreadsCanDeadlock) {
  grid.config.block = {32, 1, 1};
  Error error = grid.runResumable(
      {Wait::Direct, Wait::WarpSync}, {}, [](abi::BlockContext &block) {
        return stopThreads(block, [](const TestThread &thread) {
          thread.offer(thread.index == 5 ? kAllLanes : 2, /*operand=*/7);
          return thread.index == 5 ? 2U : 1U;
        });
      });
  EXPECT_EQ(
      error.message,
      "deadlock in kernel 'k', block (0,0,0):\n"
      "  k.ptx:10: threads 0-4, 6-31 wait at barrier 2 for the whole block\n"
      "  k.ptx:20: thread 5 waits for the lanes 0xffffffff of the warp");
}

} // namespace
} // namespace ptxjit::runtime
