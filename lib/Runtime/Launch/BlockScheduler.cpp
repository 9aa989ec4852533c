//===- BlockScheduler.cpp - Runs one block of a resumable kernel ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockScheduler.h"

#include "Collectives.h"
#include "LaneSets.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace ptxjit::runtime {

using abi::kWarpSize;
using abi::Wait;

/// Warps that loop through barriers or warp operations may be waiting too, so a
/// turn of the block also ends after about this many regions.
static constexpr unsigned kMaxRegions = 1 << 16;
/// What a run of direct code counts as. It may have gone round a polling loop
/// with a barrier many times.
static constexpr unsigned kRegionsPerDirectRun = kMaxRegions / 16;

void BlockScheduler::start(abi::KernelEntry kernel,
                           const abi::KernelLayout &layout,
                           abi::BlockContext &block) {
  entry = kernel;
  points = layout.resumePoints.data();
  gangWidth = layout.gangWidth;
  context = &block;
  auto *state = reinterpret_cast<abi::BlockState *>(block.frame);
  states = state->warps;
  stopped = layout.resumePoints.empty() ? &neverStopped : &state->stopped;
  barriers.fill({});
  random.reset();
  isHeld = false;
  if (layout.resumePoints.empty() || getWait(0) == Wait::Direct) {
    directRegion = 0;
    return;
  }

  directRegion.reset();
  resetWarps();
  readyWarps = liveWarps;
  forEachMember(liveWarps, [&](unsigned index) {
    LaneSet live = warps[index].ready = warps[index].live;
    setLanes(states[index].region, live, 0);
    setLanes(states[index].region, ~live, abi::kExited);
  });
}

/// Makes all threads of the block live, and puts them in no other set.
void BlockScheduler::resetWarps() {
  unsigned threads = context->ntid[0] * context->ntid[1] * context->ntid[2];
  unsigned count = 0;
  for (; count * kWarpSize < threads; ++count)
    warps[count] = {
        .live = getFirstN(std::min(kWarpSize, threads - count * kWarpSize))};
  liveWarps = getFirstN(count);
}

void BlockScheduler::shuffleWarps(uint64_t seed) {
  random.emplace(std::mt19937_64(seed)());
}

unsigned BlockScheduler::takeWarp(WarpSet &turn) {
  WarpSet rest = turn;
  for (size_t skip = random ? (*random)() % std::popcount(turn) : 0; skip;
       --skip)
    rest &= rest - 1;
  unsigned index = getFirst(rest);
  turn &= ~(1U << index);
  return index;
}

BlockScheduler::Outcome BlockScheduler::run(unsigned patience) {
  advancedInRun = false;
  if (isHeld)
    return Outcome::Deadlocked;
  unsigned idleRounds = 0;
  bool ranDirect = false;
  regionsRun = 0;
  for (unsigned round = 0;; ++round) {
    advanced = false;
    ranDirect |= directRegion.has_value();
    if (directRegion && !runDirect())
      return Outcome::Stopped;
    while (readyWarps)
      for (WarpSet turn = std::exchange(readyWarps, 0); turn;)
        if (!runWarp(takeWarp(turn)))
          return Outcome::Stopped;
    advancedInRun |= advanced || ranDirect;
    if (!liveWarps)
      return Outcome::Finished;
    if (!wakePollers() && (!gatherBlock() || isHeld))
      return Outcome::Deadlocked;
    idleRounds = advanced ? 0 : idleRounds + 1;
    if (idleRounds == patience)
      return ranDirect ? Outcome::PollingAnew : Outcome::Polling;
    if (round == kMaxRounds || regionsRun >= kMaxRegions)
      return Outcome::Polling;
  }
}

/// Runs the whole block until it ends or threads stop, and takes over from
/// there.
bool BlockScheduler::runDirect() {
  context->resumeRegion = *std::exchange(directRegion, std::nullopt);
  liveWarps = readyWarps = 0;
  *stopped = 0;
  if (!call())
    return false;
  if (!*stopped)
    return true;

  resetWarps();
  forEachMember(liveWarps, [&](unsigned index) {
    Warp &warp = warps[index];
    sortStoppedLanes(index, warp.live, /*polled=*/false);
    resolveWaits(index);
    if (warp.ready)
      readyWarps |= 1U << index;
  });
  advanced = true;
  regionsRun += kRegionsPerDirectRun;
  return true;
}

/// Says whether all live threads stand in front of direct code. The compiler
/// has proved that it is then the same region.
bool BlockScheduler::gatherBlock() {
  bool all = true;
  forEachMember(liveWarps, [&](unsigned index) {
    all &= warps[index].gathered == warps[index].live;
  });
  if (!all)
    return false;
  unsigned first = getFirst(liveWarps), lane = getFirst(warps[first].live);
  directRegion = states[first].region[lane];
  isHeld = states[first].key[lane] == abi::kClusterBarrier;
  return true;
}

