//===- WorkerPool.cpp - The threads that run blocks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WorkerPool.h"

#include "Runtime/Support/HostLimits.h"

#include "llvm/Support/ThreadPool.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <functional>
#include <optional>
#include <unistd.h>

namespace ptxjit::runtime {

/// TBB's threads are shared with the program, and so is the limit on their
/// number, which is not ours to change. TSan cannot see how they synchronise,
/// and a forked child has lost them.
static bool canUseTbb(unsigned size) {
  static const pid_t firstProcess = getpid();
  return !LLVM_THREAD_SANITIZER_BUILD && getpid() == firstProcess &&
         size <= static_cast<unsigned>(tbb::info::default_concurrency());
}

struct WorkerPool::Threads {
  explicit Threads(unsigned size) {
    if (canUseTbb(size))
      arena.emplace(size - 1, /*reserved_for_masters=*/0);
    else
      own.emplace(llvm::hardware_concurrency(size - 1));
  }

  void enqueue(std::function<void()> task) {
    if (arena)
      arena->enqueue(std::move(task));
    else
      own->async(std::move(task));
  }

  std::optional<tbb::task_arena> arena;
  std::optional<llvm::StdThreadPool> own;
};

WorkerPool::WorkerPool(unsigned size)
    : size(size ? size : getUsableCores()),
      board(std::make_shared<JobBoard>(this->size - 1)) {
  if (this->size > 1)
    threads = std::make_unique<Threads>(this->size);
}

WorkerPool::~WorkerPool() = default;

void WorkerPool::wake(unsigned count) {
  while (count--)
    threads->enqueue([board = board] { board->help(); });
}

void Team::recruit(uint64_t helpers) {
  job.wanted = std::min<uint64_t>(helpers, pool.getSize() - 1);
  if (job.wanted)
    pool.wake(pool.board->post(job));
}

void Team::run() {
  job.work(0);
  if (job.wanted)
    pool.board->finish(job);
}

} // namespace ptxjit::runtime
