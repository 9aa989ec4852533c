//===- NativeKernel.cpp - Host code in place of a kernel ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Streams/NativeKernel.h"

#include "Runtime/Inspection/Findings.h"
#include "Runtime/Inspection/Inspection.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Memory/Bounds.h"
#include "Runtime/Signals/FaultGuard.h"
#include "Runtime/Support/FloatMode.h"
#include "Runtime/Support/HostStack.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Threads/WorkerPool.h"
#include "Submit.h"
#include "ptxjit/Runtime/Streams/Capture.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <cstring>

namespace ptxjit::runtime {

/// The CPU's libraries keep blocks of matrices on the stack.
static constexpr size_t kStackBytes = size_t{1} << 20;

static void runNatively(Context &context, const char *kernel,
                        llvm::function_ref<void()> body) {
  DefaultFloatMode mode;
  runWithStack(kStackBytes, [&] {
    try {
      body();
    } catch (const std::bad_alloc &) {
      context.setFault(makeError(ErrorCode::OutOfMemory,
                                 "{0} has run out of scratch memory", kernel));
    }
  });
}

static char *getRun(const Runs &runs, size_t index) {
  return static_cast<char *>(const_cast<void *>(runs.start)) +
         index * runs.pitch;
}

/// Changes nothing. TSan would hold a lock of its own when this faults.
[[clang::disable_sanitizer_instrumentation]] static void
touch(volatile char *byte, bool writes) {
  char value = *byte;
  if (writes)
    __sync_bool_compare_and_swap(byte, value, value);
}

/// Touches each page of `runs`, as a kernel would.
static bool isAccessible(const Runs &runs, bool writes) {
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  auto touchAll = [&] {
    for (size_t index = 0; index < (runs.pitch ? runs.count : 1); ++index) {
      char *run = getRun(runs, index);
      for (size_t offset = 0; offset < runs.bytes; offset += page)
        touch(run + offset, writes);
      touch(run + runs.bytes - 1, writes);
    }
  };
  static const std::atomic<uint32_t> neverCancelled = 0;
  auto &guard = getPerThread<FaultGuard>();
  guard.reviewSignals();
  return !guard.run(touchAll, {&neverCancelled, {}});
}

static std::string describePlace(const Memory &memory, const char *address) {
  std::optional<Allocation> near = findNearby(memory, address);
  if (!near)
    return llvm::formatv("address {0:x} is in no allocation",
                         reinterpret_cast<uintptr_t>(address));
  return llvm::formatv("it reaches offset {0} of {1}{2}", address - near->base,
                       describeAllocation(*near),
                       near->freed ? ", which was freed" : "");
}

bool NativeRun::mayAccess(const char *argument, const Runs &runs,
                          bool writes) const {
  if (runs.bytes == 0 || runs.count == 0)
    return true;
  const Memory &memory = context.getHost().getMemory();
  std::optional<char *> stray = findOutOfBounds(
      memory, context.services->heap, getRun(runs, 0),
      llvm::SaturatingMultiplyAdd(runs.count - 1, runs.pitch, runs.bytes),
      writes ? Protection::ReadWrite : Protection::Read);
  // As for any kernel, only the check minds memory that is mapped.
  Checks checks = context.getDevice().getOptions().compile.checks;
  if (!stray || (!checks.memory && isAccessible(runs, writes)))
    return true;
  Error fault =
      makeError(ErrorCode::IllegalAddress, "invalid {0} of '{1}' in {2}\n  {3}",
                writes ? "write" : "read", argument, kernel,
                describePlace(memory, *stray));
  if (!forgiveFault(fault, checks))
    context.setFault(std::move(fault));
  return false;
}

/// Passes each part of `runs` that the init check tracks: its allocation, and
/// which of its bytes are written. Stops once `body` returns false.
template <typename Body>
static void forEachTrackedRun(const Context &context, const Runs &runs,
                              Body body) {
  if (!context.getDevice().getOptions().compile.checks.init)
    return;
  std::optional<Allocation> allocation;
  for (size_t index = 0; index < runs.count; ++index) {
    const char *run = getRun(runs, index);
    for (size_t done = 0; done < runs.bytes;) {
      if (!allocation || !allocation->contains(run + done, 1))
        allocation = context.getHost().getMemory().find(run + done);
      if (!allocation)
        return;
      size_t offset = run + done - allocation->base;
      size_t bytes = std::min(runs.bytes - done, allocation->bytes - offset);
      if (bytes == 0 ||
          (allocation->written != nullptr &&
           !body(*allocation, std::span(allocation->written + offset, bytes))))
        return;
      done += bytes;
    }
  }
}

bool NativeRun::mayRead(const char *argument, const Runs &runs) const {
  if (!mayAccess(argument, runs, /*writes=*/false))
    return false;
  forEachTrackedRun(
      context, runs, [&](Allocation &allocation, std::span<bool> written) {
        const auto *unwritten = static_cast<const bool *>(
            std::memchr(written.data(), false, written.size()));
        if (unwritten != nullptr && countFinding(argument, kernel))
          printFinding(llvm::formatv(
              "read of unwritten memory of '{0}' in {1}\n  it is at offset {2} "
              "of {3}",
              argument, kernel, unwritten - allocation.written,
              describeAllocation(allocation)));
        return !unwritten;
      });
  return true;
}

bool NativeRun::mayWrite(const char *argument, const Runs &runs) const {
  if (!mayAccess(argument, runs, /*writes=*/true))
    return false;
  forEachTrackedRun(context, runs, [&](Allocation &, std::span<bool> written) {
    std::ranges::fill(written, true);
    return true;
  });
  return true;
}

unsigned NativeRun::getWorkerCount() const {
  return context.getHost().getWorkers().getSize();
}

void NativeRun::forEach(
    size_t count, const std::function<void(size_t, unsigned)> &body) const {
  std::atomic<size_t> next = 0;
  auto takeIndices = [&](unsigned worker) {
    runNatively(context, kernel, [&] {
      for (size_t index; !context.hasFaulted() && (index = next++) < count;)
        body(index, worker);
    });
  };
  Team team(context.getHost().getWorkers(), takeIndices);
  if (count > 1)
    team.recruit(count - 1);
  team.run();
}

Error Stream::launch(const NativeWork &work, Completion completion) {
  if (context.captures->isAnyActive())
    if (auto outcome = context.captures->add(*this, work, completion))
      return *outcome;
  return submit(
      [kernel = work.kernel](Context &context) {
        runNatively(context, kernel->name,
                    [&] { kernel->body(NativeRun(context, kernel->name)); });
      },
      completion == Completion::Sync);
}

} // namespace ptxjit::runtime
