//===- Fork.h - Staying usable in a forked child --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A child has only the thread that forked, so it inherits locks that nobody
// will release, and objects whose threads are gone.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_FORK_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_FORK_H

#include "llvm/ADT/FunctionExtras.h"

#include <mutex>

namespace ptxjit::runtime {

/// While it lives, other threads' calls of `fork` wait, so no child finds this
/// thread's work half done. It may be nested.
class ForkDelay {
public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay &) = delete;
  ForkDelay &operator=(const ForkDelay &) = delete;
};

/// A lock that no child inherits from another thread.
class ForkSafeLock {
public:
  explicit ForkSafeLock(std::mutex &mutex) : lock(mutex) {}

private:
  ForkDelay delay;
  std::scoped_lock<std::mutex> lock;
};

/// While it lives, this thread delays forks only while it holds a lock, or is
/// initialising a static object. So a child finds none of those half done, and
/// `fork` need not wait for long work whose result the child can do without.
class LocksDelayForks {
public:
  LocksDelayForks();
  ~LocksDelayForks();
  LocksDelayForks(const LocksDelayForks &) = delete;
  LocksDelayForks &operator=(const LocksDelayForks &) = delete;

  /// For the functions in WatchLocks.cpp.
  static void beforeLock();
  static void afterUnlock();
};

/// Has a function called in each child that is forked while this lives, before
/// `fork` returns there.
class ForkHook {
public:
  explicit ForkHook(llvm::unique_function<void() const> inChild);
  ~ForkHook();
  ForkHook(const ForkHook &) = delete;
  ForkHook &operator=(const ForkHook &) = delete;

  const llvm::unique_function<void() const> inChild;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_FORK_H
