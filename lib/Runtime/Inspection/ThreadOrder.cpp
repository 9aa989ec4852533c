//===- ThreadOrder.cpp - Which accesses of a block came first -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThreadOrder.h"

namespace ptxjit::runtime {

using abi::Probe;
using abi::ProbeSite;

static void merge(auto &into, const auto &from) {
  for (size_t index = 0; index < into.size(); ++index)
    into[index] = std::max(into[index], from[index]);
}

void ThreadOrder::release(unsigned warp, Clock &to) {
  merge(to, warpClocks[warp]);
  to[warp] = ++now;
}

void ThreadOrder::meet(unsigned warp, uint32_t lanes) {
  ++now;
  if (lanes == ~0U) {
    warpClocks[warp][warp] = now;
    return;
  }
  Clock *clocks = &laneClocks[warp * abi::kWarpSize], common = {};
  forEachMember(lanes, [&](unsigned lane) {
    merge(common, clocks[lane]);
    common[lane] = now;
  });
  forEachMember(lanes, [&](unsigned lane) { clocks[lane] = common; });
}

void ThreadOrder::synchronizeThroughMemory(const Observation &probe) {
  uint64_t slots = 0;
  forEachMember(probe.lanes, [&](unsigned lane) {
    slots |= uint64_t{1} << (probe.getTarget(lane).address / sizeof(uint64_t) %
                             memoryClocks.size());
  });
  // What goes to another block may come back by any way.
  if (probe.site.has(ProbeSite::Observes))
    merge(warpClocks[probe.warp], peerClock);
  if (probe.site.has(ProbeSite::Writes) && reachesPeer(probe))
    release(probe.warp, peerClock);
  for (; slots; slots &= slots - 1) {
    Clock &clock = memoryClocks[std::countr_zero(slots)];
    if (probe.site.has(ProbeSite::Observes))
      merge(warpClocks[probe.warp], clock);
    if (probe.site.has(ProbeSite::Writes))
      release(probe.warp, clock);
  }
}

void ThreadOrder::observe(const Observation &probe) {
  auto barrier = [&] {
    return std::min<uint64_t>(probe.rows[0][getFirst(probe.lanes)],
                              abi::kClusterBarrier);
  };
  switch (probe.site.kind) {
  case Probe::Access:
    return synchronizeThroughMemory(probe);
  case Probe::ArriveAtBarrier:
    if (!isForWholeBlock(probe, threads))
      return release(probe.warp, barrierClocks[barrier()]);
    atBarriers[barrier()][probe.warp] |= probe.lanes;
    return;
  case Probe::LeaveBarrier:
    if (!isForWholeBlock(probe, threads))
      return merge(warpClocks[probe.warp], barrierClocks[barrier()]);
    if (atBarriers[barrier()][probe.warp] & probe.lanes) {
      blockTime = ++now;
      atBarriers[barrier()] = {};
    }
    return;
  case Probe::ArriveInWarp:
    inMeeting[probe.warp] |= probe.lanes;
    return;
  case Probe::LeaveInWarp:
    return completeWarpMeetings(
        probe, inMeeting[probe.warp],
        [&](uint32_t, uint32_t present) { meet(probe.warp, present); });
  default:
    return;
  }
}

} // namespace ptxjit::runtime
