//===- Crew.h - Workers whose blocks wait for each other ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// If blocks that wait for each other are spread over more workers than have a
// core, each step of the launch takes a turn of the system's scheduler. So a
// worker that finishes no block for a while looks at the others. If one of them
// is off its core, this one *rests*: it leaves its blocks to the rest of the
// crew, and sleeps until they all have cores. At worst one worker is left, with
// all the blocks, and it waits for nobody.
//
// A loop that polls may be doing useful work too, and we cannot tell. So a
// worker never sleeps merely because its blocks poll.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_CREW_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_CREW_H

#include "BlockSlot.h"

#include <chrono>
#include <condition_variable>

namespace ptxjit::runtime {

/// The workers of one launch of a resumable kernel.
class Crew {
public:
  class Member;

  /// Once all members have left: a block that none of them finished, or null.
  BlockSlot *getAbandoned() const {
    return offered.empty() ? nullptr : offered.front().get();
  }

private:
  std::mutex mutex;
  llvm::SmallVector<Member *, 16> awake;
  /// Unfinished blocks that no member holds.
  SlotList offered;
  /// Tells those who rest that nobody is awake.
  std::condition_variable deserted;

  /// These are read without the lock.
  alignas(abi::kCacheLine) std::atomic<bool> hasOffers = false;
  std::atomic<unsigned> departures = 0;
};

/// The calling thread's place in a crew.
class Crew::Member {
public:
  /// `blocks` are the unfinished ones that it holds, oldest first. The calls
  /// below may add to them and take from them.
  Member(Crew &crew, SlotList &blocks);
  ~Member();

  /// To be called whenever it has started or finished blocks.
  void noteProgress();
  /// To be called when a block has got past one wait and come to another.
  void noteNewWait() { hasNewWait = true; }
  /// Takes its share of the blocks that others have left.
  void takeOffers();
  /// For a member that has no block and can start none: whether others hold
  /// enough to share.
  bool isNeeded();
  /// For a member whose blocks have all had a turn without finishing. Returns
  /// true, to one member, when the same is so of all, since they may then be
  /// waiting for a block that has not started.
  bool wait();

private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  void offerAllBut(size_t count);
  void planReview(Clock::time_point now);
  bool rebalance();
  bool voteForMoreBlocks();
  bool makeRoomForOther(Lock &lock, Clock::time_point now);
  void rest(Lock &lock, Clock::time_point now);
  void yield(Clock::time_point now);

  Crew &crew;
  SlotList &blocks;
  /// When `wait` next does anything.
  std::optional<Clock::time_point> reviewTime;
  /// How far new waits may put that off.
  Clock::time_point latestReviewTime;
  bool hasNewWait = false;
  Clock::time_point yieldTime;
  Clock::time_point lastRest;
  Clock::duration napLength = {};
  unsigned reviews = 0;
  /// As of the last `isNeeded`, unless its blocks have changed since.
  std::optional<unsigned> seenDepartures;

  /// What the others see.
  alignas(abi::kCacheLine) std::atomic<size_t> held = 0;
  std::atomic<bool> stalled = false;
  clockid_t cpuClock = 0;
  /// Until then, no other member rests for this one's sake.
  Clock::time_point relievedUntil;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_CREW_H
