//===- RaceCheck.cpp - Races in shared memory, and between blocks ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two accesses race if one writes, neither is volatile or atomic, and nothing
// orders them. In global memory only blocks count. An asynchronous copy writes
// when it starts, when its thread has waited for it, and all the while between.
//
//===----------------------------------------------------------------------===//

#include "GlobalHistory.h"
#include "PendingCopies.h"
#include "ThreadOrder.h"

#include "Runtime/Launch/Faults.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/MakeError.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

using abi::Probe;
using abi::ProbeSite;
using llvm::formatv;
using Space = Observation::Target::Space;

namespace {

/// An order for `AccessHistory`.
struct SharedOrder {
  uint32_t isPlainlyOrdered(Stamp stamp, uint32_t thread) const {
    return uint32_t{stamp.time < blockTime} | (stamp.getThread() == thread);
  }
  bool isOrdered(Stamp stamp, uint32_t thread) const {
    return threads.isOrdered(stamp, thread);
  }
  bool isReadOrdered(Stamp stamp, uint32_t thread) const {
    return isOrdered(stamp, thread);
  }

  const ThreadOrder &threads;
  uint32_t now = threads.getTime(), blockTime = threads.getBlockTime();
};

class RaceCheck final : public Observer {
public:
  explicit RaceCheck(Inspection &inspection)
      : inspection(inspection), threadOrder(inspection.threads),
        sharedStorage(AccessHistory::getStorageWords(inspection.sharedBytes)),
        shared(sharedStorage.data(), inspection.sharedBytes),
        copies(inspection.threads, inspection.sharedBytes),
        epochs(*inspection.globalHistory), allocations(inspection),
        hasOtherBlocks(getVolume(inspection.launch.config.grid) > 1) {}

  void startBlock(const ObservedBlock &block) override {
    threadOrder.startBlock();
    copies.clear();
    epochs.startBlock(std::to_array(block.ctaid));
  }
  Error observe(const Observation &probe) override;

private:
  Error access(const Observation &probe);
  void followCopies(const Observation &probe, unsigned lane);
  void checkCopiesAwaited(const Observation &probe, unsigned lane);
  void accessRun(const Observation &probe, unsigned first, unsigned count);
  bool selectShadow(const char *address, size_t bytes);
  template <typename Order>
  void note(const Observation &probe, unsigned first, unsigned count,
            AccessHistory &history, uint64_t offset, const Order &order);
  void report(const Observation &probe, unsigned lane, uint64_t offset,
              AccessHistory::Conflict conflict, const SharedOrder &);
  void report(const Observation &probe, unsigned lane, uint64_t offset,
              AccessHistory::Conflict conflict, const BlockEpochs &);

  Inspection &inspection;
  ThreadOrder threadOrder;
  std::vector<uint32_t> sharedStorage;
  AccessHistory shared;
  PendingCopies copies;

  BlockEpochs epochs;
  AllocationCache allocations;
  const bool hasOtherBlocks;
  llvm::SmallDenseMap<const char *, Shadow *, 8> shadows;
  /// The last one that was used.
  Shadow *global = nullptr;

  /// What the lanes of the current probe write, one after another.
  uint32_t written[abi::kWarpSize * 2 * (abi::ProbeRecord::kMaxRows - 1)];
  Error failure;
};

} // namespace

static const char *getVerb(bool writes) { return writes ? "writes" : "reads"; }

static unsigned countWords(const ProbeSite &site) {
  return llvm::divideCeil(site.size, AccessHistory::kWordBytes);
}

void RaceCheck::report(const Observation &probe, unsigned lane, uint64_t offset,
                       AccessHistory::Conflict conflict, const SharedOrder &) {
  uint32_t line = conflict.stamp.getLine(), other = conflict.stamp.getThread();
  inspection.report(probe, lane, "race on shared memory", line, [&] {
    return formatv("it {0} offset {1}, which thread {2} {3} at {4}, {5}",
                   getVerb(probe.site.has(ProbeSite::Writes)), offset,
                   toString(getThreadIndex(probe.block, other)),
                   getVerb(conflict.wrote),
                   describeLine(inspection.launch, line),
                   other / abi::kWarpSize == probe.warp
                       ? "and a warp need not run in step"
                       : "with no barrier between them")
        .str();
  });
}

