//===- Interrupts.cpp - Ctrl-C during a launch ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Python acts on a signal only between bytecodes, which a kernel that never
// ends would prevent. Cancelling takes locks, so the handler leaves it to a
// thread.
//
//===----------------------------------------------------------------------===//

#include "Interrupts.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include <pthread.h>
#include <semaphore.h>

namespace ptxjit::python {

namespace {
/// The thread that cancels, and what it shares with the main one.
struct Canceller {
  Canceller() {
    sem_init(&wakeUps, /*pshared=*/0, /*value=*/0);
    std::thread([this] { watch(); }).detach();
  }

  [[noreturn]] void watch() {
    while (true) {
      sem_wait(&wakeUps);
      std::scoped_lock lock(mutex);
      if (running && interrupted)
        running->cancel();
    }
  }

  void setRunning(const runtime::Executable *executable) {
    std::scoped_lock lock(mutex);
    running = executable;
    interrupted = false;
  }

  sem_t wakeUps;
  std::mutex mutex;
  const runtime::Executable *running = nullptr;
  /// Tells a signal for this launch from a late one for the last.
  std::atomic<bool> interrupted = false;
};
} // namespace

static struct sigaction pythonAction;
/// Never destroyed, like its thread.
static Canceller *canceller;
/// False in a forked child, whose `canceller` has lost its thread.
static bool hasThread = false;

static void onInterrupt(int signal) {
  pythonAction.sa_handler(signal);
  canceller->interrupted = true;
  sem_post(&canceller->wakeUps);
}

CancelOnInterrupt::CancelOnInterrupt(const runtime::Executable &executable) {
  if (!canceller)
    pthread_atfork(nullptr, nullptr, [] { hasThread = false; });
  if (!std::exchange(hasThread, true))
    canceller = new Canceller;
  canceller->setRunning(&executable);
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  // Native code may have replaced the handler behind Python's back.
  listens = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
            !(action.sa_flags & SA_SIGINFO);
  if (!listens)
    return;
  // Ours is still there in a child that was forked during a launch.
  if (action.sa_handler != onInterrupt)
    pythonAction = action;
  action.sa_handler = onInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

CancelOnInterrupt::~CancelOnInterrupt() {
  if (listens)
    sigaction(SIGINT, &pythonAction, nullptr);
  canceller->setRunning(nullptr);
}

} // namespace ptxjit::python
