//===- AsyncCheck.cpp - Races with copies, products and other blocks ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of the race check that follows the shared memory of a whole cluster.
// It reports where one of two accesses is made by a bulk copy or a `wgmma`, or
// the two come from different blocks. RaceCheck.cpp has the other pairs.
//
//===----------------------------------------------------------------------===//

#include "ClusterOrder.h"
#include "Inspection.h"
#include "Runtime/Launch/Faults.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/MakeError.h"

#include "llvm/ADT/MapVector.h"

namespace ptxjit::runtime {

using abi::Probe;
using abi::ProbeSite;
using llvm::formatv;

static constexpr unsigned kCellBytes = 16;

namespace {
/// One access, to some bytes of a cell.
struct Use {
  enum class Kind : uint8_t {
    Plain,
    /// An operation on an mbarrier, or a write by `cp.async` or `st.async`.
    /// These need no proxy fence.
    Special,
    Copy,
    Product
  };

  bool isInProxy() const { return kind >= Kind::Copy; }
  bool has(ProbeSite::Flag flag) const { return flags & flag; }
  bool writes() const { return has(ProbeSite::Writes); }

  Moment moment;
  uint32_t line;
  /// Of a write: equal if the bytes are, and seldom otherwise.
  uint32_t token;
  uint16_t bytes, thread;
  uint8_t rank, flags;
  Kind kind;
};

class AsyncCheck final : public Observer {
public:
  AsyncCheck(Inspection &inspection, Cluster &cluster)
      : inspection(inspection), cluster(cluster),
        order(cluster.getBlocks().size(), inspection.threads),
        blocks(cluster.getBlocks().size()) {}

  void startBlock(const ObservedBlock &block) override;
  void finishBlock(const ObservedBlock &block) override;
  Error observe(const Observation &probe) override;

private:
  using Cell = llvm::SmallVector<Use, 2>;
  struct Block {
    std::vector<Cell> cells;
    /// For each agent, its last use of this memory that may outlast the block.
    llvm::MapVector<uint32_t, Use> visits;
    bool hasExited = false;
  };
  /// Where an access goes, and who makes it.
  struct Place {
    unsigned rank, warp;
    uint64_t offset;
  };

  void observe(const Observation &probe, unsigned lane);
  void access(const Observation &probe, unsigned lane);
  void checkLifetime(const Use &use, Place place);
  void update(Cell &cell, const Use &use, Place place);
  void compare(const Use &old, const Use &use, Place place);
  void report(const Use &use, std::string_view what, uint32_t otherLine,
              llvm::function_ref<std::string()> explain);
  const ObservedBlock &getContext(unsigned rank) {
    return cluster.getBlocks()[rank].context;
  }
  std::string describeBlock(unsigned rank) {
    return "block " + toString(std::to_array(getContext(rank).ctaid));
  }
  std::string describeAccess(const Use &use, Place place);
  std::string describeThread(const Use &use, const Use &other);

