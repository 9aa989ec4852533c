//===- Context.cpp - Work that fails together -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Context.h"

#include "Dispatcher.h"
#include "HostCallScope.h"
#include "HostFunctions.h"
#include "Inspection/Findings.h"
#include "MakeError.h"
#include "ptxjit/Runtime/Capture.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

static std::atomic<uint64_t> lastId = 0;

Context::Context(Device &device, FaultHandler onFault)
    : device(device), id(++lastId), onFault(std::move(onFault)),
      captures(std::make_unique<Captures>()),
      services(std::make_unique<HostServices>()),
      legacyStream(std::make_unique<Stream>(*this, StreamKind::Legacy)) {
  if (device.getOptions().compile.checks.memory)
    services->heap.keepChunksApart();
}

Context::~Context() {
  if (!synchronize() && device.getOptions().compile.checks.leak)
    reportLeaks(device.getMemory(), this, services->heap.list());
  device.getMemory().freeAll(*this);
}

Error Context::setStackBytes(size_t bytes) {
  uint32_t limit = device.getLimits().localBytesPerThread;
  if (bytes > limit)
    return makeError(ErrorCode::InvalidValue,
                     "a stack can have at most {0} bytes, not {1}", limit,
                     bytes);
  stackBytes = llvm::alignTo(bytes, 16);
  return Error::success();
}

size_t Context::getHeapBytes() const { return services->heap.getSize(); }

Error Context::setHeapBytes(size_t bytes) {
  if (Error error = synchronize())
    return error;
  if (hasLaunched(KernelService::Heap) || !services->heap.resize(bytes))
    return {ErrorCode::InvalidValue,
            "a kernel that uses the heap has been launched already"};
  return Error::success();
}

Result<char *> Context::allocate(size_t bytes, MemoryKind kind,
                                 unsigned flags) {
  if (hasFaulted())
    return fault;
  if (Error error = captures->checkUnsafeCall())
    return error;
  return device.getMemory().allocate(bytes, kind, this, Memory::kAlignment,
                                     flags);
}

Error Context::free(const void *base) {
  if (Error error = captures->checkUnsafeCall())
    return error;
  if (Error error = synchronize())
    return error;
  return device.getMemory().free(base);
}

Error Context::synchronize() {
  if (Error error = HostCallScope::checkMayWait())
    return error;
  Dispatcher &dispatcher = device.getDispatcher();
  dispatcher.wait(dispatcher.getBacklog(*this));
  return getFault();
}

void Context::setFault(Error error) {
  std::call_once(faultOnce, [&] {
    fault = std::move(error);
    faulted.store(true, std::memory_order_release);
    services->cancelled = 1;
    if (device.getOptions().compile.checks.watchesKernels())
      countFinding(fault.message);
    if (onFault)
      onFault(fault);
  });
}

} // namespace ptxjit::runtime