bool BlockScheduler::hasArrivedInCluster() const {
  if (directRegion)
    return isHeld;
  bool all = true;
  forEachMember(liveWarps, [&](unsigned index) {
    all &= !(warps[index].live & ~warps[index].announced);
  });
  return all;
}

void BlockScheduler::leaveClusterBarrier() {
  isHeld = false;
  forEachMember(liveWarps, [&](unsigned index) {
    Warp &warp = warps[index];
    warp.announced = 0;
    warp.ready |= std::exchange(warp.inCluster, 0);
    if (warp.ready)
      readyWarps |= 1U << index;
  });
}

void BlockScheduler::meetCluster(Warp &warp, LaneSet lanes, Wait wait,
                                 uint32_t key) {
  if (key == abi::kClusterBarrier)
    warp.announced |= lanes;
  // The phase in which any other lane arrived has ended.
  LaneSet waiting = wait == Wait::Arrive ? 0 : lanes & warp.announced;
  warp.inCluster |= waiting;
  warp.ready |= lanes & ~waiting;
}

bool BlockScheduler::wakePollers() {
  forEachMember(liveWarps, [&](unsigned index) {
    Warp &warp = warps[index];
    warp.ready = std::exchange(warp.polling, 0);
    if (warp.ready)
      readyWarps |= 1U << index;
  });
  return readyWarps != 0;
}

bool BlockScheduler::runWarp(unsigned index) {
  Warp &warp = warps[index];
  while (warp.ready) {
    uint32_t lowest = abi::kExited;
    LaneSet lanes = 0;
    forEachGroup(states[index].region, warp.ready,
                 [&](uint32_t region, LaneSet group) {
                   if (region < lowest) {
                     lowest = region;
                     lanes = group;
                   }
                 });
    if (!runRegion(index, lowest, lanes))
      return false;
    warp.ready &= ~lanes;
    sortStoppedLanes(index, lanes, /*polled=*/isPoll(getWait(lowest)));
    resolveWaits(index);
    if (++regionsRun >= kMaxRegions)
      warp.polling |= std::exchange(warp.ready, 0);
    // If it completed a barrier, the warps before it go first.
    if (readyWarps & (1U << index))
      break;
  }
  return true;
}

void BlockScheduler::resolveWaits(unsigned index) {
  Warp &warp = warps[index];
  if (warp.meeting)
    resolveCollectives(index);
  if (!warp.live)
    retireWarp(index);
  else if (warp.converging == warp.live)
    resolveConvergence(index);
  else if (warp.arriving == warp.live)
    arriveAtBarrier(index);
}

bool BlockScheduler::call() {
  status = context->cancelled->load(std::memory_order_relaxed)
               ? abi::Status::Cancelled
               : entry(context);
  return status == abi::Status::Ok;
}

bool BlockScheduler::runRegion(unsigned index, uint32_t region, LaneSet lanes) {
  context->resumeRegion = region;
  LaneSet gang = getFirstN(gangWidth);
  while (lanes) {
    unsigned first = getFirst(lanes) & ~(gangWidth - 1);
    context->resumeThread = index * kWarpSize + first;
    context->resumeLanes = (lanes >> first) & gang;
    lanes &= ~(gang << first);
    if (!call())
      return false;
  }
  return true;
}

void BlockScheduler::sortStoppedLanes(unsigned index, LaneSet lanes,
                                      bool polled) {
  Warp &warp = warps[index];
  forEachGroup(states[index].region, lanes,
               [&](uint32_t region, LaneSet group) {
                 if (region == abi::kExited) {
                   warp.live &= ~group;
                   advanced = true;
                   return;
                 }
                 Wait wait = getWait(region);
                 // From a poll, the way leads to the top of its loop.
                 advanced |= !isPoll(wait) && !(polled && wait == Wait::None);
                 if (wait == Wait::Arrive || wait == Wait::Barrier)
                   if (uint32_t key = states[index].key[getFirst(group)];
                       key >= abi::kClusterBarrier)
                     return meetCluster(warp, group, wait, key);
                 switch (wait) {
                 case Wait::None:
                   warp.ready |= group;
                   break;
                 case Wait::Poll:
                 case Wait::PollInCluster:
                   warp.polling |= group;
                   break;
                 case Wait::Arrive:
                   warp.passing |= group;
                   [[fallthrough]];
                 case Wait::Barrier:
                   warp.arriving |= group;
                   break;
                 case Wait::Converge:
                   warp.converging |= group;
                   break;
                 case Wait::Direct:
                   warp.gathered |= group;
                   break;
                 default:
                   warp.meeting |= group;
                   break;
                 }
               });
}

