//===- ClusterOrder.cpp - What comes before what in a cluster -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ClusterOrder.h"

#include "ptxjit/ABI/Mbarrier.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace ptxjit::runtime {

using abi::Probe;
using abi::ProbeSite;

static constexpr unsigned kWarpsPerGroup = abi::kWarpgroupSize / abi::kWarpSize;

void ClusterOrder::Clock::learn(Moment moment) {
  entries.resize(std::max<size_t>(entries.size(), moment.agent + 1));
  uint32_t &known = entries[moment.agent].known;
  known = std::max(known, moment.time);
}

void ClusterOrder::Clock::merge(const Clock &other) {
  entries.resize(std::max(entries.size(), other.entries.size()));
  for (auto [own, theirs] : llvm::zip(entries, other.entries))
    own = {std::max(own.known, theirs.known),
           std::max(own.fenced, theirs.fenced)};
}

void ClusterOrder::Clock::fence() {
  for (Entry &entry : entries)
    entry.fenced = entry.known;
}

ClusterOrder::ClusterOrder(unsigned blocks, uint32_t threads)
    : warpsPerBlock(llvm::divideCeil(threads, abi::kWarpSize)),
      warps(size_t{blocks} * warpsPerBlock) {}

void ClusterOrder::start() {
  for (uint32_t warp = 0; warp < warps.size(); ++warp) {
    warps[warp] = {};
    warps[warp].clock.learn({warp, 1});
  }
  agents = 2 * warps.size();
  barriers.clear();
  mbarriers.clear();
  bulkGroups.clear();
  memory = {};
}

/// The agents of warpgroups follow those of the warps.
uint32_t ClusterOrder::getWarpgroup(unsigned warp) const {
  return warps.size() + warp - (warp % warpsPerBlock % kWarpsPerGroup);
}

Moment ClusterOrder::getEndOfProduct(unsigned warp) const {
  return {getWarpgroup(warp),
          static_cast<uint32_t>(warps[warp].commits.size() + 1)};
}

Moment ClusterOrder::getEndOfCopy(const Observation &probe, unsigned lane) {
  Moment last = probe.site.has(ProbeSite::Writes)
                    ? getMbarrier(probe, lane).last
                    : getBulkGroups(probe, lane);
  return {last.agent, last.time + 1};
}

bool ClusterOrder::isOrdered(Moment moment, unsigned warp) const {
  const Clock &clock = warps[warp].clock;
  if (clock[moment.agent].known >= moment.time)
    return true;
  if (moment.agent >= warps.size())
    return false;
  // A group of products ends only once all four warps have come to it. So one
  // thread may release a tile for them all.
  const std::vector<uint32_t> &commits = warps[moment.agent].commits;
  size_t groups =
      std::min<size_t>(clock[getWarpgroup(moment.agent)].known, commits.size());
  return groups && commits[groups - 1] >= moment.time;
}

bool ClusterOrder::isKnownInBlock(Moment moment, unsigned rank) const {
  return llvm::any_of(llvm::seq(warpsPerBlock), [&](unsigned warp) {
    return isOrdered(moment, (rank * warpsPerBlock) + warp);
  });
}

bool ClusterOrder::hasHeardOf(unsigned warp, unsigned rank) const {
  return llvm::any_of(llvm::seq(warpsPerBlock), [&](unsigned other) {
    return warps[warp].clock[(rank * warpsPerBlock) + other].known;
  });
}

void ClusterOrder::release(unsigned warp, Clock &to) {
  to.merge(warps[warp].clock);
  warps[warp].clock.learn({warp, getNow(warp).time + 1});
}

void ClusterOrder::endPhase(Barrier &barrier) {
  barrier.ended = barrier.open;
  barrier.arrived.assign(warps.size(), 0);
  barrier.count = 0;
}

void ClusterOrder::passBarrier(const Observation &probe) {
  unsigned warp = getWarp(probe), lane = getFirst(probe.lanes);
  uint64_t number = probe.rows[0][lane], count = probe.rows[1][lane];
  bool isClusters = isAtClusterBarrier(probe);
  Barrier &barrier =
      barriers[isClusters ? std::pair(0U, uint64_t{abi::kClusterBarrier})
                          : std::pair(probe.block.clusterRank, number)];
  barrier.arrived.resize(warps.size());
  if (probe.site.kind == Probe::ArriveAtBarrier) {
    if (number == abi::kClusterWait)
      return;
    release(warp, barrier.open);
    barrier.arrived[warp] |= probe.lanes;
    barrier.count += std::popcount(probe.lanes);
    if (count && barrier.count >= count)
      endPhase(barrier);
    return;
  }
  if (barrier.arrived[warp] & probe.lanes) {
    // Without a count, the warps that have not come must have exited.
    size_t first = isClusters ? 0 : warp - probe.warp;
    size_t end = isClusters ? warps.size() : first + warpsPerBlock;
    for (size_t other = first; !count && other < end; ++other)
      if (!barrier.arrived[other])
        release(other, barrier.open);
    endPhase(barrier);
  }
  warps[warp].clock.merge(barrier.ended);
}

