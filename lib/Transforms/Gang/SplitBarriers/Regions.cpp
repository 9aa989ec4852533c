//===- Regions.cpp - The regions of a kernel ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A region starts after each wait. Where paths from two regions meet, a third
// starts, so no code is copied. In a direct kernel all threads must go on to
// the same region, so a meeting point that they may pass apart is copied
// instead. The code behind a stop is in regions of both kinds.
//
//===----------------------------------------------------------------------===//

#include "Regions.h"
#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using abi::Wait;

static Wait getWait(Operation *op) {
  return ptx::needsWholeWarp(op) ? Wait::Converge
                                 : cast<ptx::WaitOpInterface>(op).getWait();
}

std::optional<unsigned> RegionPartition::findRegion(Block *block,
                                                    bool fromScheduled) const {
  const Numbers &numbers =
      fromScheduled && isScheduled(block) ? scheduled : direct;
  auto entry = numbers.find(block);
  return entry == numbers.end() ? std::nullopt : std::optional(entry->second);
}

const Stop *RegionPartition::findStop(Block *block) const {
  auto entry = stops.places.find(block);
  return entry == stops.places.end() ? nullptr : &entry->second;
}

/// Makes each op that waits the first of a block with one predecessor.
void RegionPartition::splitAtWaits(bool atWarpOps) {
  SmallVector<Operation *> ops;
  for (Block &block : kernel) {
    bool converged = false;
    for (Operation &op : block) {
      bool needsWarp = ptx::needsWholeWarp(&op);
      if (atWarpOps ? isWaitPoint(&op) || (needsWarp && !converged)
                    : ptx::isBarrier(&op)) {
        converged = needsWarp;
        if (&op != &block.front() || !waits.contains(&block))
          ops.push_back(&op);
      }
    }
  }
  for (Operation *op : llvm::reverse(ops)) {
    Block *before = op->getBlock(), *after = before->splitBlock(op);
    auto builder = OpBuilder::atBlockEnd(before);
    cf::BranchOp::create(builder, op->getLoc(), after);
    waits[after] = getWait(op);
  }
}

void RegionPartition::chooseEntries(const FlowOrder &order, bool forScheduler,
                                    BlockFilter mayStartRegion) {
  auto takesPart = [&](Block *block) {
    return !block->hasNoSuccessors() && (!forScheduler || isScheduled(block));
  };
  // Direct code waits only at barriers.
  auto getWaitAt = [&](Block *block) {
    Wait wait = waits.lookup(block);
    return forScheduler || wait == Wait::Barrier ? wait : Wait::None;
  };
  // The header of a loop that waits is reached from inside the loop as well.
  DenseSet<Block *> waitingLoops;
  for (Block *block : waits.keys())
    if (getWaitAt(block) != Wait::None)
      for (auto *loop = order.getLoop(block); loop;
           loop = loop->getParentLoop())
        waitingLoops.insert(loop->getHeader());

  // Null for a block that several regions reach.
  DenseMap<Block *, Block *> owners;
  for (Block *block : llvm::make_filter_range(order.getBlocks(), takesPart)) {
    SmallPtrSet<Block *, 2> sources;
    for (Block *pred : block->getPredecessors())
      if (takesPart(pred) && !order.isBackEdge(pred, block))
        sources.insert(owners[pred]);
    Block *owner = sources.size() == 1 ? *sources.begin() : nullptr;
    // A block that only passes values on is not worth a turn of the scheduler.
    bool isCopied = forScheduler && isa<cf::BranchOp>(block->front()) &&
                    !sources.contains(nullptr);
    // The scheduler takes over from threads in front of a direct region, too.
    if (block->isEntryBlock() || getWaitAt(block) != Wait::None ||
        waitingLoops.contains(block) || direct.contains(block) ||
        (!owner && !isCopied && mayStartRegion(block))) {
      owner = block;
      (forScheduler ? scheduled : direct)[block] = regions.size();
      regions.push_back({{block}, getWaitAt(block), forScheduler});
    }
    owners[block] = owner;
  }
}

/// Fails if the regions would copy too much code.
bool RegionPartition::collectBlocks(const FlowOrder &order) {
  size_t room = budget::kRegionFactor * countOps(kernel.getBody()) +
                budget::kRegionAllowance;
  for (WaitFreeRegion &region : regions) {
    DenseSet<Block *> seen;
    for (size_t i = 0; i < region.blocks.size(); ++i) {
      Block *block = region.blocks[i];
      size_t ops = block->getOperations().size();
      if (ops > room)
        return false;
      room -= ops;
      for (Block *next : block->getSuccessors())
        if (!findRegion(next, region.isScheduled) && !next->hasNoSuccessors() &&
            seen.insert(next).second)
          region.blocks.push_back(next);
    }
    llvm::sort(region.blocks, [&](Block *lhs, Block *rhs) {
      return order.indexOf(lhs) < order.indexOf(rhs);
    });
  }
  return true;
}

