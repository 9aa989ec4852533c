//===- Device.cpp - The CPU as a GPU --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Devices/Device.h"

#include "Runtime/Threads/WorkerPool.h"
#include "ptxjit/JIT/Compiler.h"

#include "llvm/TargetParser/Host.h"

#include <numeric>

namespace ptxjit::runtime {

Result<std::unique_ptr<Device>> Device::createOn(std::shared_ptr<Host> host,
                                                 const Options &options,
                                                 int ordinal) {
  if (llvm::Error error = checkOptions(options.compile, /*toRun=*/true))
    return Error{ErrorCode::InvalidValue, llvm::toString(std::move(error))};
  return std::unique_ptr<Device>(new Device(std::move(host), options, ordinal));
}

Result<std::unique_ptr<Device>> Device::create(const Options &options) {
  return createOn(std::make_shared<Host>(options), options, /*ordinal=*/0);
}

Result<std::unique_ptr<Device>> Device::createSibling(const Options &options,
                                                      int ordinal) const {
  if (!host->suits(options))
    return Error{ErrorCode::InvalidValue,
                 "the devices of one host must agree on threads, checks and "
                 "the schedule's seed"};
  return createOn(host, options, ordinal);
}

std::string Device::getName() const {
  const std::string &cpu = options.compile.cpu;
  return "ptx-jit on " +
         (cpu.empty() ? llvm::sys::getHostCPUName().str() : cpu);
}

unsigned Device::getWorkerCount() const { return host->getWorkers().getSize(); }

unsigned Device::getMultiprocessorCount() const {
  // Programs divide it by the size of their clusters to size a grid.
  return std::lcm(getWorkerCount(),
                  getLimits().hasClusters() ? kPortableClusterBlocks : 1);
}

} // namespace ptxjit::runtime
