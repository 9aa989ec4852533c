//===- Context.cpp - Work that fails together -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/Context.h"

#include "HostCallScope.h"
#include "Runtime/Inspection/Findings.h"
#include "Runtime/Inspection/Leaks.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Threads/Dispatcher.h"
#include "ptxjit/Runtime/Streams/Capture.h"

#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

static std::atomic<uint64_t> lastId = 0;

Context::Context(Device &device, FaultHandler onFault)
    : device(device), id(++lastId), onFault(std::move(onFault)),
      captures(std::make_unique<Captures>()),
      services(std::make_unique<HostServices>()),
      legacyStream(std::make_unique<Stream>(*this, StreamKind::Legacy)),
      cleaner(std::make_unique<Stream>(*this, StreamKind::NonBlocking)) {
  if (device.getOptions().compile.checks.memory)
    services->heap.keepChunksApart();
}

Context::~Context() {
  if (!synchronize() && device.getOptions().compile.checks.leak)
    reportLeaks(getHost().getMemory(), this, services->heap.list());
  getHost().getMemory().freeAll(*this);
}

Error Context::setStackBytes(size_t bytes) {
  uint32_t limit = device.getLimits().localBytesPerThread;
  if (bytes > limit)
    return makeError(ErrorCode::InvalidValue,
                     "a stack can have at most {0} bytes, not {1}", limit,
                     bytes);
  bytes = llvm::alignTo(bytes, 16);
  return stackBytes.exchange(bytes) == bytes ? Error::success() : synchronize();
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
  if (Error error = Captures::checkUnsafeCall())
    return error;
  Result<char *> base = getHost().getMemory().allocate(
      bytes, kind, this, Memory::kAlignment, flags);
  if (base && device.getOptions().compile.checks.leak)
    noteCallers(*base);
  return base;
}

Error Context::free(const void *base) {
  if (Error error = Captures::checkUnsafeCall())
    return error;
  Memory &memory = getHost().getMemory();
  std::optional<Allocation> allocation = memory.find(base);
  if (!allocation || !allocation->isStreamOrdered()) {
    if (Error error = synchronize())
      return error;
    return memory.free(base);
  }
  // The program should have waited, but a GPU would keep the memory mapped.
  auto backlog = getHost().getDispatcher().getContextBacklog(id);
  if (!backlog.empty() && !allocation->pool && !allocation->leaving) {
    // The cleaner might discard what the graph's next launch has written.
    keepForPendingWork(memory.getPages(base));
    return memory.free(base);
  }
  cleaner->follow(backlog);
  Error error = cleaner->release(base);
  if (backlog.empty())
    getHost().getDispatcher().wait(
        getHost().getDispatcher().getBacklog(*cleaner->queue));
  return error;
}

void Context::keepForPendingWork(std::shared_ptr<const void> object) {
  Operation operation;
  operation.dependencies = getHost().getDispatcher().getContextBacklog(id);
  if (operation.dependencies.empty())
    return;
  operation.work = [object = std::move(object)] {};
  getHost().getDispatcher().submit(cleaner->queue, std::move(operation));
}

Error Context::synchronize() {
  if (Error error = HostCallScope::checkMayWait())
    return error;
  Dispatcher &dispatcher = getHost().getDispatcher();
  dispatcher.wait(dispatcher.getContextBacklog(id));
  getHost().getMemory().shrinkCaches(/*fully=*/false);
  return getFault();
}

void Context::setFault(Error error) {
  std::call_once(faultOnce, [&] {
    fault = std::move(error);
    faulted.store(true, std::memory_order_release);
    services->cancelled = 1;
    if (device.getOptions().compile.checks.watchesKernels())
      noteFault(fault);
    if (onFault)
      onFault(fault);
  });
}

} // namespace ptxjit::runtime
