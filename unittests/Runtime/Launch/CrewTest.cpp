//===- CrewTest.cpp - Blocks that wait for each other ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestGrid.h"

#include <gtest/gtest.h>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include <thread>

namespace ptxjit::runtime {

namespace {

using abi::kExited;
using abi::Wait;

class CrewTest : public testing::TestWithParam<unsigned> {
protected:
  Error run(uint32_t blocks, const TestGrid::Step &step) {
    grid.config.grid = {blocks, 1, 1};
    return grid.runResumable({Wait::Poll}, step);
  }

  TestGrid grid{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Workers, CrewTest, testing::Values(1, 2, 8, 64));

TEST_P(CrewTest, AChainOfBlocksEnds) {
  constexpr uint32_t kBlocks = 50'000;
  std::atomic<uint32_t> done = 0;
  ASSERT_FALSE(run(kBlocks, [&](const TestThread &thread) {
    if (done != thread.block.ctaid[0])
      return 1U;
    ++done;
    return kExited;
  }));
  EXPECT_EQ(done, kBlocks);
}

TEST_P(CrewTest, NobodyRunsAheadOfAWorkerThatIsOffItsCore) {
  std::atomic<uint32_t> started = 0, done = 0;
  uint32_t startedMeanwhile = 0;
  ASSERT_FALSE(run(10'000, [&](const TestThread &thread) {
    started += thread.region == 0;
    if (thread.region == 0 && thread.block.ctaid[0] == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      startedMeanwhile = started;
    }
    if (done != thread.block.ctaid[0])
      return 1U;
    ++done;
    return kExited;
  }));
  // A worker that comes back from a rest may start one more.
  EXPECT_LE(startedMeanwhile, 2 * GetParam());
}

TEST_P(CrewTest, BlocksMeetAgainAndAgain) {
  constexpr uint32_t kBlocks = 100, kRounds = 200;
  std::atomic<uint32_t> arrivals = 0;
  std::vector<uint32_t> rounds(kBlocks);
  ASSERT_FALSE(run(kBlocks, [&](const TestThread &thread) {
    uint32_t &round = rounds[thread.block.ctaid[0]];
    if (arrivals < round * kBlocks)
      return 1U;
    if (round == kRounds)
      return kExited;
    ++round;
    ++arrivals;
    return 1U;
  }));
  EXPECT_EQ(arrivals, kBlocks * kRounds);
}

TEST_P(CrewTest, BlocksOfALargeGridWaitForLaterOnes) {
  constexpr uint32_t kBlocks = 2100, kAhead = 100;
  std::atomic<uint32_t> started = 0;
  ASSERT_FALSE(run(kBlocks, [&](const TestThread &thread) {
    started += thread.region == 0;
    return thread.block.ctaid[0] < kAhead && started < 2 * kAhead ? 1 : kExited;
  }));
  EXPECT_EQ(started, kBlocks);
}

TEST_P(CrewTest, ALoopThatSeemsNotToPollGivesWay) {
  std::atomic<bool> released = false;
  grid.config.grid = {GetParam() + 1, 1, 1};
  ASSERT_FALSE(grid.runResumable({Wait::None}, [&](const TestThread &thread) {
    if (thread.block.ctaid[0] == GetParam())
      released = true;
    return released ? kExited : 1;
  }));
  EXPECT_TRUE(released);
}

TEST_P(CrewTest, AFaultEndsTheWait) {
  Error error = run(1000, [&](const TestThread &thread) {
    if (thread.block.ctaid[0] == 20)
      *static_cast<volatile char *>(thread.block.globals) = 0;
    return 1U;
  });
  EXPECT_EQ(error.code, ErrorCode::IllegalAddress);
}

TEST(LoneWorkerTest, AnIdleLoopOfTwoRegionsSoonGivesWay) {
  constexpr uint32_t kTop = 1, kLatch = 2;
  TestGrid grid;
  grid.config.grid = {2, 1, 1};
  bool released = false;
  unsigned polls = 0;
  ASSERT_FALSE(grid.runResumable({Wait::None, Wait::Poll},
                                 [&](const TestThread &thread) {
                                   released |= thread.block.ctaid[0] == 1;
                                   polls += thread.region == kLatch;
                                   if (thread.region != kTop)
                                     return kTop;
                                   return released ? kExited : kLatch;
                                 }));
  EXPECT_LT(polls, 100U);
}

TEST(WorkerPoolTest, LeavesTheProgramsLimitOnTbbAlone) {
  using Control = tbb::global_control;
  size_t cores = tbb::info::default_concurrency();
  Control own(Control::max_allowed_parallelism, cores + 8);
  WorkerPool pool(cores + 2);
  EXPECT_EQ(Control::active_value(Control::max_allowed_parallelism), cores + 8);
}

} // namespace

} // namespace ptxjit::runtime
