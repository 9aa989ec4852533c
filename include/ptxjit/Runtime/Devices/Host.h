//===- Host.h - What the devices of a process share -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_DEVICES_HOST_H
#define PTXJIT_RUNTIME_DEVICES_HOST_H

#include "ptxjit/Runtime/Memory/Memory.h"
#include "ptxjit/Runtime/Settings/Options.h"

namespace ptxjit::runtime {

class Dispatcher;
class ForkHook;
class WorkerPool;
struct CheckedHost;

/// The machine's memory and threads. It starts no thread before there is work
/// for one. In a forked child it has threads of its own, and none of the work
/// that was queued.
class PTXJIT_API Host {
public:
  explicit Host(const Options &options);
  ~Host();

  /// Whether a host that is made with `options` would be like this one.
  bool suits(const Options &options) const {
    return Settings(options) == settings;
  }

  Memory &getMemory() { return memory; }
  WorkerPool &getWorkers() { return *workers; }
  Dispatcher &getDispatcher() { return *dispatcher; }

private:
  /// The options that concern it.
  struct Settings {
    explicit Settings(const Options &options)
        : threads(options.threads), scheduleSeed(options.scheduleSeed),
          checks(options.compile.checks) {}
    bool operator==(const Settings &) const = default;

    unsigned threads;
    std::optional<uint32_t> scheduleSeed;
    Checks checks;
  };

  void prepareThreads();

  const Settings settings;
  Memory memory;
  std::unique_ptr<WorkerPool> workers;
  std::unique_ptr<Dispatcher> dispatcher;
  std::unique_ptr<ForkHook> forkHook;
  std::unique_ptr<CheckedHost> checked;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_DEVICES_HOST_H
