//===- GridTest.cpp - Handing out blocks, and surviving faults ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TestGrid.h"

#include "llvm/Support/thread.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <csignal>
#include <thread>

namespace ptxjit::runtime {
namespace {

using abi::BlockContext;
using abi::Status;

TEST(GridTest, RunsEveryBlockOnce) {
  for (unsigned workers : {1, 4}) {
    TestGrid grid(workers);
    grid.config.grid = {7, 13, 5};
    std::vector<std::atomic<int>> visits(getVolume(grid.config.grid));
    constexpr int kLaunches = 50;
    for (int launch = 0; launch < kLaunches; ++launch)
      ASSERT_FALSE(grid.runDirect([&](BlockContext &block) {
        ++visits.at(block.ctaid[0] +
                    7 * (block.ctaid[1] + 13 * block.ctaid[2]));
        return Status::Ok;
      }));
    for (const std::atomic<int> &count : visits)
      EXPECT_EQ(count, kLaunches);
  }
}

TEST(GridTest, AHandoverLeavesExactlyTheLaterBlocks) {
  constexpr uint64_t kBlocks = 10'000, kEnough = 1000, kUnit = 7;
  for (unsigned workers : {1, 4}) {
    TestGrid grid(workers);
    grid.config.grid = {kBlocks, 1, 1};
    // A later launch would otherwise be divided into shares.
    for (int launch = 0; launch < 3; ++launch) {
      auto ask = [](uint64_t started) { return started < kEnough ? 0 : kUnit; };
      Handover handover{ask};
      grid.handover = &handover;
      std::vector<std::atomic<int>> visits(kBlocks);
      ASSERT_FALSE(grid.runDirect([&](BlockContext &block) {
        ++visits.at(block.ctaid[0]);
        return Status::Ok;
      }));
      uint64_t first = handover.firstLeft.value_or(0);
      EXPECT_GE(first, kEnough);
      EXPECT_EQ(first % kUnit, 0U);
      for (uint64_t block = 0; block < kBlocks; ++block)
        ASSERT_EQ(visits[block], block < first) << block;
    }
  }
}

TEST(GridTest, UsesAllWorkersAtOnce) {
  constexpr unsigned kWorkers = 3;
  TestGrid grid(kWorkers);
  grid.config.grid = {kWorkers, 1, 1};
  std::atomic<unsigned> seen = 0;
  ASSERT_FALSE(grid.runDirect([&](BlockContext &block) {
    seen |= 1U << block.worker;
    while (std::popcount(seen.load()) < int{kWorkers})
      std::this_thread::yield();
    return Status::Ok;
  }));
  EXPECT_EQ(seen, 0b111U);
}

TEST(GridTest, WorkersStartOnSharesOfTheirOwnAfterTheFirstLaunch) {
  constexpr uint32_t kBlocks = 64;
  TestGrid grid(2);
  grid.config.grid = {kBlocks, 1, 1};
  auto findLaterStart = [&] {
    std::atomic<unsigned> seen = 0;
    std::array<uint32_t, 2> starts = {};
    EXPECT_FALSE(grid.runDirect([&](BlockContext &block) {
      if (!(seen.fetch_or(1U << block.worker) >> block.worker & 1))
        starts.at(block.worker) = block.ctaid[0];
      // A launch that seems short would get no helper.
      do
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      while (seen != 0b11);
      return Status::Ok;
    }));
    return std::max(starts[0], starts[1]);
  };
  EXPECT_LT(findLaterStart(), kBlocks / 2);
  EXPECT_EQ(findLaterStart(), kBlocks / 2);
}

TEST(GridTest, TeamsGetTheirHelpersWhetherThoseWatchOrSleep) {
  WorkerPool pool(3);
  auto runPairs = [&] {
    for (int pause = 0; pause < 400; ++pause) {
      std::atomic<unsigned> seen = 0;
      auto meet = [&](unsigned worker) {
        seen |= 1U << worker;
        while (std::popcount(seen.load()) < 2)
          std::this_thread::yield();
      };
      Team team(pool, meet);
      team.recruit(1);
      team.run();
      EXPECT_EQ(seen, 0b11U);
      std::this_thread::sleep_for(std::chrono::microseconds(pause));
    }
  };
  std::jthread other(runPairs);
  runPairs();
}

TEST(GridTest, KernelsRoundToNearestWhateverTheCallerDoes) {
  volatile float one = 1;
  volatile float sum = 0;
  auto add = [&] { sum = one + 1e-10F; };
  std::fesetround(FE_UPWARD);
  EXPECT_FALSE(TestGrid().runDirect([&](BlockContext &) {
    add();
    return Status::Ok;
  }));
  float inKernel = sum;
  add();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(inKernel, 1);
  EXPECT_GT(float{sum}, 1);
}

TEST(GridTest, KernelsNeedLittleOfTheCallersStack) {
  if (LLVM_THREAD_SANITIZER_BUILD || LLVM_ADDRESS_SANITIZER_BUILD)
    GTEST_SKIP() << "the sanitizers do not support changes of stack";
  static constexpr size_t kFrameBytes = 128 << 10;
  size_t written = 0;
  llvm::thread(std::optional<unsigned>(kFrameBytes / 4), [&] {
    EXPECT_FALSE(TestGrid().runDirect([&](BlockContext &) {
      volatile char frame[kFrameBytes];
      for (; written < kFrameBytes; ++written)
        frame[kFrameBytes - 1 - written] = 0;
      return Status(frame[0]);
    }));
  }).join();
  EXPECT_EQ(written, kFrameBytes);
}

TEST(GridTest, TrapNamesItsPlace) {
  TestGrid grid;
  grid.config = {.grid = {2, 3, 1}, .block = {4, 4, 1}};
  Error error = grid.runDirect([](BlockContext &block) {
    block.faultLine = 17;
    block.faultThread = 6;
    return block.ctaid[1] == 2 ? Status::Trap : Status::Ok;
  });
  EXPECT_EQ(error.code, ErrorCode::LaunchFailed);
  EXPECT_EQ(error.message,
            "k.ptx:17: trap in kernel 'k', block (0,2,0), thread (2,1,0)");
}

TEST(GridTest, RunningOffAnAllocationIsCaughtEachTime) {
  Memory memory;
  char *buffer = *memory.allocate(100, MemoryKind::Device, nullptr);
  for (unsigned workers : {1, 2, 1}) {
    TestGrid grid(workers);
    grid.config.grid = {64, 1, 1};
    Error error = grid.runDirect([&](BlockContext &) -> Status {
      for (volatile char *byte = buffer;; ++byte)
        (void)*byte;
    });
    EXPECT_EQ(error.code, ErrorCode::IllegalAddress) << error.message;
  }
}

static Status storeToNull(BlockContext &block) {
  *static_cast<volatile char *>(block.globals) = 0;
  return Status::Ok;
}

TEST(GridTest, AFaultLeavesTheCallersStateAlone) {
  std::thread([] {
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    std::fesetround(FE_UPWARD);
    EXPECT_EQ(TestGrid().runDirect(storeToNull).code,
              ErrorCode::IllegalAddress);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    EXPECT_TRUE(sigismember(&mask, SIGBUS));
    EXPECT_FALSE(sigismember(&mask, SIGSEGV));
  }).join();
}

TEST(GridDeathTest, OtherSignalsReachTheEarlierHandler) {
  // A fresh process, in which our handlers are not yet installed.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto faultOutsideKernel = [] {
    (void)TestGrid().runDirect([](BlockContext &) { return Status::Ok; });
    Result<Mapping> mapping = Mapping::create(1);
    *static_cast<volatile char *>(mapping->data() - 1) = 0;
  };
  EXPECT_EXIT(faultOutsideKernel(), testing::KilledBySignal(SIGSEGV), "");
  EXPECT_EXIT(
      (std::signal(SIGSEGV, [](int) { _exit(42); }), faultOutsideKernel()),
      testing::ExitedWithCode(42), "");
}

} // namespace
} // namespace ptxjit::runtime
