//===- BlockScheduler.h - Runs one block of a resumable kernel ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A warp runs until none of its lanes can, always the lanes in front of its
// lowest-numbered region first. Regions are numbered in program order, so
// lanes that fell behind catch up and reconverge. Lanes that poll run only
// when nothing else in the block can, and then each runs once.
//
// A direct kernel with stops runs as a whole block, and warps are scheduled
// only from where threads have stopped until all stand at a barrier.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSCHEDULER_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSCHEDULER_H

#include "ptxjit/ABI/Barriers.h"

#include <array>
#include <optional>
#include <random>
#include <string>

namespace ptxjit::runtime {

/// A block gives way to others after this many rounds of polling in a row in
/// which nothing else happened. A polling loop with a barrier in it always
/// seems to advance, so there is also a limit on all rounds.
inline constexpr unsigned kMaxIdleRounds = 16;
inline constexpr unsigned kMaxRounds = 1024;

class BlockScheduler {
public:
  enum class Outcome : uint8_t {
    Finished,
    /// It waits for something outside the block; run it again later.
    Polling,
    /// The same, but it ran direct code before it came to this wait.
    PollingAnew,
    /// No thread can run, unless the cluster's barrier releases it.
    Deadlocked,
    /// `getStatus` says why.
    Stopped
  };

  /// Puts all threads of the block in `context` in front of region 0.
  void start(abi::KernelEntry entry, const abi::KernelLayout &layout,
             abi::BlockContext &context);
  /// Has the block that was started run its warps in a random order.
  void shuffleWarps(uint64_t seed);
  /// `patience` is the number of idle rounds after which it gives way.
  Outcome run(unsigned patience = kMaxIdleRounds);
  /// Whether, in the last `run`, a lane did more than go round a polling loop.
  bool hasAdvanced() const { return advancedInRun; }

  /// Whether all its live threads have arrived at the cluster's barrier.
  bool hasArrivedInCluster() const;
  void leaveClusterBarrier();

  /// The lanes of a warp that the next `run` will run.
  uint32_t getRunnable(unsigned warp) const {
    if (directRegion)
      return isHeld ? 0 : ~0U;
    return liveWarps >> warp & 1 ? warps[warp].ready : 0;
  }

  abi::Status getStatus() const { return status; }
  /// A line for each set of threads that wait for the same thing.
  std::string describeWaits(const std::string &fileName) const;

private:
  /// Bit i stands for lane i of a warp, or for warp i of the block.
  using LaneSet = uint32_t;
  using WarpSet = uint32_t;

  /// A live lane is in one of the other sets, or held by a `Barrier`.
  struct Warp {
    LaneSet live = 0;
    LaneSet ready = 0;
    LaneSet polling = 0;
    LaneSet converging = 0;
    /// At a warp collective.
    LaneSet meeting = 0;
    /// At a barrier, which their warp has not yet arrived at.
    LaneSet arriving = 0;
    /// Those of `arriving` that will not wait for other warps.
    LaneSet passing = 0;
    /// In front of direct code.
    LaneSet gathered = 0;
    /// Waiting for other warps, at the barrier that lists this one.
    LaneSet held = 0;
    /// Waiting at the cluster's barrier.
    LaneSet inCluster = 0;
    /// Those that have arrived there in this phase, wherever they are now.
    LaneSet announced = 0;
  };

  struct Barrier {
    /// In warps; 0 for all that are live.
    uint32_t expected = 0;
    uint32_t arrivals = 0;
    uint32_t votes = 0;
    WarpSet waiting = 0;
  };

  void resetWarps();
  bool runDirect();
  bool gatherBlock();
  bool call();
  unsigned takeWarp(WarpSet &turn);
  bool runWarp(unsigned index);
  bool runRegion(unsigned index, uint32_t region, LaneSet lanes);
  void sortStoppedLanes(unsigned index, LaneSet lanes, bool polled);
  void meetCluster(Warp &warp, LaneSet lanes, abi::Wait wait, uint32_t key);
  void resolveWaits(unsigned index);
  void resolveCollectives(unsigned index);
  void resolveConvergence(unsigned index);
  void arriveAtBarrier(unsigned index);
  void releaseIfComplete(Barrier &barrier);
  void retireWarp(unsigned index);
  bool wakePollers();

  abi::Wait getWait(uint32_t region) const { return points[region].wait; }

  abi::KernelEntry entry = nullptr;
  const abi::ResumePoint *points = nullptr;
  uint32_t gangWidth = 0;
  abi::BlockContext *context = nullptr;
  abi::WarpState *states = nullptr;
  uint32_t *stopped = nullptr;

  std::optional<std::minstd_rand> random;
  abi::Status status = abi::Status::Ok;
  /// The direct region that the whole block stands in front of, if any.
  std::optional<uint32_t> directRegion;
  /// Whether it waits there for the cluster.
  bool isHeld = false;
  /// Stands in for the flag of a kernel that has no stops.
  uint32_t neverStopped = 0;
  WarpSet liveWarps = 0;
  WarpSet readyWarps = 0;
  /// Whether, since pollers were last woken, a lane did more than go round a
  /// polling loop.
  bool advanced = false;
  bool advancedInRun = false;
  /// In this call of `run`.
  unsigned regionsRun = 0;
  std::array<Warp, abi::kMaxThreadsPerBlock / abi::kWarpSize> warps;
  std::array<Barrier, abi::kClusterBarrier> barriers;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSCHEDULER_H
