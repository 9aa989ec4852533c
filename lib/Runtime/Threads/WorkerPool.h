//===- WorkerPool.h - The threads that run blocks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_THREADS_WORKERPOOL_H
#define PTXJIT_LIB_RUNTIME_THREADS_WORKERPOOL_H

#include "JobBoard.h"

#include <memory>

namespace ptxjit::runtime {

/// The thread that starts a job is its first worker, so a pool of size n has
/// n - 1 threads, its *helpers*.
class WorkerPool {
public:
  /// With a `size` of 0, one worker for each core that the process may use.
  explicit WorkerPool(unsigned size);
  ~WorkerPool();

  unsigned getSize() const { return size; }

private:
  friend class Team;
  struct Threads;

  /// Sets `count` more helpers to look at the board.
  void wake(unsigned count);

  unsigned size;
  /// Shared with the helpers, which may outlive the pool.
  std::shared_ptr<JobBoard> board;
  std::unique_ptr<Threads> threads;
};

/// The workers of one job. Helpers come when they can, or never, so `work` must
/// take its pieces from a common supply, until there are none.
class Team {
public:
  /// `work` is given the worker's index; 0 is the caller of `run`.
  Team(WorkerPool &pool, llvm::function_ref<void(unsigned)> work)
      : pool(pool), job{work} {}

  /// Asks for up to `helpers` more workers. Only worker 0 may, and only once.
  void recruit(uint64_t helpers);
  /// Works, and then waits for the helpers that came.
  void run();

private:
  WorkerPool &pool;
  Job job;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_THREADS_WORKERPOOL_H
