//===- Worker.cpp - One thread's part in a launch -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Worker.h"

#include "DeviceCalls.h"
#include "Faults.h"
#include "Grid.h"
#include "ReductionCache.h"
#include "Runtime/Support/MakeError.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include <numeric>
#include <random>

namespace ptxjit::runtime {

/// A worker with more blocks than that returns to the oldest after this many.
static constexpr unsigned kTurnsPerOldest = 8;

namespace {

/// What a thread keeps from launch to launch.
struct ThreadResources {
  FaultGuard guard;
  SlotStore slots;
};

class Worker {
public:
  Worker(Grid &grid, unsigned index, ThreadResources &resources)
      : grid(grid), code(grid.launch.code), index(index),
        home(grid.getHome(index)), resources(resources) {}

  void run();

private:
  void runDirect();
  void runResumable();
  bool admitBlocks(size_t count);
  bool resumeResidents();
  bool resume(size_t position);
  bool useSpareSlot();
  void setBlockIndex(uint64_t number);
  uint64_t shuffle(uint64_t block);
  void reportStatus(abi::Status status);

  Grid &grid;
  const KernelCode &code;
  const unsigned index;
  /// The share of the blocks that it takes from.
  unsigned home;
  ThreadResources &resources;
  /// Slots that are set up for this launch: those of unfinished blocks, oldest
  /// first, and the others.
  SlotList residents, spares;
  std::optional<Crew::Member> member;
  /// The one that runs.
  BlockSlot *slot = nullptr;
  /// Under a seed, the order of the current run of blocks.
  std::vector<uint64_t> order;
};

} // namespace

void Worker::run() {
  if (grid.crew)
    member.emplace(*grid.crew, residents);
  auto &reductions = getPerThread<ReductionCache>();
  std::optional<Interruption> end = resources.guard.run(
      [&] {
        grid.resumable ? runResumable() : runDirect();
        reductions.commit();
      },
      {grid.context.cancelled, code.text});
  if (end && end->kind == Interruption::Kind::Cancelled)
    grid.noteUnfinished(slot->getContext(), end->instruction);
  else if (end && end->kind == Interruption::Kind::Abandoned)
    grid.fail(std::move(slot->getContext().failure));
  else if (end)
    grid.fail(describeSignal(
                  grid.launch, slot->getContext(), *end,
                  std::max(slot->getContext().copyLine, reductions.getLine())),
              end->instruction);
  else if (!residents.empty())
    grid.noteUnfinished(residents.front()->getContext(), nullptr);
  reductions.discard();
  member.reset();
  resources.slots.giveBack(residents);
  resources.slots.giveBack(spares);
}

void Worker::reportStatus(abi::Status status) {
  if (Error error = describeStatus(grid.launch, slot->getContext(), status))
    grid.fail(std::move(error));
  else
    grid.noteUnfinished(slot->getContext(), nullptr);
}

/// Makes `slot` the last of `spares`.
bool Worker::useSpareSlot() {
  if (!spares.empty()) {
    slot = spares.back().get();
    return true;
  }
  slot = spares.emplace_back(resources.slots.take()).get();
  if (Error error = slot->prepare(grid.context, code.layout, grid.launch.params,
                                  getVolume(grid.launch.getUnit()))) {
    grid.fail(std::move(error));
    return false;
  }
  for (Cluster::Block &block : slot->cluster.getBlocks())
    block.context.launch = &grid.launch;
  if (grid.launch.attachObservers)
    grid.launch.attachObservers(slot->cluster);
  return true;
}

/// Blocks change places within runs that fit on one worker, so that one can
/// still wait for an earlier one.
uint64_t Worker::shuffle(uint64_t block) {
  constexpr uint64_t kRun = kMaxResidentBlocks / 2;
  if (block % kRun == 0) {
    order.resize(std::min(kRun, getVolume(grid.launch.countUnits()) - block));
    std::iota(order.begin(), order.end(), block);
    llvm::shuffle(order.begin(), order.end(),
                  std::mt19937_64(block << 32 | *grid.launch.seed));
  }
  return order[block % kRun];
}

/// The index of the `number`th of `extents`, with x varying first.
static Dim3 unflatten(uint64_t number, const Dim3 &extents) {
  uint64_t row = number < extents[0] ? 0 : number / extents[0];
  uint64_t plane = row < extents[1] ? 0 : row / extents[1];
  return {static_cast<uint32_t>(number - (row * extents[0])),
          static_cast<uint32_t>(row - (plane * extents[1])),
          static_cast<uint32_t>(plane)};
}

void Worker::setBlockIndex(uint64_t number) {
  Dim3 unit = grid.launch.getUnit();
  Dim3 outer = unflatten(number, grid.launch.countUnits());
  for (auto [rank, block] : llvm::enumerate(slot->cluster.getBlocks())) {
    Dim3 inner = unflatten(rank, unit);
    for (unsigned axis = 0; axis < unit.size(); ++axis)
      block.context.ctaid[axis] = outer[axis] * unit[axis] + inner[axis];
    block.context.worker = index;
  }
}

static void stepBlockIndex(abi::BlockContext &context) {
  if (++context.ctaid[0] < context.nctaid[0])
    return;
  context.ctaid[0] = 0;
  if (++context.ctaid[1] < context.nctaid[1])
    return;
  context.ctaid[1] = 0;
  ++context.ctaid[2];
}

void Worker::runDirect() {
  if (!useSpareSlot())
    return;
  abi::KernelEntry entry = code.entry;
  ObservedBlock &context = slot->getContext();
  for (BlockRange range; (range = grid.take(index, home)).count > 0;) {
    setBlockIndex(range.first);
    for (; range.count > 0 && !grid.isCancelled(); --range.count) {
      context.startBlock();
      if (abi::Status status = entry(&context); status != abi::Status::Ok)
        return reportStatus(status);
      context.finishBlock();
      stepBlockIndex(context);
    }
  }
}

void Worker::runResumable() {
  while (!grid.isCancelled()) {
    if (residents.empty())
      member->takeOffers();
    if (residents.empty() && !admitBlocks(1) && !member->isNeeded())
      return;
    if (resumeResidents())
      continue;
    // Every resident block polls, perhaps for one that has yet to start. Taking
    // more at a time keeps the cost of filling a large grid linear.
    size_t held = residents.size(), step = 1 + held / 8;
    size_t allowance = grid.getAllowance(index);
    if (held < allowance && admitBlocks(std::min(step, allowance - held)))
      continue;
    if (member->wait() && !admitBlocks(std::max(step, allowance)) &&
        grid.launch.config.deviceRuntime)
      grid.launch.config.deviceRuntime->noteStall();
  }
}

/// Starts up to `count` blocks, and says whether there was any.
bool Worker::admitBlocks(size_t count) {
  size_t before = residents.size();
  while (residents.size() <
         std::min<size_t>(before + count, kMaxResidentBlocks)) {
    BlockRange range = grid.take(index, home);
    if (range.count == 0 || !useSpareSlot())
      break;
    residents.push_back(spares.pop_back_val());
    slot->serial = range.first;
    setBlockIndex(grid.launch.seed ? shuffle(range.first) : range.first);
    std::optional<uint64_t> seed = grid.launch.seed;
    if (seed)
      *seed |= range.first << 32;
    slot->cluster.start(code.entry, code.layout, seed);
    member->noteProgress();
  }
  return residents.size() > before;
}

/// Gives each resident block a turn, and says whether any of them ended. In a
/// long chain only the oldest can, so that gets more.
bool Worker::resumeResidents() {
  size_t before = residents.size();
  for (size_t next = 0; next < residents.size() && !grid.isCancelled();) {
    if (resume(next))
      continue;
    ++next;
    if (next > kMaxBlocksTogether && next % kTurnsPerOldest == 0)
      while (next > 0 && resume(0))
        --next;
  }
  return residents.size() < before;
}

/// Gives one block a turn, and says whether it has finished and is gone.
bool Worker::resume(size_t position) {
  slot = residents[position].get();
  switch (slot->cluster.run()) {
  case BlockScheduler::Outcome::Finished:
    // Taking over other workers' blocks must not pile up their slots.
    if (spares.size() > kMaxBlocksTogether)
      resources.slots.giveBack(spares);
    spares.push_back(std::move(residents[position]));
    residents.erase(residents.begin() + position);
    member->noteProgress();
    return true;
  case BlockScheduler::Outcome::Polling:
    if (Error error = slot->cluster.noteStall())
      grid.fail(std::move(error));
    break;
  case BlockScheduler::Outcome::PollingAnew:
    member->noteNewWait();
    break;
  case BlockScheduler::Outcome::Deadlocked:
    grid.fail(makeError(
        ErrorCode::LaunchFailed, "deadlock in {0}:{1}",
        describeBlock(grid.launch, slot->getContext()),
        slot->cluster.describeWaits(std::string(grid.launch.fileName))));
    break;
  case BlockScheduler::Outcome::Stopped:
    reportStatus(slot->cluster.getStatus());
    break;
  }
  return false;
}

void runWorker(Grid &grid, unsigned index) {
  Worker(grid, index, getPerThread<ThreadResources>()).run();
}

void reviewWorkerSignals() {
  getPerThread<ThreadResources>().guard.reviewSignals();
}

} // namespace ptxjit::runtime
