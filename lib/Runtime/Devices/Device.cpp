//===- Device.cpp - The CPU as a GPU --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Devices/Device.h"

#include "Runtime/Inspection/Findings.h"
#include "Runtime/Support/Fork.h"
#include "Runtime/Threads/Dispatcher.h"
#include "Runtime/Threads/WorkerPool.h"
#include "ptxjit/JIT/Compiler.h"

#include "llvm/TargetParser/Host.h"

namespace ptxjit::runtime {

Result<std::unique_ptr<Device>> Device::create(const Options &options) {
  if (llvm::Error error = checkOptions(options.compile, /*toRun=*/true))
    return Error{ErrorCode::InvalidValue, llvm::toString(std::move(error))};
  return std::unique_ptr<Device>(new Device(options));
}

Device::Device(const Options &options)
    : options(options), memory(options.compile.checks) {
  prepareThreads();
  forkHook = std::make_unique<ForkHook>([this] { prepareThreads(); });
  if (options.compile.checks.leak)
    reportLeaksAtExit(&memory);
}

Device::~Device() {
  if (options.compile.checks.leak)
    reportLeaksAtExit(nullptr);
}

void Device::prepareThreads() {
  // What a child inherits cannot be destroyed without its threads.
  std::ignore = workers.release();
  std::ignore = dispatcher.release();
  workers = std::make_unique<WorkerPool>(options.threads);
  dispatcher = std::make_unique<Dispatcher>(options.scheduleSeed);
}

std::string Device::getName() const {
  const std::string &cpu = options.compile.cpu;
  return "ptx-jit on " +
         (cpu.empty() ? llvm::sys::getHostCPUName().str() : cpu);
}

unsigned Device::getWorkerCount() const { return workers->getSize(); }

} // namespace ptxjit::runtime
