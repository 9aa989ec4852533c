//===- Watchdog.cpp - Stopping launches that do not end -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Watchdog.h"

#include "FaultGuard.h"
#include "Runtime/Support/Fork.h"
#include "Signals.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace ptxjit::runtime {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

static constexpr auto kTick = 50ms;
/// While workers are being signalled.
static constexpr auto kShortTick = 200us;
/// A program that handles Ctrl-C may want a launch to finish, and this is how
/// long that may take.
static constexpr auto kGraceTime = 1s;

static std::atomic<bool> sawCtrlC = false;

/// Ctrl-C ends a program that has no handler. But one like Python's only takes
/// note, for a thread that is waiting for us, so we listen in.
static void listenForCtrlC(bool wanted) {
  if (!wanted || !isHandled(SIGINT))
    return releaseSignal(SIGINT);
  interceptSignal(SIGINT, [](int, siginfo_t *, void *) {
    sawCtrlC = true;
    return false;
  });
}

namespace {

class Watchdog {
public:
  /// Never destroyed, like its thread. A forked child gets one of its own.
  static Watchdog &get();

  void add(const Watch &watch) {
    std::scoped_lock lock(mutex);
    watches.push_back(&watch);
    if (std::exchange(busy, true))
      return;
    sawCtrlC = false;
    wake.notify_one();
  }
  void remove(const Watch &watch) {
    std::scoped_lock lock(mutex);
    std::erase(watches, &watch);
  }

private:
  Watchdog();
  [[noreturn]] void serve();
  bool look();

  std::mutex mutex;
  std::condition_variable wake;
  std::vector<const Watch *> watches;
  /// Whether a launch has run since the last look.
  bool busy = false;
  std::optional<Clock::time_point> ctrlCTime;
};

} // namespace

Watchdog &Watchdog::get() {
  static std::atomic<Watchdog *> instance = nullptr;
  static std::mutex creation;
  if (!instance) {
    ForkSafeLock lock(creation);
    static const auto *hook [[maybe_unused]] =
        new ForkHook([] { instance = nullptr; });
    if (!instance)
      instance = new Watchdog;
  }
  return *instance;
}

Watchdog::Watchdog() {
  // The program's signals are not for this thread, which inherits the mask.
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  std::thread([this] { serve(); }).detach();
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

void Watchdog::serve() {
  std::unique_lock lock(mutex);
  for (bool stopping = false;; stopping = look()) {
    wake.wait(lock, [&] { return busy; });
    busy = !watches.empty();
    lock.unlock();
    std::this_thread::sleep_for(stopping ? kShortTick : kTick);
    lock.lock();
    busy |= !watches.empty();
  }
}

/// Returns whether some launch is being stopped.
bool Watchdog::look() {
  Clock::time_point now = Clock::now();
  if (sawCtrlC.exchange(false) && !ctrlCTime)
    ctrlCTime = now;
  bool graceIsOver = ctrlCTime && now - *ctrlCTime > kGraceTime;
  bool stopping = false, anyIsLong = false;
  for (const Watch *watch : watches) {
    anyIsLong |= now - watch->start > kTick / 2;
    if (watch->timeout > 0s && now - watch->start > watch->timeout)
      watch->stop(Watch::Reason::Timeout);
    else if (graceIsOver && watch->start < *ctrlCTime)
      watch->stop(Watch::Reason::CtrlC);
    if (watch->cancelled) {
      FaultGuard::interrupt(watch->cancelled);
      stopping = true;
    }
  }
  if (graceIsOver || watches.empty())
    ctrlCTime.reset();
  if (!watches.empty())
    FaultGuard::catchFaults();
  listenForCtrlC(anyIsLong);
  return stopping;
}

Watch::Watch(const std::atomic<uint32_t> &cancelled,
             std::chrono::duration<double> timeout,
             llvm::function_ref<void(Reason)> stop)
    : cancelled(cancelled), timeout(timeout), stop(stop) {
  Watchdog::get().add(*this);
}

Watch::~Watch() { Watchdog::get().remove(*this); }

} // namespace ptxjit::runtime