bool RegionPartition::formDirect(const ShapeAnalysis &shapes) {
  splitAtWaits(/*atWarpOps=*/false);
  FlowOrder order(kernel.getBody());
  auto barriers = llvm::filter_to_vector(waits.keys(), [&](Block *block) {
    return waits[block] == Wait::Barrier;
  });
  if (barriers.empty()) {
    chooseEntries(order, /*forScheduler=*/false, [](Block *) { return false; });
  } else {
    BlockSet beforeBarrier = findBlocksReaching(barriers);
    BlockSet apart = findDivergentBlocks(order, shapes, Level::Block,
                                         findWorkingBlocks(order));
    BlockSet apartBeforeBarrier =
        findDivergentBlocks(order, shapes, Level::Block, beforeBarrier);
    // Threads could then get past the last barrier while others wait at one, or
    // wait at a stop for threads in a region that they will not come to.
    auto isApart = [&](Block *block) { return apart.contains(block); };
    bool endsApart = llvm::any_of(barriers, isApart) ||
                     llvm::any_of(stops.places.keys(), [&](Block *place) {
                       return isApart(place) && !beforeBarrier.contains(place);
                     });
    chooseEntries(order, /*forScheduler=*/false, [&](Block *block) {
      return beforeBarrier.contains(block) ? !apartBeforeBarrier.contains(block)
                                           : !isApart(block) && !endsApart;
    });
    earlyExits =
        !findEarlyExits(order, shapes, llvm::to_vector(direct.keys())).empty();
  }
  if (!stops.places.empty())
    chooseEntries(order, /*forScheduler=*/true, [](Block *) { return true; });
  return collectBlocks(order);
}

void RegionPartition::formResumable() {
  earlyExits = false;
  stops = Stops();
  direct.clear();
  scheduled.clear();
  regions.clear();
  FlowOrder order(kernel.getBody());
  chooseEntries(order, /*forScheduler=*/true, [](Block *) { return true; });
  collectBlocks(order);
  if (steps)
    for (const WaitFreeRegion &region : regions)
      steps->noteEntry(region.getEntry());
}

RegionPartition::RegionPartition(func::FuncOp kernel, const FlowOrder &order,
                                 ShapeAnalysis &shapes, bool alwaysResumable)
    : kernel(kernel) {
  // All that needs `order` comes first, as splitting blocks outdates it.
  SmallVector<Operation *> backEdges;
  for (FlowOrder::Loop *loop : findPollingLoops(order)) {
    backEdges.push_back(loop->getLoopLatch()->getTerminator());
    pollsOutside |= !pollsInCluster(loop);
  }
  auto splitForScheduler = [&] {
    splitAtWaits(/*atWarpOps=*/true);
    for (Operation *backEdge : backEdges)
      waits[funnelEdges(&backEdge->getBlockOperands().front())] = Wait::Poll;
  };
  if (alwaysResumable) {
    splitForScheduler();
    formResumable();
    return;
  }

  Agreement agreement(kernel, order, shapes);
  std::optional<ShapeAnalysis> agreed;
  if (!agreement.getLoads().empty())
    agreed.emplace(kernel, order,
                   [&](Operation *op) { return agreement.covers(op); });
  const ShapeAnalysis &hoped = agreed ? *agreed : shapes;
  bool mayBeDirect = meetsAtBarriers(kernel, order, hoped) &&
                     agreement.isPossible(order, hoped);
  if (mayBeDirect && backEdges.empty() && findClusterBarriers(kernel).empty() &&
      findUncertainMeetings(kernel, order, hoped).empty()) {
    agreement.enforce();
    if (agreed)
      shapes = std::move(*agreed);
    if (formDirect(shapes))
      return;
    splitForScheduler();
  } else {
    splitForScheduler();
    if (std::optional<Stops> found =
            mayBeDirect ? placeStops(kernel, waits, agreement, shapes)
                        : std::nullopt) {
      stops = std::move(*found);
      if (formDirect(shapes))
        return;
    }
  }
  if (ptx::Kernel(kernel).getGang().width == abi::kWarpSize)
    steps.emplace(kernel, waits, shapes);
  formResumable();
}