void RaceCheck::report(const Observation &probe, unsigned lane, uint64_t offset,
                       AccessHistory::Conflict conflict, const BlockEpochs &) {
  uint32_t line = conflict.stamp.getLine(), other = conflict.stamp.getThread();
  inspection.report(probe, lane, "race on global memory", line, [&] {
    return formatv("it {0} offset {1} of {2}, which block {3}, thread {4} {5} "
                   "at {6}",
                   getVerb(probe.site.has(ProbeSite::Writes)), offset,
                   describeAllocation(global->allocation),
                   toString(epochs.getBlock(conflict.stamp)),
                   toString(getThreadIndex(probe.block, other)),
                   getVerb(conflict.wrote),
                   describeLine(inspection.launch, line))
        .str();
  });
}

template <typename Order>
void RaceCheck::note(const Observation &probe, unsigned first, unsigned count,
                     AccessHistory &history, uint64_t offset,
                     const Order &order) {
  const ProbeSite &site = probe.site;
  unsigned words = countWords(site);
  auto getStamp = [&](unsigned lane) {
    return Stamp::make(order.now, site.place, probe.getThread(lane));
  };
  auto getData = [&](unsigned lane) {
    return site.has(ProbeSite::Writes) ? &written[lane * words] : nullptr;
  };
  if (count > 1 && (offset | site.size) % AccessHistory::kWordBytes == 0) {
    AccessHistory::Run run{offset / AccessHistory::kWordBytes, count * words,
                           llvm::Log2_32(words), getStamp(first)};
    if (getData(first) ? history.writeRun(run, getData(first), order)
                       : history.readRun(run, order))
      return;
  }
  for (unsigned lane = first; lane < first + count; ++lane, offset += site.size)
    if (AccessHistory::Conflict conflict = history.access(
            offset, site.size, getStamp(lane), getData(lane), order))
      report(probe, lane, offset, conflict, order);
}

bool RaceCheck::selectShadow(const char *address, size_t bytes) {
  if (global && global->allocation.contains(address, bytes))
    return true;
  const Allocation *found = allocations.find(address, bytes);
  if (!found)
    return false;
  Shadow *&known = shadows[found->base];
  if (!known) {
    Result<Shadow *> shadow = inspection.globalHistory->getShadow(*found);
    if (!shadow) {
      failure = shadow.takeError();
      return false;
    }
    known = *shadow;
  }
  global = known;
  return true;
}

void RaceCheck::accessRun(const Observation &probe, unsigned first,
                          unsigned count) {
  Observation::Target target = probe.getTarget(first);
  size_t bytes = size_t{count} * probe.site.size;
  // The check of AsyncCheck.cpp sees to these.
  if (target.space == Space::Peer ||
      (target.space == Space::Shared && probe.block.copyLine))
    return;
  if (target.space == Space::Other ||
      (target.space == Space::Global && !hasOtherBlocks))
    return;
  if (target.space == Space::Shared &&
      target.address + bytes <= inspection.sharedBytes)
    return note(probe, first, count, shared, target.address,
                SharedOrder{threadOrder});
  if (target.space == Space::Global &&
      selectShadow(target.getPointer(), bytes)) {
    static_assert(sizeof(written) <= Shadow::kStripeBytes);
    epochs.prepare();
    uint64_t offset = target.getPointer() - global->allocation.base;
    return global->use(offset, bytes, [&](AccessHistory &history) {
      note(probe, first, count, history, offset, epochs);
    });
  }
  // Some of the lanes may still be in bounds.
  for (unsigned lane = first; count > 1 && lane < first + count; ++lane)
    accessRun(probe, lane, 1);
}

