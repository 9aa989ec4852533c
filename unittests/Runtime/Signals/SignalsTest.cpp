//===- SignalsTest.cpp - Sharing signals with the program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Signals/Signals.h"

#include "llvm/Support/Compiler.h"

#include <gtest/gtest.h>

namespace ptxjit::runtime {

namespace {

constexpr int kSignal = SIGUSR1;

/// A letter for each handler that has run, and "-" for our filter.
std::string calls;

void intercept() {
  interceptSignal(kSignal, [](int, siginfo_t *, void *) {
    calls += '-';
    return false;
  });
}

std::string send() {
  calls.clear();
  raise(kSignal);
  return calls;
}

template <char Letter>
void note(int) {
  calls += Letter;
}

/// A handler that goes on to the one that it replaced.
template <char Letter>
struct Chained {
  static void install() {
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int number, siginfo_t *info, void *context) {
      calls += Letter;
      earlier.sa_sigaction(number, info, context);
    };
    sigaction(kSignal, &action, &earlier);
  }

  static inline struct sigaction earlier;
};

class SignalsTest : public testing::Test {
protected:
  void SetUp() override {
    if (LLVM_THREAD_SANITIZER_BUILD)
      GTEST_SKIP() << "the sanitizer runs handlers in its own way";
    signal(kSignal, note<'a'>);
  }
  void TearDown() override { signal(kSignal, SIG_DFL); }
};

TEST_F(SignalsTest, ChainsReachEachHandlerOnce) {
  intercept();
  Chained<'b'>::install();
  intercept();
  Chained<'c'>::install();
  intercept();
  EXPECT_EQ(send(), "-c-b-a");
  sigaction(kSignal, &Chained<'b'>::earlier, nullptr);
  intercept();
  EXPECT_EQ(send(), "-a");
}

TEST_F(SignalsTest, AnActionMayComeAndGoWithoutEnd) {
  intercept();
  for (int round = 0; round < 1000; ++round) {
    auto *earlier = signal(kSignal, note<'b'>);
    intercept();
    ASSERT_EQ(send(), "-b");
    signal(kSignal, earlier);
    intercept();
    ASSERT_EQ(send(), "-a");
  }
}

TEST_F(SignalsTest, ReleasingPutsTheActionBack) {
  intercept();
  EXPECT_TRUE(isHandled(kSignal));
  releaseSignal(kSignal);
  EXPECT_EQ(signal(kSignal, SIG_IGN), note<'a'>);
  intercept();
  EXPECT_FALSE(isHandled(kSignal));
  EXPECT_EQ(send(), "-");
}

TEST_F(SignalsTest, AHandlerRunsWithItsOwnMask) {
  struct sigaction action = {};
  sigaddset(&action.sa_mask, SIGUSR2);
  action.sa_handler = [](int) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (int number : {kSignal, SIGUSR2, SIGTERM})
      calls += sigismember(&mask, number) ? '1' : '0';
  };
  sigaction(kSignal, &action, nullptr);
  intercept();
  EXPECT_EQ(send(), "-110");
}

TEST_F(SignalsTest, AHandlerMayBeForOneSignalOnly) {
  struct sigaction action = {};
  action.sa_handler = note<'b'>;
  action.sa_flags = SA_RESETHAND;
  sigaction(kSignal, &action, nullptr);
  intercept();
  EXPECT_EQ(send(), "-b");
  EXPECT_EXIT(send(), testing::KilledBySignal(kSignal), "");
}

} // namespace

} // namespace ptxjit::runtime
