//===- WatchLocks.cpp - Tell forks of the locks that LLVM takes -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM and MLIR have locks of the whole process, and know nothing of `fork`. So
// the linker sends the library's calls that take or release one here. A lock is
// never only tried while `LocksDelayForks` lives.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Support/Fork.h"

#include <cstdint>
#include <pthread.h>

using ptxjit::runtime::LocksDelayForks;

// NOLINTBEGIN(readability-identifier-naming): the linker's names for them.
#define WATCH_LOCK(name, Type)                                                 \
  extern "C" int __real_##name(Type);                                          \
  extern "C" int __wrap_##name(Type lock) {                                    \
    LocksDelayForks::beforeLock();                                             \
    return __real_##name(lock);                                                \
  }

#define WATCH_UNLOCK(name, Type)                                               \
  extern "C" int __real_##name(Type);                                          \
  extern "C" int __wrap_##name(Type lock) {                                    \
    int result = __real_##name(lock);                                          \
    LocksDelayForks::afterUnlock();                                            \
    return result;                                                             \
  }

WATCH_LOCK(pthread_mutex_lock, pthread_mutex_t *)
WATCH_UNLOCK(pthread_mutex_unlock, pthread_mutex_t *)
WATCH_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t *)
WATCH_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t *)
WATCH_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t *)

extern "C" int __real_pthread_once(pthread_once_t *, void (*)());
extern "C" int __wrap_pthread_once(pthread_once_t *once, void (*run)()) {
  LocksDelayForks::beforeLock();
  int result = __real_pthread_once(once, run);
  LocksDelayForks::afterUnlock();
  return result;
}

extern "C" int __real___cxa_guard_acquire(int64_t *);
extern "C" int __wrap___cxa_guard_acquire(int64_t *guard) {
  LocksDelayForks::beforeLock();
  int mustInitialize = __real___cxa_guard_acquire(guard);
  if (!mustInitialize)
    LocksDelayForks::afterUnlock();
  return mustInitialize;
}

extern "C" void __real___cxa_guard_release(int64_t *);
extern "C" void __wrap___cxa_guard_release(int64_t *guard) {
  __real___cxa_guard_release(guard);
  LocksDelayForks::afterUnlock();
}
// NOLINTEND(readability-identifier-naming)
