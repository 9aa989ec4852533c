//===- StallCheck.cpp - Waits for an mbarrier that never end --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A part of the sync check. Only a cluster's own threads can change its
// mbarriers, and copies end at once. So it is stuck if each thread that can run
// only tests one in vain.
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"
#include "Meetings.h"
#include "Runtime/Launch/Faults.h"
#include "Runtime/Support/MakeError.h"
#include "ptxjit/ABI/Mbarrier.h"

#include <chrono>
#include <map>

namespace ptxjit::runtime {

using abi::Probe;
using llvm::formatv;

/// A loop may give up after some tries, so the cluster gets this long.
static constexpr std::chrono::milliseconds kPatience(500);
static constexpr unsigned kLeastStalls = 64;

namespace {
class StallCheck final : public Observer {
public:
  StallCheck(Inspection &inspection, Cluster &cluster)
      : inspection(inspection), cluster(cluster),
        failed(cluster.getBlocks().size()) {}

  void startBlock(const ObservedBlock &) override {
    stalls = 0;
    announcements.clear();
  }
  Error observe(const Observation &probe) override;
  Error observeStall() override;

private:
  using Clock = std::chrono::steady_clock;
  /// An mbarrier, by the rank of its block and its offset.
  using Key = std::pair<unsigned, uint64_t>;
  struct Waiter {
    uint32_t thread, line;
  };

  abi::Mbarrier read(Key key) const;
  Error describe();

  Inspection &inspection;
  Cluster &cluster;
  /// Since the last stall: the threads of each block whose tests have failed,
  /// and one for each mbarrier.
  std::vector<ThreadSet> failed;
  std::map<Key, Waiter> waiters;
  /// The line that last told each mbarrier to expect bytes.
  std::map<Key, uint32_t> announcements;
  /// In a row, with nothing else happening, and when the first of them was.
  unsigned stalls = 0;
  Clock::time_point since;
};
} // namespace

Error StallCheck::observe(const Observation &probe) {
  const abi::ProbeSite &site = probe.site;
  if (site.kind == Probe::ChangeMbarrier || site.kind == Probe::ArriveAtBarrier)
    stalls = 0;
  bool announces = site.kind == Probe::ChangeMbarrier && site.size;
  if (!announces && site.kind != Probe::TestMbarrier)
    return Error::success();
  forEachMember(probe.lanes, [&](unsigned lane) {
    Observation::Target target = probe.getTarget(lane);
    Key key = {target.rank, target.address};
    if (announces) {
      announcements[key] = site.place;
    } else if (probe.rows[1][lane] || site.has(abi::ProbeSite::Observes) ||
               !target.isInCluster()) {
      stalls = 0;
    } else {
      failed[probe.block.clusterRank][probe.warp] |= 1U << lane;
      if (stalls >= kLeastStalls - 1)
        waiters.try_emplace(key, Waiter{probe.getThread(lane), site.place});
    }
  });
  return Error::success();
}

abi::Mbarrier StallCheck::read(Key key) const {
  return *reinterpret_cast<const abi::Mbarrier *>(
      cluster.getBlocks()[key.first].context.shared + key.second);
}

/// What keeps the mbarrier's phase from ending.
static std::string describeState(abi::Mbarrier barrier) {
  int64_t bytes = barrier.bytes;
  if (barrier.pending > barrier.expected)
    return formatv("has got more than its {0} arrivals in one phase",
                   uint64_t{barrier.expected});
  if (bytes > 0)
    return formatv("still expects {0} bytes", bytes);
  if (bytes < 0)
    return formatv("has got {0} bytes more than it expects", -bytes);
  return formatv("lacks {0} of its {1} arrivals", uint64_t{barrier.pending},
                 uint64_t{barrier.expected});
}

Error StallCheck::describe() {
  // A wrong count of bytes is likely to be the cause, and so is a phase that
  // has only some of its arrivals. The other waits then follow from it.
  auto [key, waiter] = *llvm::max_element(waiters, [&](auto &a, auto &b) {
    auto rate = [](abi::Mbarrier barrier) {
      return std::pair(barrier.bytes != 0, barrier.pending != barrier.expected);
    };
    return rate(read(a.first)) < rate(read(b.first));
  });
  const auto &context = cluster.getBlocks()[key.first].context;
  std::string text = describeEvent(inspection.launch, context, waiter.thread,
                                   waiter.line, "wait that can never end");
  text += formatv("\n  the mbarrier at offset {0} {1}, and no thread can go on",
                  key.second, describeState(read(key)));
  if (uint32_t line = announcements[key]; line && read(key).bytes)
    text += "; the count is from " + describeLine(inspection.launch, line);
  // Any of them may be the one that is wrong.
  for (auto [other, also] : waiters)
    if (other.first == key.first && other != key)
      text += formatv(
          "\n  another waits at {0} for the one at offset {1}, which {2}",
          describeLine(inspection.launch, also.line), other.second,
          describeState(read(other)));
  return {ErrorCode::LaunchFailed, text};
}

Error StallCheck::observeStall() {
  for (auto [block, threads] : llvm::zip(cluster.getBlocks(), failed))
    for (unsigned warp = 0; warp * abi::kWarpSize < inspection.threads; ++warp)
      if (block.scheduler.getRunnable(warp) & ~std::exchange(threads[warp], 0))
        stalls = 0;
  if (stalls++ == 0)
    since = Clock::now();
  if (stalls > kLeastStalls && !waiters.empty() &&
      Clock::now() - since > kPatience)
    return describe();
  waiters.clear();
  return Error::success();
}

std::unique_ptr<Observer> createStallCheck(Inspection &inspection,
                                           Cluster &cluster) {
  return std::make_unique<StallCheck>(inspection, cluster);
}

} // namespace ptxjit::runtime
