//===- Fork.cpp - Staying usable in a forked child ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fork.h"

#include "llvm/Support/SaveAndRestore.h"

#include <pthread.h>
#include <shared_mutex>
#include <vector>

namespace ptxjit::runtime {

namespace {
struct ForkState {
  /// Delays share it, and a thread that forks has it alone.
  std::shared_mutex gate;
  std::mutex hooksMutex;
  std::vector<const ForkHook *> hooks;
};
} // namespace

static thread_local unsigned delays = 0;
static thread_local bool watchesLocks = false;

static ForkState &getState();

/// A thread that delays forks can still fork, from a signal handler.
static void prepareFork() {
  if (delays == 0)
    getState().gate.lock();
}

static void resumeParent() {
  if (delays == 0)
    getState().gate.unlock();
}

static void startChild() {
  ForkState &state = getState();
  new (&state.gate) std::shared_mutex;
  if (delays > 0)
    state.gate.lock_shared();
  for (const ForkHook *hook : state.hooks)
    hook->inChild();
}

/// Never destroyed, since a program may fork while it exits.
static ForkState &getState() {
  static auto *state = [] {
    pthread_atfork(prepareFork, resumeParent, startChild);
    return new ForkState;
  }();
  return *state;
}

/// The gate is a lock too, which must not count.
static void beginDelay() {
  if (delays++ > 0)
    return;
  llvm::SaveAndRestore unwatched(watchesLocks, false);
  getState().gate.lock_shared();
}

static void endDelay() {
  if (--delays > 0)
    return;
  llvm::SaveAndRestore unwatched(watchesLocks, false);
  getState().gate.unlock_shared();
}

ForkDelay::ForkDelay() { beginDelay(); }
ForkDelay::~ForkDelay() { endDelay(); }

LocksDelayForks::LocksDelayForks() { watchesLocks = true; }
LocksDelayForks::~LocksDelayForks() { watchesLocks = false; }

void LocksDelayForks::beforeLock() {
  if (watchesLocks)
    beginDelay();
}

void LocksDelayForks::afterUnlock() {
  if (watchesLocks)
    endDelay();
}

ForkHook::ForkHook(llvm::unique_function<void() const> inChild)
    : inChild(std::move(inChild)) {
  ForkSafeLock lock(getState().hooksMutex);
  getState().hooks.push_back(this);
}

ForkHook::~ForkHook() {
  ForkSafeLock lock(getState().hooksMutex);
  std::erase(getState().hooks, this);
}

} // namespace ptxjit::runtime