/// A probe comes before each change, so the next one finds that it has ended a
/// phase.
ClusterOrder::Mbarrier &ClusterOrder::getMbarrier(const Observation &probe,
                                                  unsigned lane) {
  Observation::Target target = probe.getTarget(lane);
  bool isValid =
      target.isInCluster() && target.address < abi::kSharedWindowBytes;
  const char *address =
      isValid ? probe.block.getShared(target.rank) + target.address : nullptr;
  auto [entry, isNew] = mbarriers.try_emplace(address);
  Mbarrier &barrier = entry->second;
  if (isNew)
    barrier.last.agent = agents++;
  if (address && reinterpret_cast<const abi::Mbarrier *>(address)->phase !=
                     barrier.parity) {
    barrier.parity = !barrier.parity;
    ++barrier.last.time;
    barrier.open.learn(barrier.last);
    barrier.ended = barrier.open;
  }
  return barrier;
}

Moment &ClusterOrder::getBulkGroups(const Observation &probe, unsigned lane) {
  auto [entry, isNew] =
      bulkGroups.try_emplace((getWarp(probe) * abi::kWarpSize) + lane);
  if (isNew)
    entry->second.agent = agents++;
  return entry->second;
}

void ClusterOrder::synchronizeThroughMemory(const Observation &probe,
                                            unsigned lane) {
  const ProbeSite &site = probe.site;
  unsigned warp = getWarp(probe);
  if (site.has(ProbeSite::InMbarrier)) {
    if (!site.has(ProbeSite::Strong))
      getMbarrier(probe, lane).parity = false;
    else if (site.has(ProbeSite::Writes))
      release(warp, getMbarrier(probe, lane).open);
    return;
  }
  if (!site.has(ProbeSite::Strong) || site.has(ProbeSite::Async))
    return;
  Clock &clock =
      memory[probe.getTarget(lane).address / sizeof(uint64_t) % memory.size()];
  if (site.has(ProbeSite::Observes))
    warps[warp].clock.merge(clock);
  if (site.has(ProbeSite::Writes))
    release(warp, clock);
}

/// The groups that have ended, if the latest `kept` of `committed` may not
/// have.
static uint32_t countEnded(uint64_t committed, uint64_t kept) {
  return committed - std::min(committed, kept);
}

void ClusterOrder::observe(const Observation &probe, unsigned lane) {
  unsigned index = getWarp(probe);
  Warp &warp = warps[index];
  switch (probe.site.kind) {
  case Probe::Access:
    return synchronizeThroughMemory(probe, lane);
  case Probe::TrackCopies:
    return release(index, getMbarrier(probe, lane).open);
  case Probe::TestMbarrier:
    if (probe.rows[1][lane])
      warp.clock.merge(getMbarrier(probe, lane).ended);
    return;
  case Probe::CommitBulk:
    ++getBulkGroups(probe, lane).time;
    return;
  case Probe::AwaitBulk: {
    Moment groups = getBulkGroups(probe, lane);
    return warp.clock.learn(
        {groups.agent, countEnded(groups.time, probe.rows[0][lane])});
  }
  default:
    return;
  }
}

void ClusterOrder::observe(const Observation &probe) {
  unsigned index = getWarp(probe);
  Warp &warp = warps[index];
  auto tick = [&] { warp.clock.learn({index, getNow(index).time + 1}); };
  switch (probe.site.kind) {
  case Probe::ArriveAtBarrier:
  case Probe::LeaveBarrier:
    return passBarrier(probe);
  case Probe::FenceProxy:
    warp.clock.fence();
    return tick();
  case Probe::CommitProducts:
    if (probe.lanes & 1)
      warp.commits.push_back(getNow(index).time);
    return tick();
  case Probe::AwaitProducts:
    return warp.clock.learn({getWarpgroup(index),
                             countEnded(warp.commits.size(),
                                        probe.rows[0][getFirst(probe.lanes)])});
  default:
    if (probe.site.kind != Probe::Access || probe.site.has(ProbeSite::Strong) ||
        probe.site.has(ProbeSite::InMbarrier))
      forEachMember(probe.lanes, [&](unsigned lane) { observe(probe, lane); });
  }
}

} // namespace ptxjit::runtime
