//===- SyncCheck.cpp - Divergent barriers and wrong member masks ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Meetings.h"

#include "Runtime/Launch/Faults.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/MakeError.h"

namespace ptxjit::runtime {

using abi::Probe;
using abi::ProbeSite;
using llvm::formatv;

static constexpr const char *kDivergentBarrier = "divergent barrier";
static constexpr const char *kWrongMask = "wrong member mask";

namespace {

class SyncCheck final : public Observer {
public:
  explicit SyncCheck(Inspection &inspection) : inspection(inspection) {}

  void startBlock(const ObservedBlock &) override {
    warps = {};
    blockArrival = {};
  }
  Error observe(const Observation &probe) override;

private:
  /// The first thread to wait at a barrier; `line` is 0 if there is none.
  struct Arrival {
    uint32_t line = 0;
    uint32_t thread = 0;
    bool aligned = false;
  };

  /// The lanes of a warp, as to one instruction that waits. A lane may be
  /// absent, but only because it exits with nothing more to do.
  struct Attendance {
    uint32_t came = 0;
    uint32_t wentRound = 0;
    uint32_t absent = 0;
    bool isBarrier = false;
  };

  struct Warp {
    uint32_t atBarrier = 0;
    uint32_t inMeeting = 0;
    Arrival arrival;
    /// By line.
    std::map<uint32_t, Attendance> attendance;
  };

  void arriveAtBarrier(const Observation &probe);
  void leaveBarrier(const Observation &probe);
  void arriveInWarp(const Observation &probe);
  void compare(const Observation &probe, Arrival &first);
  void noteArrival(const Observation &probe);
  void noteAbsent(const Observation &probe, unsigned warp, uint32_t lanes);
  void reportSkipping(const Observation &probe, unsigned warp,
                      Attendance &lanes);

  Inspection &inspection;
  std::array<Warp, kMaxWarps> warps;
  Arrival blockArrival;
};

} // namespace

void SyncCheck::reportSkipping(const Observation &probe, unsigned warp,
                               Attendance &lanes) {
  uint32_t skipping = lanes.absent & lanes.wentRound;
  if (!skipping)
    return;
  lanes.absent &= ~skipping;
  inspection.report(
      {probe, probe.block, warp}, getFirst(skipping),
      lanes.isBarrier ? kDivergentBarrier : kWrongMask, 0, [&] {
        return lanes.isBarrier
                   ? "it branches round the barrier, while others wait there"
                   : "the mask names it, but it branches round the instruction";
      });
}

void SyncCheck::noteArrival(const Observation &probe) {
  Warp &warp = warps[probe.warp];
  for (Attendance &lanes : llvm::make_second_range(warp.attendance))
    lanes.wentRound &= ~probe.lanes;
  warp.attendance[probe.site.place].came |= probe.lanes;
}

void SyncCheck::noteAbsent(const Observation &probe, unsigned warp,
                           uint32_t lanes) {
  lanes &= getFirstN(
      std::min(abi::kWarpSize, inspection.threads - warp * abi::kWarpSize));
  if (!lanes)
    return;
  Attendance &attendance = warps[warp].attendance[probe.site.place];
  attendance.absent |= lanes;
  attendance.isBarrier = probe.site.kind == Probe::LeaveBarrier;
  reportSkipping(probe, warp, attendance);
}

void SyncCheck::compare(const Observation &probe, Arrival &first) {
  unsigned lane = getFirst(probe.lanes);
  bool aligned = probe.site.has(ProbeSite::Aligned);
  if (!first.line)
    first = {probe.site.place, probe.getThread(lane), aligned};
  if (first.line != probe.site.place && (aligned || first.aligned))
    inspection.report(probe, lane, kDivergentBarrier, first.line, [&] {
      return formatv("thread {0} waits at {1}, but an aligned barrier must be "
                     "the same instruction for all",
                     toString(getThreadIndex(probe.block, first.thread)),
                     describeLine(inspection.launch, first.line))
          .str();
    });
}

void SyncCheck::arriveAtBarrier(const Observation &probe) {
  if (probe.site.has(ProbeSite::Passes))
    return;
  noteArrival(probe);
  Warp &warp = warps[probe.warp];
  warp.atBarrier |= probe.lanes;
  // With a count, each warp may have an instruction of its own.
  compare(probe,
          probe.rows[1][getFirst(probe.lanes)] ? warp.arrival : blockArrival);
}

void SyncCheck::leaveBarrier(const Observation &probe) {
  Warp &own = warps[probe.warp];
  if (!(own.atBarrier & probe.lanes))
    return;
  if (probe.rows[1][getFirst(probe.lanes)]) {
    own.atBarrier = 0;
    own.arrival = {};
    return;
  }
  blockArrival = {};
  for (unsigned warp = 0; warp * abi::kWarpSize < inspection.threads; ++warp)
    noteAbsent(probe, warp, ~std::exchange(warps[warp].atBarrier, 0));
}

void SyncCheck::arriveInWarp(const Observation &probe) {
  noteArrival(probe);
  warps[probe.warp].inMeeting |= probe.lanes;
  const uint64_t *masks = probe.rows[0];
  forEachMember(probe.lanes, [&](unsigned lane) {
    if (!(masks[lane] >> lane & 1))
      return inspection.report(probe, lane, kWrongMask, 0, [&] {
        return formatv("its mask {0:x8} leaves out its own lane, {1}",
                       masks[lane], lane)
            .str();
      });
    unsigned leader = getFirst(masks[lane] & probe.lanes);
    unsigned last = std::bit_width(masks[lane] & probe.lanes) - 1;
    unsigned other = masks[leader] != masks[lane] ? leader : last;
    if (masks[other] != masks[lane])
      inspection.report(probe, lane, kWrongMask, 0, [&] {
        return formatv("its mask {0:x8} names lane {1}, whose mask is {2:x8}",
                       masks[lane], other, masks[other])
            .str();
      });
  });
}

Error SyncCheck::observe(const Observation &probe) {
  Warp &warp = warps[probe.warp];
  // Warps may come to this one by different instructions, even if it is
  // aligned.
  if (isAtClusterBarrier(probe))
    return Error::success();
  if (probe.site.kind == Probe::ArriveAtBarrier) {
    arriveAtBarrier(probe);
  } else if (probe.site.kind == Probe::LeaveBarrier) {
    leaveBarrier(probe);
  } else if (probe.site.kind == Probe::ArriveInWarp) {
    arriveInWarp(probe);
  } else if (probe.site.kind == Probe::LeaveInWarp) {
    completeWarpMeetings(probe, warp.inMeeting,
                         [&](uint32_t members, uint32_t present) {
                           noteAbsent(probe, probe.warp, members & ~present);
                         });
  } else if (probe.site.kind == Probe::Rejoin) {
    Attendance &lanes = warp.attendance[probe.site.place];
    lanes.wentRound |= probe.lanes & ~lanes.came;
    lanes.came &= ~probe.lanes;
    reportSkipping(probe, probe.warp, lanes);
  }
  return Error::success();
}

std::unique_ptr<Observer> createSyncCheck(Inspection &inspection) {
  return std::make_unique<SyncCheck>(inspection);
}

} // namespace ptxjit::runtime
