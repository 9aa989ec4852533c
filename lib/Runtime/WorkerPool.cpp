//===- WorkerPool.cpp - Workers from TBB ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WorkerPool.h"

#include "HostLimits.h"

#include "llvm/Support/ThreadPool.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <functional>
#include <optional>

namespace ptxjit::runtime {

#if LLVM_THREAD_SANITIZER_BUILD
/// TSan cannot see how TBB synchronises, and would report correct code.
struct WorkerPool::Threads : llvm::StdThreadPool {
  explicit Threads(int size)
      : StdThreadPool(llvm::hardware_concurrency(size - 1)) {}

  void enqueue(std::function<void()> task) { async(std::move(task)); }
};
#else
struct WorkerPool::Threads {
  explicit Threads(int size) : arena(size - 1, /*reserved_for_masters=*/0) {
    // The limit is the whole process's, so it is only ever raised.
    if (size > tbb::info::default_concurrency())
      limit.emplace(tbb::global_control::max_allowed_parallelism, size);
  }

  void enqueue(std::function<void()> task) { arena.enqueue(std::move(task)); }

  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
};
#endif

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
