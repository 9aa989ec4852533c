//===- Grid.cpp - Runs the blocks of one launch ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Workers take blocks in increasing order from one counter, so a block that
// waits for an earlier one waits for one that has started.
//
//===----------------------------------------------------------------------===//

#include "GridLaunch.h"

#include "Crew.h"
#include "Faults.h"
#include "HostFunctions.h"
#include "Runtime/Kernels/Specialization.h"
#include "Runtime/Signals/Watchdog.h"
#include "Runtime/Support/FloatMode.h"
#include "Runtime/Support/HostStack.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Threads/WorkerPool.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>
#include <numeric>

namespace ptxjit::runtime {

using Clock = std::chrono::steady_clock;

/// Waking helpers costs about this long, so a shorter launch does without.
static constexpr std::chrono::nanoseconds kSoloTime(10'000);
/// How often a launch that does without checks that it really is short.
static constexpr unsigned kSoloBatches = 4;
/// A batch is this fraction of a worker's share of the blocks that are left.
static constexpr unsigned kBatchesPerShare = 4;
/// No GPU keeps more blocks on a multiprocessor, so only in a grid with up to
/// this many for each worker may all wait for each other.
static constexpr unsigned kMaxBlocksTogether = 32;
/// A worker with more blocks than that returns to the oldest after this many.
static constexpr unsigned kTurnsPerOldest = 8;
/// The stack for the runtime and the C library under a kernel.
static constexpr size_t kHostStackBytes = size_t{192} << 10;
/// A kernel's frame holds only what its code stores there, and no instruction
/// stores more than this many times its own length.
static constexpr size_t kFrameBytesPerCodeByte = 16;

namespace {

/// What a thread keeps from launch to launch.
struct ThreadResources {
  FaultGuard guard;
  SlotStore slots;
};

struct BlockRange {
  uint64_t first = 0;
  uint64_t count = 0;
};

/// What the workers of a launch share.
class Grid {
public:
  Grid(const GridLaunch &launch, WorkerPool &pool, HostServices &services);

  Error run();

  /// The next blocks for `worker`; none if there are no more.
  BlockRange take(unsigned worker);
  /// How many waiting blocks `worker` may hold without asking the crew.
  uint64_t getAllowance(unsigned worker) const;
  bool isCancelled() const {
    return services.cancelled.load(std::memory_order_relaxed);
  }
  /// Only the first failure counts. `instruction` is where it happened.
  void fail(Error error, const char *instruction = nullptr);
  /// Notes where a block stood when the launch was cancelled.
  void noteUnfinished(const abi::BlockContext &block, const char *instruction);

  const GridLaunch &launch;
  const bool resumable;
  /// All but a block's own index and windows.
  abi::BlockContext context = {};
  std::optional<Inspection> inspection;
  std::optional<uint32_t> seed;
  /// Only for a resumable kernel.
  std::optional<Crew> crew;

private:
  void stop(Watch::Reason reason, double seconds);
  Error takeError();
  void operator()(unsigned worker);
  void recruit(uint64_t blocksLeft);
  friend llvm::function_ref<void(unsigned)>;

  HostServices &services;
  const uint64_t blocks;
  Team team;
  /// Whether the order of the blocks matters to the user.
  bool serial = false;

  Error firstError;
  const char *faultingInstruction = nullptr;
  /// Whether the error came from outside, and so has no place.
  bool stopped = false;
  std::once_flag unfinishedOnce;
  std::string unfinishedBlock;
  const char *unfinishedInstruction = nullptr;

  /// Worker 0's own.
  bool solo = true;
  Clock::time_point startTime;
  uint64_t blocksTaken = 0;

  alignas(abi::kCacheLine) std::atomic<uint64_t> nextBlock = 0;
  alignas(abi::kCacheLine) uint32_t workspace[kWorkspaceBytes / 4] = {
      kWorkspaceBytes};
};

/// One thread's part in a launch.
class Worker {
public:
  Worker(Grid &grid, unsigned index, ThreadResources &resources)
      : grid(grid), variant(grid.launch.variant), index(index),
        resources(resources) {}

  void run();

private:
  void runDirect();
  void runResumable();
  bool admitBlocks(size_t count);
  bool resumeResidents();
  bool resume(size_t position);
  bool useSpareSlot();
  void setBlockIndex(uint64_t block);
  uint64_t shuffle(uint64_t block);
  void reportStatus(abi::Status status);

  Grid &grid;
  const KernelVariant &variant;
  const unsigned index;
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

Grid::Grid(const GridLaunch &launch, WorkerPool &pool, HostServices &services)
    : launch(launch), resumable(!launch.variant.layout.resumePoints.empty()),
      services(services), blocks(getVolume(launch.config.grid)),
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
  const CompileOptions &options = launch.variant.options;
  if (options.hasProbes() || options.debug)
    inspection.emplace(launch, services);
  if (launch.kernel)
    seed = launch.kernel->getModule().getDevice().getOptions().scheduleSeed;
  serial = seed || options.debug;
  if (resumable)
    crew.emplace();
}

Error Grid::run() {
  float expected =
      launch.variant.blockNanoseconds.load(std::memory_order_relaxed);
  double seconds =
      launch.kernel
          ? launch.kernel->getModule().getDevice().getOptions().timeoutSeconds
          : 0;
  auto onStop = [&](Watch::Reason reason) { stop(reason, seconds); };
  {
    Watch watch(services.cancelled, std::chrono::duration<double>(seconds),
                onStop);
    getPerThread<ThreadResources>().guard.reviewSignals();
    if (expected < 0 ||
        expected * static_cast<float>(blocks) > kSoloTime.count())
      recruit(blocks);
    team.run();
    const Specialization *code = launch.variant.specialization;
    if (code && code->quick)
      code->nanoseconds +=
          std::chrono::nanoseconds(Clock::now() - watch.start).count();
  }
  if (const BlockSlot *slot = crew ? crew->getAbandoned() : nullptr)
    noteUnfinished(slot->context, nullptr);
  return takeError();
}

void Grid::stop(Watch::Reason reason, double seconds) {
  if (services.cancelled.exchange(1) != 0)
    return;
  stopped = true;
  firstError =
      reason == Watch::Reason::Timeout
          ? makeError(ErrorCode::LaunchTimeout,
                      "kernel '{0}' ran for more than {1} s", launch.kernelName,
                      llvm::format("%g", seconds))
          : makeError(ErrorCode::LaunchFailed, "kernel '{0}' was interrupted",
                      launch.kernelName);
}

void Grid::noteUnfinished(const abi::BlockContext &block,
                          const char *instruction) {
  std::call_once(unfinishedOnce, [&] {
    unfinishedBlock = toString(std::to_array(block.ctaid));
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
  team.recruit(serial ? 0 : blocksLeft - 1);
}

void Grid::operator()(unsigned worker) {
  std::optional<DefaultFloatMode> helperMode;
  if (worker != 0)
    helperMode.emplace();
  bool timed = worker == 0 && blocks > 1;
  if (timed)
    startTime = Clock::now();
  runWithStack(
      kHostStackBytes + kFrameBytesPerCodeByte * launch.variant.text.size(),
      [&] { Worker(*this, worker, getPerThread<ThreadResources>()).run(); });
  if (timed && blocksTaken > 0) {
    std::chrono::duration<float, std::nano> time = Clock::now() - startTime;
    launch.variant.blockNanoseconds.store(time.count() /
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
  return {first, count};
}

uint64_t Grid::getAllowance(unsigned worker) const {
  if (serial || context.workers == 1 || (worker == 0 && solo))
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

void Worker::run() {
  if (grid.crew)
    member.emplace(*grid.crew, residents);
  std::optional<Interruption> end = resources.guard.run(
      [&] { grid.resumable ? runResumable() : runDirect(); },
      {grid.context.cancelled, variant.text});
  if (end && end->kind == Interruption::Kind::Cancelled)
    grid.noteUnfinished(slot->context, end->instruction);
  else if (end && end->kind == Interruption::Kind::Abandoned)
    grid.fail(std::move(slot->context.failure));
  else if (end)
    grid.fail(describeSignal(grid.launch, slot->context, *end),
              end->instruction);
  else if (!residents.empty())
    grid.noteUnfinished(residents.front()->context, nullptr);
  member.reset();
  resources.slots.giveBack(residents);
  resources.slots.giveBack(spares);
}

void Worker::reportStatus(abi::Status status) {
  if (Error error = describeStatus(grid.launch, slot->context, status))
    grid.fail(std::move(error));
  else
    grid.noteUnfinished(slot->context, nullptr);
}

/// Makes `slot` the last of `spares`.
bool Worker::useSpareSlot() {
  if (!spares.empty()) {
    slot = spares.back().get();
    return true;
  }
  slot = spares.emplace_back(resources.slots.take()).get();
  if (Error error = slot->prepare(grid.context, variant.layout,
                                  grid.inspection ? grid.inspection->getParams()
                                                  : grid.launch.params)) {
    grid.fail(std::move(error));
    return false;
  }
  if (grid.inspection)
    grid.inspection->attach(slot->context);
  return true;
}

/// Blocks change places within runs that fit on one worker, so that one can
/// still wait for an earlier one.
uint64_t Worker::shuffle(uint64_t block) {
  constexpr uint64_t kRun = kMaxResidentBlocks / 2;
  if (block % kRun == 0) {
    order.resize(std::min(kRun, getVolume(grid.launch.config.grid) - block));
    std::iota(order.begin(), order.end(), block);
    llvm::shuffle(order.begin(), order.end(),
                  std::mt19937_64(block << 32 | *grid.seed));
  }
  return order[block % kRun];
}

void Worker::setBlockIndex(uint64_t block) {
  abi::BlockContext &context = slot->context;
  uint64_t row = block < context.nctaid[0] ? 0 : block / context.nctaid[0];
  uint64_t plane = row < context.nctaid[1] ? 0 : row / context.nctaid[1];
  context.ctaid[0] = block - row * context.nctaid[0];
  context.ctaid[1] = row - plane * context.nctaid[1];
  context.ctaid[2] = plane;
  context.worker = index;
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
  abi::KernelEntry entry = variant.entry;
  abi::BlockContext &context = slot->context;
  for (BlockRange range; (range = grid.take(index)).count > 0;) {
    setBlockIndex(range.first);
    for (; range.count > 0 && !grid.isCancelled(); --range.count) {
      slot->context.startBlock();
      if (abi::Status status = entry(&context); status != abi::Status::Ok)
        return reportStatus(status);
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
    if (member->wait())
      admitBlocks(std::max(step, allowance));
  }
}

/// Starts up to `count` blocks, and says whether there was any.
bool Worker::admitBlocks(size_t count) {
  size_t before = residents.size();
  while (residents.size() <
         std::min<size_t>(before + count, kMaxResidentBlocks)) {
    BlockRange range = grid.take(index);
    if (range.count == 0 || !useSpareSlot())
      break;
    residents.push_back(spares.pop_back_val());
    slot->serial = range.first;
    setBlockIndex(grid.seed ? shuffle(range.first) : range.first);
    slot->context.startBlock();
    slot->scheduler.start(variant.entry, variant.layout, slot->context);
    if (grid.seed)
      slot->scheduler.shuffleWarps(range.first << 32 | *grid.seed);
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
  switch (slot->scheduler.run()) {
  case BlockScheduler::Outcome::Finished:
    // Taking over other workers' blocks must not pile up their slots.
    if (spares.size() > kMaxBlocksTogether)
      resources.slots.giveBack(spares);
    spares.push_back(std::move(residents[position]));
    residents.erase(residents.begin() + position);
    member->noteProgress();
    return true;
  case BlockScheduler::Outcome::Polling:
    break;
  case BlockScheduler::Outcome::Deadlocked:
    grid.fail(makeError(
        ErrorCode::LaunchFailed, "deadlock in {0}:{1}",
        describeBlock(grid.launch, slot->context),
        slot->scheduler.describeWaits(std::string(grid.launch.fileName))));
    break;
  case BlockScheduler::Outcome::Stopped:
    reportStatus(slot->scheduler.getStatus());
    break;
  }
  return false;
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
