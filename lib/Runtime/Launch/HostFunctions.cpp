//===- HostFunctions.cpp - What kernels call in the runtime ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These run inside a `FaultGuard`, so none may hold a lock, the C library's
// included, while it reads through a kernel's pointer.
//
//===----------------------------------------------------------------------===//

#include "HostFunctions.h"
#include "ptxjit/ABI/Clocks.h"
#include "ptxjit/ABI/DeviceCalls.h"

#include "BulkCopies.h"
#include "DeviceCalls.h"
#include "GridLaunch.h"
#include "Observer.h"
#include "Printf.h"
#include "ReductionCache.h"
#include "Runtime/Signals/FaultGuard.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include "llvm/ADT/StringSwitch.h"

#include <bit>
#include <chrono>
#include <cstdio>

namespace ptxjit::runtime {

using abi::BlockContext;

static HostServices &getServices(const BlockContext *context) {
  return *static_cast<HostServices *>(context->host);
}

static char *toPointer(uint64_t address) {
  return std::bit_cast<char *>(address);
}

static uint64_t devicePrintf(BlockContext *context, uint32_t,
                             const uint64_t *inputs) {
  if (!inputs[0])
    return -1;
  std::string text;
  unsigned count = formatDevicePrintf(
      toPointer(inputs[0]), toPointer(inputs[1]), toPointer(inputs[2]), text);
  // One write, so that the output of two workers does not mix.
  std::fwrite(text.data(), 1, text.size(), stdout);
  getServices(context).printed = true;
  return count;
}

static uint64_t deviceMalloc(BlockContext *context, uint32_t,
                             const uint64_t *inputs) {
  return std::bit_cast<uint64_t>(getServices(context).heap.allocate(inputs[0]));
}

static uint64_t deviceAlignedMalloc(BlockContext *context, uint32_t,
                                    const uint64_t *inputs) {
  return std::bit_cast<uint64_t>(
      getServices(context).heap.allocate(inputs[0], inputs[1]));
}

static uint64_t deviceFree(BlockContext *context, uint32_t,
                           const uint64_t *inputs) {
  char *address = toPointer(inputs[0]);
  if (address && !getServices(context).heap.free(address))
    FaultGuard::raiseInvalidAccess(address);
  return 0;
}

static uint64_t assertFail(BlockContext *context, uint32_t thread,
                           const uint64_t *inputs) {
  auto read = [&](unsigned input) {
    return std::string(inputs[input] ? toPointer(inputs[input]) : "");
  };
  const uint32_t *block = context->ctaid;
  Dim3 index = getThreadIndex(*context, thread);
  std::fprintf(stderr,
               "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] "
               "Assertion `%s` failed.\n",
               read(1).c_str(), static_cast<uint32_t>(inputs[2]),
               read(3).c_str(), block[0], block[1], block[2], index[0],
               index[1], index[2], read(0).c_str());
  return 0;
}

/// A graph's conditional handle is the address of its value.
static uint64_t setConditional(BlockContext *, uint32_t,
                               const uint64_t *inputs) {
  std::atomic_ref(*std::bit_cast<uint32_t *>(inputs[0]))
      .store(inputs[1], std::memory_order_relaxed);
  return 0;
}

/// In nanoseconds, so the device's clock runs at 1 GHz.
template <typename Clock>
static uint64_t readClock(BlockContext *, uint32_t, const uint64_t *) {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

static uint64_t reduce(BlockContext *, uint32_t, const uint64_t *inputs) {
  getPerThread<ReductionCache>().add(
      *reinterpret_cast<const abi::ReductionRecord *>(inputs));
  return 0;
}

static uint64_t commitReductions(BlockContext *, uint32_t, const uint64_t *) {
  getPerThread<ReductionCache>().commit();
  return 0;
}

template <DeviceCall Call>
static uint64_t callDeviceRuntime(BlockContext *context, uint32_t thread,
                                  const uint64_t *inputs) {
  return static_cast<ObservedBlock *>(context)
      ->launch->config.deviceRuntime->answer(Call, *context, thread, inputs);
}

static abi::HostFunction findDeviceCall(llvm::StringRef name) {
  return llvm::StringSwitch<abi::HostFunction>(name)
#define DEVICE_CALL(name, parameters, result)                                  \
  .Case(#name, callDeviceRuntime<DeviceCall::name>)
#include "ptxjit/ABI/DeviceCalls.def"
      .Default(nullptr);
}

abi::HostFunction findHostFunction(std::string_view name) {
  if (llvm::StringRef rest = name; rest.consume_front(abi::kDeviceCallPrefix))
    return findDeviceCall(rest);
  return llvm::StringSwitch<abi::HostFunction>(name)
      .Case("vprintf", devicePrintf)
      .Case("malloc", deviceMalloc)
      .Case("aligned_malloc", deviceAlignedMalloc)
      .Case("free", deviceFree)
      .Case("assertfail", assertFail)
      .Case("set_conditional", setConditional)
      .Case(abi::kClockFunction, readClock<std::chrono::steady_clock>)
      .Case(abi::kTimerFunction, readClock<std::chrono::system_clock>)
      .Case(abi::kReduceFunction, reduce)
      .Case(abi::kCommitFunction, commitReductions)
      .Case(abi::kBulkFunction, copyBytes)
      .Case(abi::kTensorFunction, copyTensor)
      .Case(abi::kProbeFunction, handleProbe)
      .Case(abi::kStepFunction, handleStep)
      .Case(abi::kSetFunction, handleSet)
      .Default(nullptr);
}

} // namespace ptxjit::runtime
