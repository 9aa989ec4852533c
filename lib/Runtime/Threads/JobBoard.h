//===- JobBoard.h - Where helpers find work -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_THREADS_JOBBOARD_H
#define PTXJIT_LIB_RUNTIME_THREADS_JOBBOARD_H

#include "ptxjit/ABI/Kernel.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <oneapi/tbb/spin_mutex.h>

#include <atomic>

namespace ptxjit::runtime {

struct Job {
  llvm::function_ref<void(unsigned)> work;
  /// Counts of helpers.
  unsigned wanted = 0, joined = 0;
  std::atomic<unsigned> working = 0;
};

/// Waking a thread takes longer than many launches do, so a helper that is done
/// watches the board for a while before it leaves.
class JobBoard {
public:
  explicit JobBoard(unsigned helpers) : helpers(helpers) {}

  /// Returns how many more threads must call `help`.
  unsigned post(Job &job);
  /// Takes `job` down, and waits for those who work on it.
  void finish(Job &job);
  /// Works on jobs, until none has come for a while.
  void help();

private:
  std::pair<Job *, unsigned> join();

  const unsigned helpers;
  tbb::spin_mutex mutex;
  /// The jobs that want more helpers, oldest first.
  llvm::SmallVector<Job *> offers;
  /// The helpers that unfinished jobs want, and those that are here or coming.
  unsigned wanted = 0, called = 0;

  /// Helpers watch it without the lock, so it has a cache line to itself.
  alignas(abi::kCacheLine) std::atomic<bool> hasOffers = false;
  /// Changes when a job's last helper leaves. The job may be gone at once.
  alignas(abi::kCacheLine) std::atomic<uint32_t> departures = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_THREADS_JOBBOARD_H