  Inspection &inspection;
  Cluster &cluster;
  ClusterOrder order;
  std::vector<Block> blocks;
  /// Of the bulk copy that the runtime is making.
  Moment endOfCopy;
  /// The tensor maps that were changed and not acquired since, with the line.
  std::map<uint64_t, uint32_t> changedMaps;
  /// For the line of a `wgmma`, the first that has used its sums too early.
  llvm::DenseMap<uint32_t, uint32_t> earlySums;
};
} // namespace

static const char *getVerb(const Use &use) {
  return use.writes() ? "writes" : "reads";
}

void AsyncCheck::startBlock(const ObservedBlock &block) {
  if (block.clusterRank == 0) {
    order.start();
    changedMaps.clear();
  }
  Block &own = blocks[block.clusterRank];
  own.cells.assign(llvm::divideCeil(inspection.sharedBytes, kCellBytes), {});
  own.visits.clear();
  own.hasExited = false;
}

void AsyncCheck::report(const Use &use, std::string_view what,
                        uint32_t otherLine,
                        llvm::function_ref<std::string()> explain) {
  inspection.report(getContext(use.rank), use.thread, use.line, what, otherLine,
                    explain);
}

/// Gives "it reads offset 16", with the block if that is another.
std::string AsyncCheck::describeAccess(const Use &use, Place place) {
  return formatv("it {0} offset {1}{2}", getVerb(use), place.offset,
                 place.rank == use.rank ? ""
                                        : " of " + describeBlock(place.rank));
}

/// Gives "thread (1,0,0)", with its block if that is not the `other`'s.
std::string AsyncCheck::describeThread(const Use &use, const Use &other) {
  return (use.rank == other.rank ? "" : describeBlock(use.rank) + ", ") +
         "thread " + toString(getThreadIndex(getContext(use.rank), use.thread));
}

static constexpr const char *kExitedBlock =
    "use of the shared memory of a block that has exited";

void AsyncCheck::finishBlock(const ObservedBlock &block) {
  unsigned rank = block.clusterRank;
  blocks[rank].hasExited = true;
  for (const Use &use : llvm::make_second_range(blocks[rank].visits))
    if (!order.isKnownInBlock(use.moment, rank))
      report(use, kExitedBlock, 0, [&] {
        return formatv("nothing keeps {0} from exiting before {1}",
                       describeBlock(rank),
                       use.isInProxy() ? "the copy has ended" : "the access")
            .str();
      });
}

void AsyncCheck::checkLifetime(const Use &use, Place place) {
  Block &owner = blocks[place.rank];
  if (place.rank != use.rank && owner.hasExited)
    return report(use, kExitedBlock, 0,
                  [&] { return describeAccess(use, place); });
  if (place.rank != use.rank && !order.hasHeardOf(place.warp, place.rank))
    report(use, "use of the shared memory of a block that may not have started",
           0, [&] {
             return describeAccess(use, place) +
                    ", with no barrier of the cluster before it";
           });
  if (place.rank != use.rank || (use.kind == Use::Kind::Copy && !use.writes()))
    owner.visits[use.moment.agent] = use;
}

/// Whether the two are a race unless they are ordered, and one that the other
/// race check does not see.
static bool conflicts(const Use &old, const Use &use) {
  if (old.has(ProbeSite::Strong) && use.has(ProbeSite::Strong))
    return false;
  if (old.writes() && use.writes() && old.bytes == use.bytes &&
      old.token == use.token && !old.has(ProbeSite::Reads) &&
      !use.has(ProbeSite::Reads))
    return false;
  if (old.isInProxy() || use.isInProxy())
    return true;
  // Volatile loads and stores may be flags, but an atomic has a sum to lose.
  auto isVolatile = [](const Use &each) {
    return each.has(ProbeSite::Strong) &&
           each.has(ProbeSite::Reads) != each.writes();
  };
  return old.rank != use.rank && !isVolatile(old) && !isVolatile(use);
}

void AsyncCheck::compare(const Use &old, const Use &use, Place place) {
  if (!conflicts(old, use))
    return;
  auto getLine = [&] { return describeLine(inspection.launch, old.line); };
  auto explainGap = [&](const char *missing) {
    return formatv("{0}, which {1} {2} at {3}, with no {4} between them",
                   describeAccess(use, place), describeThread(old, use),
                   getVerb(old), getLine(), missing)
        .str();
  };
  if (order.isOrdered(old.moment, place.warp)) {
    if (old.kind == Use::Kind::Plain && old.writes() && use.isInProxy() &&
        use.has(ProbeSite::Reads) && !order.isFenced(old.moment, place.warp))
      report(use, "missing proxy fence", old.line,
             [&] { return explainGap("fence.proxy.async"); });
    return;
  }
  report(use, "race on shared memory", old.line, [&]() -> std::string {
    if (!old.isInProxy())
      return explainGap("barrier");
    return formatv("{0}, which the {1} at {2} may still be {3}",
                   describeAccess(use, place),
                   old.kind == Use::Kind::Copy ? "copy" : "wgmma", getLine(),
                   old.writes() ? "writing, as its mbarrier is not waited for"
                                : "reading");
  });
}

/// A cell keeps the last plain write of each byte, and each agent's last use
/// since.
void AsyncCheck::update(Cell &cell, const Use &use, Place place) {
  bool replacesAll = use.writes() && !use.has(ProbeSite::Strong);
  Use *same = nullptr;
  for (Use &old : cell) {
    if ((old.bytes & use.bytes) && (old.writes() || use.writes()))
      compare(old, use, place);
    bool isAlike = old.moment.agent == use.moment.agent &&
                   old.flags == use.flags && old.kind == use.kind;
    if (isAlike && !replacesAll && old.moment.time == use.moment.time)
      same = &old;
    else if (isAlike || replacesAll)
      old.bytes &= ~use.bytes;
  }
  if (same)
    same->bytes |= use.bytes;
  else
    cell.push_back(use);
  llvm::erase_if(cell, [](const Use &old) { return old.bytes == 0; });
}

void AsyncCheck::access(const Observation &probe, unsigned lane) {
  const ProbeSite &site = probe.site;
  Observation::Target target = probe.getTarget(lane);
  if (!target.isInCluster() ||
      target.address + site.size > inspection.sharedBytes)
    return;
  Place place = {target.rank, order.getWarp(probe), target.address};
  Use use = {order.getNow(place.warp),
             site.place,
             /*token=*/0,
             /*bytes=*/0,
             static_cast<uint16_t>(probe.getThread(lane)),
             static_cast<uint8_t>(probe.block.clusterRank),
             site.flags,
             Use::Kind::Plain};
  if (site.has(ProbeSite::Async) && probe.block.copyLine) {
    use.kind = Use::Kind::Copy;
    use.moment = endOfCopy;
  } else if (site.has(ProbeSite::Async) && !use.writes()) {
    use.kind = Use::Kind::Product;
    use.moment = order.getEndOfProduct(place.warp);
  } else if (site.has(ProbeSite::Async) || site.has(ProbeSite::InMbarrier)) {
    use.kind = Use::Kind::Special;
  }
  if (use.writes() && !site.has(ProbeSite::Strong))
    for (unsigned row = 1; row <= llvm::divideCeil(site.size, 8); ++row)
      use.token = llvm::hash_combine(use.token, probe.rows[row][lane]);

  checkLifetime(use, place);
  for (uint64_t end = place.offset + site.size; place.offset < end;) {
    unsigned first = place.offset % kCellBytes;
    unsigned count = std::min<uint64_t>(kCellBytes - first, end - place.offset);
    use.bytes = getFirstN(count) << first;
    update(blocks[place.rank].cells[place.offset / kCellBytes], use, place);
    place.offset += count;
  }
}

void AsyncCheck::observe(const Observation &probe, unsigned lane) {
  auto describe = [&](uint32_t line) {
    return describeLine(inspection.launch, line);
  };
  switch (probe.site.kind) {
  case Probe::Access:
    return access(probe, lane);
  case Probe::StartBulk:
    endOfCopy = order.getEndOfCopy(probe, lane);
    if (auto map = changedMaps.find(probe.rows[1][lane]);
        map != changedMaps.end())
      inspection.report(probe, lane, "missing proxy fence", map->second, [&] {
        return "its tensor map is changed at " + describe(map->second) +
               ", and no fence.proxy.tensormap has acquired it since";
      });
    return;
  case Probe::ChangeMap:
    changedMaps[probe.rows[0][lane]] = probe.site.place;
    return;
  case Probe::AcquireMap:
    changedMaps.erase(probe.rows[0][lane]);
    return;
  case Probe::UseSums: {
    auto line = static_cast<uint32_t>(probe.rows[0][lane]);
    // One report for each product, not for each of its registers.
    if (earlySums.try_emplace(line, probe.site.place).first->second ==
        probe.site.place)
      inspection.report(probe, lane, "race on an accumulator", line, [&] {
        return "no wgmma.wait_group has waited for the wgmma at " +
               describe(line);
      });
    return;
  }
  default:
    return;
  }
}

Error AsyncCheck::observe(const Observation &probe) {
  forEachMember(probe.lanes, [&](unsigned lane) { observe(probe, lane); });
  order.observe(probe);
  return Error::success();
}

std::unique_ptr<Observer> createAsyncCheck(Inspection &inspection,
                                           Cluster &cluster) {
  return std::make_unique<AsyncCheck>(inspection, cluster);
}

} // namespace ptxjit::runtime
