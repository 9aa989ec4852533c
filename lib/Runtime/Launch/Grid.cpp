//===- Grid.cpp - What the workers of a launch share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Grid.h"

#include "Faults.h"
#include "Runtime/Support/FloatMode.h"
#include "Runtime/Support/HostStack.h"
#include "Runtime/Support/MakeError.h"
#include "Worker.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

/// Waking helpers costs about this long, so a shorter launch does without.
static constexpr std::chrono::nanoseconds kSoloTime(10'000);
/// How often a launch that does without checks that it really is short.
static constexpr unsigned kSoloBatches = 4;
/// A batch is this fraction of a worker's part of what is left of a share.
static constexpr unsigned kBatchesPerShare = 4;
/// This bounds a batch too, since one share may hold much of the work.
static constexpr uint64_t kMinBatchesPerWorker = 16;
/// Better code waits for the batches that are under way.
static constexpr uint64_t kMaxHandoverBatch = 128;
/// The stack for the runtime and the C library under a kernel.
static constexpr size_t kHostStackBytes = size_t{192} << 10;
/// A kernel's frame holds only what its code stores there, and no instruction
/// stores more than this many times its own length.
static constexpr size_t kFrameBytesPerCodeByte = 16;

Grid::Grid(const GridLaunch &launch, WorkerPool &pool, HostServices &services)
    : launch(launch), resumable(!launch.code.layout.resumePoints.empty() ||
                                launch.takesClusters),
      services(services), blocks(launch.slice ? launch.slice->count
                                              : getVolume(launch.countUnits())),
      team(pool, *this) {
  std::ranges::copy(launch.config.block, context.ntid);
  std::ranges::copy(launch.config.grid, context.nctaid);
  std::ranges::copy(launch.config.cluster.value_or(Dim3{1, 1, 1}),
                    context.cluster);
  context.isExplicitCluster = launch.config.cluster.has_value();
  context.dynamicSharedBytes = launch.config.dynamicSharedBytes;
  context.workers = pool.getSize();
  context.gridId = launch.id;
  if (launch.config.cooperative) {
    auto address = reinterpret_cast<uintptr_t>(workspace);
    context.workspaceHigh = address >> 32;
    context.workspaceLow = static_cast<uint32_t>(address);
  }
  context.globals = launch.globals;
  context.constants = launch.constants;
  context.cancelled = &services.cancelled;
  context.host = &services;
  if (resumable)
    crew.emplace();
}

/// Inlined, since each frame above the system calls that review the signals
/// costs a mispredicted return.
LLVM_ATTRIBUTE_ALWAYS_INLINE Error Grid::run() {
  float expected = launch.code.blockNanoseconds.load(std::memory_order_relaxed);
  auto onStop = [&](Watch::Reason reason) { stop(reason); };
  {
    Watch watch(services.cancelled,
                std::chrono::duration<double>(launch.timeoutSeconds), onStop);
    reviewWorkerSignals();
    if (expected < 0 ||
        expected * static_cast<float>(blocks) > kSoloTime.count())
      recruit();
    team.run();
  }
  if (BlockSlot *slot = crew ? crew->getAbandoned() : nullptr)
    noteUnfinished(slot->getContext(), nullptr);
  return takeError();
}

void Grid::stop(Watch::Reason reason) {
  if (services.cancelled.exchange(1) != 0)
    return;
  stopped = true;
  firstError =
      reason == Watch::Reason::Timeout
          ? makeError(ErrorCode::LaunchTimeout,
                      "kernel '{0}' ran for more than {1} s",
                      getDisplayName(launch.kernelName),
                      llvm::format("%g", launch.timeoutSeconds))
          : makeError(ErrorCode::LaunchFailed, "kernel '{0}' was interrupted",
                      getDisplayName(launch.kernelName));
}

void Grid::noteUnfinished(const abi::BlockContext &block,
                          const char *instruction) {
  std::call_once(unfinishedOnce, [&] {
    unfinishedBlock = toString(launch.getProgramBlock(block));
    unfinishedInstruction = instruction;
  });
}

Error Grid::takeError() {
  if (faultingInstruction)
    firstError.message =
        prependLine(launch, faultingInstruction, firstError.message);
  else if (stopped && !unfinishedBlock.empty())
    firstError.message =
        prependLine(launch, unfinishedInstruction,
                    firstError.message + ", in block " + unfinishedBlock);
  return std::move(firstError);
}

void Grid::recruit() {
  solo = false;
  unsigned most =
      launch.serial ? 1 : std::max(context.workers - launch.leavesCore, 1U);
  auto workers = std::clamp<uint64_t>(supply.countLeft(), 1, most);
  // A first launch has nothing in the caches, and is the likeliest to fail. Its
  // report, and those of the checks, had best be about an early block.
  if (!resumable && !launch.attachObservers && !launch.handover &&
      launch.code.blockNanoseconds.load(std::memory_order_relaxed) >= 0)
    supply.divide(workers);
  else
    takers = workers;
  team.recruit(workers - 1);
}

/// Unlike a helper's index, which depends on when it comes, this never changes.
static unsigned getHelperNumber() {
  static std::atomic<unsigned> helpers;
  static thread_local const unsigned number = helpers++;
  return number;
}

unsigned Grid::getHome(unsigned worker) const {
  return worker ? 1 + (getHelperNumber() % (context.workers - 1)) : 0;
}

void Grid::operator()(unsigned worker) {
  std::optional<DefaultFloatMode> helperMode;
  if (worker != 0)
    helperMode.emplace();
  bool timed = worker == 0 && blocks > 1;
  if (timed)
    startTime = Clock::now();
  runWithStack(kHostStackBytes +
                   kFrameBytesPerCodeByte * launch.code.text.size(),
               [&] { runWorker(*this, worker); });
  if (timed && blocksTaken > 0) {
    std::chrono::duration<float, std::nano> time = Clock::now() - startTime;
    launch.code.blockNanoseconds.store(time.count() /
                                           static_cast<float>(blocksTaken),
                                       std::memory_order_relaxed);
  }
}

void Grid::offerHandover() {
  Handover &handover = *launch.handover;
  uint64_t left = supply.countLeft();
  if (handover.firstLeft || left == 0 || left == blocks)
    return;
  uint64_t together = getVolume(launch.getUnit());
  uint64_t started = llvm::divideCeil((blocks - left) * together, launch.parts);
  uint64_t unit = handover.ask(started);
  if (unit == 0)
    return;
  uint64_t end = llvm::alignTo(started, unit) * launch.parts / together;
  if (end >= blocks)
    return;
  handover.firstLeft = llvm::alignTo(started, unit);
  supply.cutShort(end);
}

BlockRange Grid::take(unsigned worker, unsigned &home) {
  if (isCancelled())
    return {};
  std::unique_lock lock(handoverMutex, std::defer_lock);
  if (launch.handover) {
    lock.lock();
    offerHandover();
  }
  if (worker == 0 && solo && blocksTaken > 0 && blocksTaken < blocks &&
      Clock::now() - startTime > kSoloTime)
    recruit();
  bool alone = worker == 0 && solo;
  BlockRange range = supply.take(home, [&](uint64_t left) -> uint64_t {
    // A resumable block may wait for the next one, which must be free to start.
    if (resumable)
      return 1;
    if (alone)
      return llvm::divideCeil(blocks, kSoloBatches);
    return std::min(
        {llvm::divideCeil(left, kBatchesPerShare * takers),
         llvm::divideCeil(blocks, kMinBatchesPerWorker * context.workers),
         launch.handover ? kMaxHandoverBatch : blocks});
  });
  if (worker == 0)
    blocksTaken += range.count;
  range.first += launch.slice ? launch.slice->first : 0;
  return range;
}

uint64_t Grid::getAllowance(unsigned worker) const {
  if (launch.serial || context.workers == 1 || (worker == 0 && solo))
    return kMaxResidentBlocks;
  uint64_t share = llvm::divideCeil(blocks, context.workers);
  return share <= kMaxBlocksTogether ? share : 1;
}

void Grid::fail(Error error, const char *instruction) {
  if (services.cancelled.exchange(1) != 0)
    return;
  firstError = std::move(error);
  faultingInstruction = instruction;
}

Error runGrid(const GridLaunch &launch, WorkerPool &pool,
              HostServices &services) {
  DefaultFloatMode mode;
  Error error = Grid(launch, pool, services).run();
  if (services.printed && services.printed.exchange(false))
    std::fflush(stdout);
  return error;
}

} // namespace ptxjit::runtime
