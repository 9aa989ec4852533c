//===- Crew.cpp - Workers whose blocks wait for each other ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Crew.h"

#include "Runtime/Signals/FaultGuard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <thread>

namespace ptxjit::runtime {

using namespace std::chrono_literals;

/// Between workers that have cores, most waits are shorter than this.
static constexpr auto kPatience = 30us;
/// Many short waits may be the rounds of one long one.
static constexpr auto kLongestPatience = 1ms;
/// How long the system gets to hand a core that was freed to who lacks one.
static constexpr auto kReliefTime = 1ms;
static constexpr auto kShortestNap = 200us;
static constexpr auto kLongestNap = 10ms;

/// Whether the thread with this clock of CPU time is running just now.
static bool isOnCore(clockid_t clock) {
  timespec first = {}, second = {};
  clock_gettime(clock, &first);
  clock_gettime(clock, &second);
  return first.tv_nsec != second.tv_nsec;
}

Crew::Member::Member(Crew &crew, SlotList &blocks)
    : crew(crew), blocks(blocks) {
  pthread_getcpuclockid(pthread_self(), &cpuClock);
  Lock lock(crew.mutex);
  crew.awake.push_back(this);
}

Crew::Member::~Member() {
  Lock lock(crew.mutex);
  llvm::erase(crew.awake, this);
  ++crew.departures;
  if (crew.awake.empty())
    crew.deserted.notify_all();
}

void Crew::Member::noteProgress() {
  held.store(blocks.size(), std::memory_order_relaxed);
  stalled.store(false, std::memory_order_relaxed);
  reviewTime.reset();
  seenDepartures.reset();
}

static void moveTail(SlotList &from, size_t start, SlotList &to) {
  std::move(from.begin() + start, from.end(), std::back_inserter(to));
  from.truncate(start);
}

void Crew::Member::offerAllBut(size_t count) {
  moveTail(blocks, count, crew.offered);
  crew.hasOffers = !crew.offered.empty();
  noteProgress();
}

/// Gives up or takes blocks, so as to hold an even share. Returns whether there
/// is one for every member.
bool Crew::Member::rebalance() {
  size_t total = crew.offered.size();
  for (const Member *member : crew.awake)
    total += member->held.load(std::memory_order_relaxed);
  size_t share = llvm::divideCeil(total, crew.awake.size());
  if (blocks.size() < share && !crew.offered.empty()) {
    moveTail(crew.offered, 0, blocks);
    llvm::sort(blocks, [](const auto &left, const auto &right) {
      return left->serial < right->serial;
    });
    offerAllBut(std::min(share, blocks.size()));
  } else if (blocks.size() > share) {
    offerAllBut(share);
  }
  return total >= crew.awake.size();
}

void Crew::Member::takeOffers() {
  if (!crew.hasOffers.load(std::memory_order_relaxed))
    return;
  Lock lock(crew.mutex);
  rebalance();
}

bool Crew::Member::isNeeded() {
  unsigned departures = crew.departures;
  if (std::exchange(seenDepartures, departures) == departures)
    return true;
  Lock lock(crew.mutex);
  return rebalance() || !blocks.empty();
}

/// One that is off its core casts no vote, so the others cannot run ahead.
bool Crew::Member::voteForMoreBlocks() {
  if (!crew.offered.empty() ||
      !llvm::all_of(crew.awake, [](const Member *member) {
        return member->stalled.load();
      }))
    return false;
  for (Member *member : crew.awake)
    member->stalled = false;
  return true;
}

/// Looks at one other member, and rests if that lacks a core. Returns whether
/// it has rested.
bool Crew::Member::makeRoomForOther(Lock &lock, Clock::time_point now) {
  size_t others = crew.awake.size() - 1;
  if (others == 0)
    return false;
  Member *other = crew.awake[++reviews % others];
  if (other == this)
    other = crew.awake.back();
  clockid_t otherClock = other->cpuClock;
  lock.unlock();
  // Some sandboxes count CPU time too coarsely to tell.
  if (isOnCore(otherClock) || !isOnCore(cpuClock))
    return false;
  lock.lock();
  if (!llvm::is_contained(crew.awake, other) || now < other->relievedUntil)
    return false;
  other->relievedUntil = now + kReliefTime;
  rest(lock, now);
  return true;
}

void Crew::Member::rest(Lock &lock, Clock::time_point now) {
  offerAllBut(0);
  llvm::erase(crew.awake, this);
  if (now - lastRest > 2 * kLongestNap)
    napLength = {};
  do {
    napLength =
        std::clamp<Clock::duration>(2 * napLength, kShortestNap, kLongestNap);
    crew.deserted.wait_for(lock, napLength);
  } while (!llvm::all_of(crew.awake, [](const Member *member) {
    return isOnCore(member->cpuClock);
  }));
  crew.awake.push_back(this);
  lastRest = Clock::now();
}

/// The wait may be for the host or another stream. But a busy process keeps the
/// core for long, so we then keep it for half as long.
void Crew::Member::yield(Clock::time_point now) {
  if (now < yieldTime)
    return;
  std::this_thread::yield();
  Clock::time_point back = Clock::now();
  yieldTime = back + std::min<Clock::duration>((back - now) / 2, kLongestNap);
}

void Crew::Member::planReview(Clock::time_point now) {
  reviewTime = now + kPatience;
  latestReviewTime = now + kLongestPatience;
}

bool Crew::Member::wait() {
  Clock::time_point now = Clock::now();
  if (!reviewTime)
    planReview(now);
  if (std::exchange(hasNewWait, false))
    reviewTime = std::min(now + kPatience, latestReviewTime);
  if (now < *reviewTime)
    return false;
  bool allAreStalled = false;
  // Whoever has the lock may have lost its core.
  if (Lock lock(crew.mutex, std::try_to_lock); lock) {
    stalled = true;
    rebalance();
    allAreStalled = voteForMoreBlocks();
    if (makeRoomForOther(lock, now))
      return false;
  }
  yield(now);
  // The program may well set a handler before it lets a kernel go on.
  if (allAreStalled)
    FaultGuard::catchFaults();
  planReview(Clock::now());
  return allAreStalled;
}

} // namespace ptxjit::runtime
