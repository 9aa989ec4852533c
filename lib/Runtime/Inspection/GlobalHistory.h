//===- GlobalHistory.h - What the blocks of a launch have accessed --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A write is ordered before another block's access if its own block has had a
// fence since, and after that the other has read something volatile or atomic.
// For a read, a volatile or atomic write does in place of the fence: libraries
// count on a load being done by the time that its thread sets a flag.
//
// A stamp's time is the index of an *epoch*: a block's run up to a fence.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_GLOBALHISTORY_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_GLOBALHISTORY_H

#include "AccessHistory.h"
#include "Inspection.h"
#include "Runtime/Support/Mapping.h"

#include <oneapi/tbb/spin_mutex.h>

#include <map>

namespace ptxjit::runtime {

/// The history of one allocation, which all workers use at once.
class Shadow {
public:
  /// The most bytes that `use` can lock.
  static constexpr size_t kStripeBytes = 4096;

  Shadow(const Allocation &allocation, Mapping storage)
      : allocation(allocation), storage(std::move(storage)),
        history(reinterpret_cast<uint32_t *>(this->storage.data()),
                allocation.bytes),
        locks(allocation.bytes / kStripeBytes + 1) {}

  /// Calls `visit(history)` with `bytes` at `offset` locked.
  template <typename Visit>
  void use(uint64_t offset, size_t bytes, Visit visit) {
    size_t first = offset / kStripeBytes,
           last = (offset + bytes - 1) / kStripeBytes;
    tbb::spin_mutex::scoped_lock lock(locks[first]), second;
    if (last != first)
      second.acquire(locks[last]);
    visit(history);
  }

  const Allocation allocation;

private:
  Mapping storage;
  AccessHistory history;
  std::vector<tbb::spin_mutex> locks;
};

class GlobalHistory {
public:
  Result<Shadow *> getShadow(const Allocation &allocation);

private:
  friend class BlockEpochs;

  static constexpr uint32_t kNever = UINT32_MAX;

  struct Epoch {
    Dim3 block = {};
    /// The block's first epoch.
    uint32_t first = 0;
    /// The numbers of the fence that ended it, and of its first flag.
    std::atomic<uint32_t> fence = kNever, flag = kNever;
  };

  std::mutex mutex;
  std::map<char *, Shadow> shadows;
  /// Epoch 1 comes first.
  ConcurrentVector<Epoch> epochs;
  /// Numbers the fences and flags.
  std::atomic<uint32_t> events = 0;
};

/// One block's place in a `GlobalHistory`, and an order for `AccessHistory`.
class BlockEpochs {
public:
  explicit BlockEpochs(GlobalHistory &history) : history(&history) {}

  void startBlock(Dim3 index);
  void release() {
    if (now)
      getEpoch(std::exchange(now, 0)).fence = ++history->events;
  }
  void signal() {
    if (now && getEpoch(now).flag == GlobalHistory::kNever)
      getEpoch(now).flag = ++history->events;
  }
  /// A probe comes before its read, which may see later events than it does. So
  /// they are counted only at the next access.
  void acquire() { hasAcquired = true; }
  /// Comes before each access.
  void prepare() {
    if (!now)
      startEpoch();
    if (std::exchange(hasAcquired, false))
      knownEvents = history->events;
  }

  uint32_t isPlainlyOrdered(Stamp stamp, uint32_t) const {
    return uint32_t{stamp.time == 0} | (stamp.time == now);
  }
  bool isOrdered(Stamp stamp, uint32_t thread) const {
    return isPlainlyOrdered(stamp, thread) ||
           getEpoch(stamp.time).first == first ||
           getEpoch(stamp.time).fence <= knownEvents;
  }
  bool isReadOrdered(Stamp stamp, uint32_t thread) const {
    return isOrdered(stamp, thread) || getEpoch(stamp.time).flag <= knownEvents;
  }
  Dim3 getBlock(Stamp stamp) const { return getEpoch(stamp.time).block; }

  /// The current epoch, or 0 if that has had no access yet.
  uint32_t now = 0;

private:
  GlobalHistory::Epoch &getEpoch(uint32_t time) const {
    return history->epochs[time - 1];
  }
  void startEpoch();

  GlobalHistory *history;
  Dim3 block = {};
  uint32_t first = 0, knownEvents = 0;
  bool hasAcquired = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_GLOBALHISTORY_H