void BlockScheduler::resolveCollectives(unsigned index) {
  Warp &warp = warps[index];
  abi::WarpState &state = states[index];
  forEachGroup(state.key, warp.meeting, [&](LaneSet mask, LaneSet present) {
    if (mask & warp.live & ~present)
      return;
    Wait kind = getWait(state.region[getFirst(present)]);
    bool agree = true;
    forEachGroup(state.region, present, [&](uint32_t region, LaneSet) {
      agree &= getWait(region) == kind;
    });
    if (!agree)
      return;
    computeCollective(kind, state, present);
    warp.meeting &= ~present;
    warp.ready |= present;
  });
}

static bool areEqual(const LaneValues &values, uint32_t lanes) {
  return !(lanes & ~getLanesWith(values, values[getFirst(lanes)]));
}

void BlockScheduler::resolveConvergence(unsigned index) {
  Warp &warp = warps[index];
  if (areEqual(states[index].region, warp.live))
    warp.ready = std::exchange(warp.converging, 0);
}

void BlockScheduler::arriveAtBarrier(unsigned index) {
  Warp &warp = warps[index];
  const abi::WarpState &state = states[index];
  unsigned leader = getFirst(warp.live);
  if (state.key[leader] >= abi::kClusterBarrier ||
      !areEqual(state.key, warp.live))
    return;

  Barrier &barrier = barriers[state.key[leader]];
  barrier.expected = llvm::divideCeil(state.operand[leader], kWarpSize);
  barrier.votes += std::popcount(warp.live & ~getLanesWith(state.value, 0));
  ++barrier.arrivals;
  warp.held = warp.live & ~warp.passing;
  warp.ready = std::exchange(warp.passing, 0);
  warp.arriving = 0;
  if (warp.held)
    barrier.waiting |= 1U << index;
  releaseIfComplete(barrier);
}

void BlockScheduler::releaseIfComplete(Barrier &barrier) {
  uint32_t expected =
      barrier.expected ? barrier.expected : std::popcount(liveWarps);
  if (barrier.arrivals < expected)
    return;
  forEachMember(barrier.waiting, [&](unsigned index) {
    Warp &warp = warps[index];
    setLanes(states[index].result, warp.held, barrier.votes);
    warp.ready |= std::exchange(warp.held, 0);
  });
  readyWarps |= barrier.waiting;
  barrier = {};
}

void BlockScheduler::retireWarp(unsigned index) {
  liveWarps &= ~(1U << index);
  for (Barrier &barrier : barriers)
    if (barrier.waiting)
      releaseIfComplete(barrier);
}

static std::string describeWait(Wait wait, uint32_t key, uint32_t operand) {
  if (wait == Wait::Converge)
    return "for the whole warp";
  if (wait != Wait::Barrier && wait != Wait::Arrive && wait != Wait::Direct)
    return llvm::formatv("for the lanes {0:x8} of the warp", key);
  if (key >= abi::kClusterBarrier)
    return "at the barrier of the cluster";
  if (key >= abi::kFirstWarpgroupBarrier && key < abi::kAllBarriers)
    return "for the whole warpgroup";
  if (operand == 0 || wait == Wait::Direct)
    return llvm::formatv("at barrier {0} for the whole block", key);
  return llvm::formatv("at barrier {0} for {1} threads", key, operand);
}

/// Gives "threads 0-3, 8 wait" for {0, 1, 2, 3, 8}.
static std::string describeThreads(llvm::ArrayRef<unsigned> threads) {
  if (threads.size() == 1)
    return llvm::formatv("thread {0} waits", threads.front());
  constexpr unsigned kMaxRuns = 8;
  std::string text = "threads ";
  for (unsigned runs = 0; !threads.empty(); ++runs) {
    if (runs == kMaxRuns)
      return llvm::formatv("{0} and {1} more wait", text, threads.size());
    size_t length = 1;
    while (length < threads.size() && threads[length] == threads[0] + length)
      ++length;
    text += (runs ? ", " : "") + std::to_string(threads[0]);
    if (length > 1)
      text += "-" + std::to_string(threads[length - 1]);
    threads = threads.drop_front(length);
  }
  return text + " wait";
}

std::string BlockScheduler::describeWaits(const std::string &fileName) const {
  std::map<std::pair<uint32_t, std::string>, std::vector<unsigned>> groups;
  forEachMember(liveWarps, [&](unsigned index) {
    const abi::WarpState &state = states[index];
    forEachMember(warps[index].live, [&](unsigned lane) {
      abi::ResumePoint point = points[state.region[lane]];
      groups[{point.line,
              describeWait(point.wait, state.key[lane], state.operand[lane])}]
          .push_back(index * kWarpSize + lane);
    });
  });
  std::string text;
  for (const auto &[place, threads] : groups)
    text += llvm::formatv("\n  {0}:{1}: {2} {3}", fileName, place.first,
                          describeThreads(threads), place.second);
  return text;
}

} // namespace ptxjit::runtime
