//===- Device.h - The CPU as a GPU ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_DEVICES_DEVICE_H
#define PTXJIT_RUNTIME_DEVICES_DEVICE_H

#include "ptxjit/Runtime/Memory/Memory.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"
#include "ptxjit/Runtime/Settings/Options.h"

namespace ptxjit::runtime {

class Dispatcher;
class ForkHook;
class WorkerPool;

/// Owns what contexts share: memory and threads. It must outlive them, and
/// starts no thread before there is work for one. In a forked child it has
/// threads of its own, and none of the work that was queued.
class PTXJIT_API Device {
public:
  static Result<std::unique_ptr<Device>> create(const Options &options);
  ~Device();

  const Options &getOptions() const { return options; }
  const DeviceLimits &getLimits() const { return options.getLimits(); }
  std::string getName() const;
  /// A worker is what a kernel sees as a multiprocessor.
  unsigned getWorkerCount() const;

  Memory &getMemory() { return memory; }
  WorkerPool &getWorkers() { return *workers; }
  Dispatcher &getDispatcher() { return *dispatcher; }

private:
  explicit Device(const Options &options);

  void prepareThreads();

  Options options;
  Memory memory;
  std::unique_ptr<WorkerPool> workers;
  std::unique_ptr<Dispatcher> dispatcher;
  std::unique_ptr<ForkHook> forkHook;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_DEVICES_DEVICE_H
