//===- Host.cpp - What the devices of a process share ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Devices/Host.h"

#include "Runtime/Inspection/Findings.h"
#include "Runtime/Support/Fork.h"
#include "Runtime/Threads/Dispatcher.h"
#include "Runtime/Threads/WorkerPool.h"

namespace ptxjit::runtime {

Host::Host(const Options &options)
    : settings(options), memory(settings.checks) {
  prepareThreads();
  forkHook = std::make_unique<ForkHook>([this] { prepareThreads(); });
  if (settings.checks != Checks())
    checked =
        std::make_unique<CheckedHost>(memory, dispatcher, settings.checks);
}

Host::~Host() = default;

void Host::prepareThreads() {
  // What a child inherits cannot be destroyed without its threads.
  std::ignore = workers.release();
  std::ignore = dispatcher.release();
  workers = std::make_unique<WorkerPool>(settings.threads);
  dispatcher = std::make_unique<Dispatcher>(settings.scheduleSeed);
}

} // namespace ptxjit::runtime
