//===- Regions.cpp - The regions of a kernel ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A region starts after each wait. Where paths from two regions meet, a third
// starts, so no code is copied. In a direct kernel all threads must go on to
// the same region, so a meeting point that they may pass apart is copied
// instead.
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

std::optional<unsigned> RegionPartition::findRegion(Block *block) const {
  auto entry = numbers.find(block);
  return entry == numbers.end() ? std::nullopt : std::optional(entry->second);
}

/// Makes each op that waits the first of a block with one predecessor.
void RegionPartition::splitAtWaits() {
  SmallVector<Operation *> ops;
  for (Block &block : kernel) {
    bool converged = false;
    for (Operation &op : block) {
      bool needsWarp = ptx::needsWholeWarp(&op);
      if (resumable ? isWaitPoint(&op) || (needsWarp && !converged)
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

void RegionPartition::chooseEntries(
    const FlowOrder &order, function_ref<bool(Block *)> mayStartRegion) {
  // The header of a loop that waits is reached from inside the loop as well.
  DenseSet<Block *> waitingLoops;
  for (Block *block : waits.keys())
    for (auto *loop = order.getLoop(block); loop; loop = loop->getParentLoop())
      waitingLoops.insert(loop->getHeader());

  regions.clear();
  numbers.clear();
  // Null for a block that several regions reach.
  DenseMap<Block *, Block *> owners;
  for (Block *block : order.getBlocks()) {
    if (block->hasNoSuccessors())
      continue;
    SmallPtrSet<Block *, 2> sources;
    for (Block *pred : block->getPredecessors())
      if (!order.isBackEdge(pred, block))
        sources.insert(owners[pred]);
    Block *owner = sources.size() == 1 ? *sources.begin() : nullptr;
    if (block->isEntryBlock() || waits.contains(block) ||
        waitingLoops.contains(block) || (!owner && mayStartRegion(block))) {
      owner = block;
      numbers[block] = regions.size();
      regions.push_back({{block}, waits.lookup(block)});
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
        if (!numbers.contains(next) && !next->hasNoSuccessors() &&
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
  splitAtWaits();
  FlowOrder order(kernel.getBody());
  auto barriers = llvm::to_vector(waits.keys());
  if (barriers.empty()) {
    chooseEntries(order, [](Block *) { return false; });
    return collectBlocks(order);
  }
  auto findDivergent = [&](const BlockSet &relevant) {
    return findDivergentBlocks(order, shapes, Level::Block, relevant);
  };

  BlockSet working;
  for (Block *block : order.getBlocks())
    if (!block->hasNoSuccessors())
      working.insert(block);
  BlockSet beforeBarrier = findBlocksReaching(barriers);
  BlockSet apart = findDivergent(working),
           apartBeforeBarrier = findDivergent(beforeBarrier);
  // Threads could then get past the last barrier while others wait at one.
  bool skipsBarrier = llvm::any_of(
      barriers, [&](Block *block) { return apart.contains(block); });
  chooseEntries(order, [&](Block *block) {
    return beforeBarrier.contains(block)
               ? !apartBeforeBarrier.contains(block)
               : !apart.contains(block) && !skipsBarrier;
  });

  BlockSet beforeEntry = findBlocksReaching(llvm::to_vector(numbers.keys()));
  BlockSet apartBeforeEntry = findDivergent(beforeEntry);
  auto goesOn = [&](Block *next) { return beforeEntry.contains(next); };
  earlyExits = llvm::any_of(beforeEntry, [&](Block *block) {
    return llvm::any_of(block->getSuccessors(), goesOn) &&
           !llvm::all_of(block->getSuccessors(), goesOn) &&
           (shapes.getBranchAgreement(block) > Level::Block ||
            apartBeforeEntry.contains(block));
  });
  return collectBlocks(order);
}

RegionPartition::RegionPartition(func::FuncOp kernel, const FlowOrder &order,
                                 const ShapeAnalysis &shapes,
                                 bool alwaysResumable)
    : kernel(kernel),
      resumable(alwaysResumable || needsScheduler(kernel, order, shapes)) {
  // Found first, as `order` goes out of date when blocks are split.
  SmallVector<Operation *> backEdges;
  if (resumable)
    for (FlowOrder::Loop *loop : findPollingLoops(order))
      backEdges.push_back(loop->getLoopLatch()->getTerminator());
  else if (formDirect(shapes))
    return;

  resumable = true;
  splitAtWaits();
  for (Operation *backEdge : backEdges)
    waits[funnelEdges(&backEdge->getBlockOperands().front())] = Wait::Poll;
  FlowOrder finalOrder(kernel.getBody());
  chooseEntries(finalOrder, [](Block *) { return true; });
  collectBlocks(finalOrder);
}
