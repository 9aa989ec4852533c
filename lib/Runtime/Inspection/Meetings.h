//===- Meetings.h - Which threads have synchronised -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Probes say that threads arrive and leave. All that take part in a meeting
// arrive before any leaves, so it is complete when the first of them does.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_MEETINGS_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_MEETINGS_H

#include "Inspection.h"

#include "Runtime/Launch/LaneSets.h"
#include "ptxjit/ABI/Barriers.h"

namespace ptxjit::runtime {

inline constexpr unsigned kMaxWarps = abi::kMaxThreadsPerBlock / abi::kWarpSize;

/// A set of lanes for each warp.
using ThreadSet = std::array<uint32_t, kMaxWarps>;

inline bool isAtClusterBarrier(const Observation &probe) {
  return (probe.site.kind == abi::Probe::ArriveAtBarrier ||
          probe.site.kind == abi::Probe::LeaveBarrier) &&
         probe.rows[0][getFirst(probe.lanes)] >= abi::kClusterBarrier;
}

/// Whether `probe` is about the shared memory of another block, in some lane.
inline bool reachesPeer(const Observation &probe) {
  bool reaches = false;
  if (probe.block.blocksTogether > 1)
    forEachMember(probe.lanes, [&](unsigned lane) {
      reaches |=
          probe.getTarget(lane).space == Observation::Target::Space::Peer;
    });
  return reaches;
}

/// Whether the barrier of `probe` waits for all `threads` of the block.
inline bool isForWholeBlock(const Observation &probe, uint32_t threads) {
  uint64_t count = probe.rows[1][getFirst(probe.lanes)];
  return !probe.site.has(abi::ProbeSite::Passes) &&
         !isAtClusterBarrier(probe) && (count == 0 || count >= threads);
}

/// Calls `visit(members, present)` for each meeting in a warp that the leaving
/// lanes of `probe` complete, and takes its lanes out of `waiting`.
template <typename Visit>
void completeWarpMeetings(const Observation &probe, uint32_t &waiting,
                          Visit visit) {
  while (uint32_t lanes = probe.lanes & waiting) {
    uint32_t members = probe.rows[0][getFirst(lanes)];
    uint32_t present = (members | 1U << getFirst(lanes)) & waiting;
    waiting &= ~present;
    visit(members, present);
  }
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_MEETINGS_H
