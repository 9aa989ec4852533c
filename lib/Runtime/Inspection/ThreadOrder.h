//===- ThreadOrder.h - Which accesses of a block's threads came first -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are vector clocks, kept for warps where threads would cost too much.
// That can only add order, so it may hide a race but never invents one.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_THREADORDER_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_THREADORDER_H

#include "AccessHistory.h"
#include "Meetings.h"
#include "ptxjit/ABI/Barriers.h"

namespace ptxjit::runtime {

class ThreadOrder {
public:
  explicit ThreadOrder(uint32_t threads)
      : threads(threads), laneClocks(threads) {}

  uint32_t getTime() const { return now; }
  /// When all threads last met.
  uint32_t getBlockTime() const { return blockTime; }
  /// Whether an access is sure to come before what `thread` does now.
  bool isOrdered(Stamp stamp, uint32_t thread) const {
    unsigned warp = thread / abi::kWarpSize,
             other = stamp.getThread() / abi::kWarpSize;
    return stamp.time < blockTime || stamp.getThread() == thread ||
           stamp.time < warpClocks[warp][other] ||
           (warp == other &&
            stamp.time <
                laneClocks[thread][stamp.getThread() % abi::kWarpSize]);
  }

  void startBlock() {
    blockTime = ++now;
    atBarriers = {};
    inMeeting = {};
  }
  /// Takes in a barrier, a warp operation, or a volatile or atomic access.
  void observe(const Observation &probe);

private:
  /// For each warp or lane, the time before which its accesses are known.
  using Clock = std::array<uint32_t, abi::kWarpSize>;

  void release(unsigned warp, Clock &to);
  void meet(unsigned warp, uint32_t lanes);
  void synchronizeThroughMemory(const Observation &probe);

  const uint32_t threads;
  /// It never goes back, so nothing needs clearing between blocks.
  uint32_t now = 0;
  uint32_t blockTime = 0;
  std::array<Clock, kMaxWarps> warpClocks = {};
  std::vector<Clock> laneClocks;
  /// For barriers that take only some warps.
  std::array<Clock, abi::kAllBarriers> barrierClocks = {};
  /// By a hash of the address.
  std::array<Clock, 61> memoryClocks = {};
  Clock peerClock = {};
  std::array<ThreadSet, abi::kAllBarriers> atBarriers = {};
  ThreadSet inMeeting = {};
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_THREADORDER_H
