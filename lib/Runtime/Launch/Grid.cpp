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
/// A batch is this fraction of a worker's share of the blocks that are left.
static constexpr unsigned kBatchesPerShare = 4;
/// The stack for the runtime and the C library under a kernel.
static constexpr size_t kHostStackBytes = size_t{192} << 10;
/// A kernel's frame holds only what its code stores there, and no instruction
/// stores more than this many times its own length.
static constexpr size_t kFrameBytesPerCodeByte = 16;

Grid::Grid(const GridLaunch &launch, WorkerPool &pool, HostServices &services)
    : launch(launch), resumable(!launch.code.layout.resumePoints.empty()),
      services(services), blocks(launch.slice ? launch.slice->count
                                              : getVolume(launch.config.grid)),
      team(pool, *this) {
  std::ranges::copy(launch.config.block, context.ntid);
  std::ranges::copy(launch.config.grid, context.nctaid);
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
      recruit(blocks);
    team.run();
  }
  if (const BlockSlot *slot = crew ? crew->getAbandoned() : nullptr)
    noteUnfinished(slot->context, nullptr);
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

void Grid::recruit(uint64_t blocksLeft) {
  solo = false;
  team.recruit(launch.serial ? 0 : blocksLeft - 1);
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

BlockRange Grid::take(unsigned worker) {
  uint64_t first = nextBlock.load(std::memory_order_relaxed);
  if (first >= blocks || isCancelled())
    return {};
  bool alone = worker == 0 && solo;
  if (alone && first > 0 && Clock::now() - startTime > kSoloTime) {
    recruit(blocks - first);
    alone = false;
  }

  // A resumable block may wait for the next one, which must be free to start.
  uint64_t count = 1;
  if (!resumable)
    count = alone ? llvm::divideCeil(blocks, kSoloBatches)
                  : llvm::divideCeil(blocks - first,
                                     kBatchesPerShare * context.workers);
  first = nextBlock.fetch_add(count, std::memory_order_relaxed);
  if (first >= blocks)
    return {};
  count = std::min(count, blocks - first);
  if (worker == 0)
    blocksTaken += count;
  return {first + (launch.slice ? launch.slice->first : 0), count};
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