Error RaceCheck::access(const Observation &probe) {
  unsigned words =
      probe.site.has(ProbeSite::Writes) ? countWords(probe.site) : 0;
  probe.forEachRun([&](unsigned first, unsigned count) {
    for (unsigned word = 0; word < words; ++word)
      for (unsigned lane = first; lane < first + count; ++lane)
        written[lane * words + word] =
            probe.rows[1 + word / 2][lane] >> (word % 2 * 32);
    accessRun(probe, first, count);
  });
  return failure ? std::move(failure) : Error::success();
}

void RaceCheck::checkCopiesAwaited(const Observation &probe, unsigned lane) {
  Observation::Target target = probe.getTarget(lane);
  if (target.space != Space::Shared)
    return;
  if (probe.site.has(ProbeSite::Observes) && !probe.site.has(ProbeSite::Writes))
    copies.awaitBarrier(target.address);
  const Stamp *copy = copies.find(target.address, probe.site.size);
  if (!copy)
    return;
  inspection.report(probe, lane, "race on shared memory", copy->getLine(), [&] {
    return formatv("it reads offset {0}, but nothing has waited for the "
                   "cp.async of thread {1} at {2}",
                   target.address,
                   toString(getThreadIndex(probe.block, copy->getThread())),
                   describeLine(inspection.launch, copy->getLine()))
        .str();
  });
}

void RaceCheck::followCopies(const Observation &probe, unsigned lane) {
  uint32_t thread = probe.getThread(lane);
  // A conflict would have been reported when the copy started, or since.
  auto writeAgain = [&](PendingCopies::Copy copy) {
    std::array<uint32_t, 4> data;
    data.fill(copy.token);
    copy.stamp.time = threadOrder.getTime();
    shared.access(copy.offset, copy.bytes, copy.stamp, data.data(),
                  SharedOrder{threadOrder});
  };
  switch (probe.site.kind) {
  case Probe::StartCopy:
    return copies.start({static_cast<uint32_t>(probe.rows[0][lane]),
                         probe.site.size,
                         Stamp::make(0, probe.site.place, thread),
                         static_cast<uint32_t>(probe.rows[1][lane])});
  case Probe::CommitCopies:
    return copies.commit(thread);
  case Probe::AwaitCopies:
    return copies.await(thread, probe.rows[0][lane], writeAgain);
  case Probe::TrackCopies:
    return copies.track(thread, probe.getTarget(lane).address);
  default:
    return checkCopiesAwaited(probe, lane);
  }
}

Error RaceCheck::observe(const Observation &probe) {
  const ProbeSite &site = probe.site;
  if (site.kind == Probe::Bounds)
    return Error::success();
  if (llvm::is_contained({Probe::StartCopy, Probe::CommitCopies,
                          Probe::AwaitCopies, Probe::TrackCopies},
                         site.kind) ||
      (site.has(ProbeSite::Reads) && !copies.empty()))
    forEachMember(probe.lanes,
                  [&](unsigned lane) { followCopies(probe, lane); });
  if (site.kind == Probe::Access && !site.has(ProbeSite::Strong))
    return access(probe);
  // Within a cluster, fences leave no probe.
  bool isInCluster = probe.block.blocksTogether > 1 &&
                     (site.kind == Probe::Access
                          ? probe.getTarget(getFirst(probe.lanes)).isInCluster()
                          : isAtClusterBarrier(probe));
  if (site.kind == Probe::Fence || site.has(ProbeSite::Releases) || isInCluster)
    epochs.release();
  if (isInCluster &&
      (site.has(ProbeSite::Observes) || site.kind == Probe::LeaveBarrier))
    epochs.acquire();
  if (site.kind == Probe::Access && site.space == abi::ProbeSpace::Generic) {
    if (site.has(ProbeSite::Writes))
      epochs.signal();
    if (site.has(ProbeSite::Observes))
      epochs.acquire();
  }
  threadOrder.observe(probe);
  return Error::success();
}

std::unique_ptr<Observer> createRaceCheck(Inspection &inspection) {
  return std::make_unique<RaceCheck>(inspection);
}

} // namespace ptxjit::runtime
