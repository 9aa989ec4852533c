//===- Background.cpp - Threads that compile while a program goes on ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Background.h"

#include "Runtime/Support/HostLimits.h"
#include "Runtime/Support/RunCompiler.h"

#include <csignal>
#include <deque>
#include <pthread.h>

namespace ptxjit::runtime {

static void *runJob(void *opaque) {
  LocksDelayForks locks;
  DefaultFloatEnvironment environment;
  std::unique_ptr<BackgroundJob> job(static_cast<BackgroundJob *>(opaque));
  (*job)();
  return nullptr;
}

bool startInBackground(BackgroundJob job) {
  // The program's signals are for its own threads.
  sigset_t signals;
  sigfillset(&signals);
  for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
    sigdelset(&signals, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &signals);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kCompilerStackBytes);
  auto *owned = new BackgroundJob(std::move(job));
  pthread_t thread;
  bool started = pthread_create(&thread, &attributes, runJob, owned) == 0;
  pthread_attr_destroy(&attributes);
  if (!started)
    delete owned;
  return started;
}

namespace {
struct JobQueue {
  std::mutex mutex;
  std::deque<BackgroundJob> jobs;
  unsigned threads = 0;
  ForkHook hook{[this] {
    jobs.clear();
    threads = 0;
  }};
};
} // namespace

/// Never destroyed, since jobs run while the program exits.
static JobQueue &getQueue() {
  static auto *queue = new JobQueue;
  return *queue;
}

/// With none left, the calling thread is to end.
static BackgroundJob takeJob() {
  JobQueue &queue = getQueue();
  ForkSafeLock lock(queue.mutex);
  if (queue.jobs.empty()) {
    --queue.threads;
    return nullptr;
  }
  BackgroundJob job = std::move(queue.jobs.front());
  queue.jobs.pop_front();
  return job;
}

void queueInBackground(BackgroundJob job) {
  ForkDelay delay;
  JobQueue &queue = getQueue();
  std::scoped_lock lock(queue.mutex);
  queue.jobs.push_back(std::move(job));
  if (queue.threads < std::max(1U, getUsableCores() / 2))
    queue.threads += startInBackground([] {
      while (BackgroundJob next = takeJob())
        next();
    });
}

} // namespace ptxjit::runtime
