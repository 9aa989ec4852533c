//===- JobBoard.cpp - Where helpers find work -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "JobBoard.h"

#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <mutex>
#include <thread>

namespace ptxjit::runtime {

/// Waits for `isDone`, but not much longer than it would take to sleep and be
/// woken. Returns whether it came true.
static bool spinUntil(llvm::function_ref<bool()> isDone) {
  using Clock = std::chrono::steady_clock;
  auto end = Clock::now() + std::chrono::microseconds(200);
  while (!isDone()) {
    if (Clock::now() > end)
      return false;
    std::this_thread::yield();
  }
  return true;
}

unsigned JobBoard::post(Job &job) {
  std::scoped_lock lock(mutex);
  offers.push_back(&job);
  hasOffers = true;
  wanted += job.wanted;
  unsigned before = called;
  called = std::clamp(wanted, called, helpers);
  return called - before;
}

void JobBoard::finish(Job &job) {
  {
    std::scoped_lock lock(mutex);
    llvm::erase(offers, &job);
    hasOffers = !offers.empty();
    wanted -= job.wanted;
  }
  if (spinUntil([&] { return job.working == 0; }))
    return;
  for (uint32_t seen = departures; job.working != 0; seen = departures)
    departures.wait(seen);
}

/// Returns the job, if one comes, and the index among its workers.
std::pair<Job *, unsigned> JobBoard::join() {
  while (true) {
    bool isEarly = spinUntil([&] { return hasOffers.load(); });
    std::scoped_lock lock(mutex);
    if (!offers.empty()) {
      Job *job = offers.front();
      ++job->working;
      if (++job->joined == job->wanted) {
        offers.erase(offers.begin());
        hasOffers = !offers.empty();
      }
      return {job, job->joined};
    }
    if (!isEarly) {
      --called;
      return {};
    }
  }
}

void JobBoard::help() {
  while (true) {
    auto [job, index] = join();
    if (!job)
      return;
    job->work(index);
    if (--job->working == 0) {
      ++departures;
      departures.notify_all();
    }
  }
}

} // namespace ptxjit::runtime
