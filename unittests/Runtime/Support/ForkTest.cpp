//===- ForkTest.cpp - Launching in a forked child -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Threads/Background.h"
#include "ptxjit/Runtime/Executable.h"

#include "llvm/Support/Compiler.h"

#include <gtest/gtest.h>

#include <mutex>
#include <sys/wait.h>
#include <thread>

namespace ptxjit::runtime {

namespace {

constexpr const char *kKernels = R"(
.version 7.0
.target sm_80
.address_size 64
.entry count(.param .u64 total) {
  .reg .b64 p;
  ld.param.u64 p, [total];
  red.global.add.u32 [p], 1;
}
.entry endless() {
again:
  bra again;
}
)";

class ForkTest : public testing::Test {
protected:
  void SetUp() override {
    if (LLVM_THREAD_SANITIZER_BUILD || LLVM_ADDRESS_SANITIZER_BUILD)
      GTEST_SKIP() << "the sanitizers do not support forks with threads";
  }

  static Executable load(const char *timeout) {
    return *Executable::load(kKernels, {.name = "k.ptx",
                                        .flags = {{"--timeout", timeout},
                                                  {"--threads", "2"},
                                                  {"--no-cache", "1"}}});
  }

  static bool counts(const Executable &executable, unsigned threads = 32) {
    uint32_t total = 0;
    return !executable.launch("count", {{64}, {threads}}, &total) &&
           total == 64 * threads;
  }

  /// Whether `test` gives true in a child.
  template <typename Test>
  static bool holdsInChild(Test test) {
    pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(test() ? 0 : 1);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
  }
};

TEST_F(ForkTest, TimeoutsFireInAChild) {
  Executable executable = load("0.1");
  auto timesOut = [&] {
    return executable.launch("endless", {{4}, {1}}).code ==
           ErrorCode::LaunchTimeout;
  };
  EXPECT_TRUE(timesOut());
  EXPECT_TRUE(holdsInChild(timesOut));
}

TEST_F(ForkTest, AChildLaunchesWhateverAnotherThreadWasDoing) {
  Executable executable = load("0");
  std::atomic<unsigned> steps = 0;
  std::jthread other([&](const std::stop_token &stop) {
    for (; !stop.stop_requested(); ++steps) {
      // It compiles, runs, and reports faults.
      EXPECT_TRUE(counts(executable, 1 + steps % 8));
      if (steps % 16 == 0)
        EXPECT_EQ(executable.launch("count", {{1}, {1}}, uint64_t{0}).code,
                  ErrorCode::IllegalAddress);
    }
  });
  for (int child = 0; child < 40 || steps < 40; ++child)
    if (!holdsInChild([&] { return counts(executable, 1); }))
      FAIL() << "child " << child;
}

TEST_F(ForkTest, AChildFindsNoLockOfTheBackgroundHeld) {
  struct Shared {
    std::mutex mutex;
    std::atomic<bool> done = false;
  };
  auto shared = std::make_shared<Shared>();
  // It never ends by itself, so a fork that waited for it would not either.
  ASSERT_TRUE(startInBackground([shared] {
    while (!shared->done) {
      std::scoped_lock lock(shared->mutex);
      std::this_thread::yield();
    }
  }));
  for (int child = 0; child < 20; ++child)
    EXPECT_TRUE(holdsInChild([&] { return shared->mutex.try_lock(); }));
  shared->done = true;
}

} // namespace

} // namespace ptxjit::runtime
