//===- Synchronization.cpp - Where threads wait for each other ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/ABI/Barriers.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Polling.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace ptxjit;

BlockSet ptxjit::findBlocksReaching(ArrayRef<Block *> targets) {
  BlockSet found(llvm::from_range, targets);
  SmallVector<Block *> work(targets);
  while (!work.empty())
    for (Block *pred : work.pop_back_val()->getPredecessors())
      if (found.insert(pred).second)
        work.push_back(pred);
  return found;
}

BlockSet ptxjit::findDivergentBlocks(const FlowOrder &order,
                                     const ShapeAnalysis &shapes, Level scope,
                                     const BlockSet &relevant) {
  BitVector apart(order.getBlocks().size());
  auto matters = [&](Block *block) { return relevant.contains(block); };
  for (Block *block : order.getBlocks()) {
    if (!matters(block) || shapes.getBranchAgreement(block) <= scope)
      continue;
    Divergence divergence = traceDivergence(order, block, matters);
    for (ArrayRef<Block *> stretch : divergence.apart) {
      unsigned first = order.indexOf(stretch.front());
      apart.set(first, first + stretch.size());
    }
  }
  BlockSet divergent;
  for (unsigned index : apart.set_bits())
    if (Block *block = order.getBlocks()[index]; matters(block))
      divergent.insert(block);
  return divergent;
}

BlockSet ptxjit::findWorkingBlocks(const FlowOrder &order) {
  BlockSet working;
  for (Block *block : order.getBlocks())
    if (!block->hasNoSuccessors())
      working.insert(block);
  return working;
}

SmallVector<Block *> ptxjit::findEarlyExits(const FlowOrder &order,
                                            const ShapeAnalysis &shapes,
                                            ArrayRef<Block *> targets) {
  BlockSet before = findBlocksReaching(targets);
  BlockSet apart = findDivergentBlocks(order, shapes, Level::Block, before);
  auto goesOn = [&](Block *next) { return before.contains(next); };
  SmallVector<Block *> exits;
  for (Block *block : before)
    if (llvm::any_of(block->getSuccessors(), goesOn) &&
        (shapes.getBranchAgreement(block) > Level::Block ||
         apart.contains(block)))
      llvm::copy_if(block->getSuccessors(), std::back_inserter(exits),
                    std::not_fn(goesOn));
  return exits;
}

bool ptxjit::isWaitPoint(Operation *op) {
  if (!ptx::isWarpCollective(op))
    return ptx::isBarrier(op);
  auto getKey = [](Operation *wait) {
    return cast<ptx::WaitOpInterface>(wait).getKey();
  };
  // The lanes that are active here need not be waited for.
  auto active = getKey(op).getDefiningOp<ptx::ActiveMaskOp>();
  if (!active || active->getBlock() != op->getBlock())
    return true;
  auto kernel = ptx::Kernel(op->getParentOfType<func::FuncOp>());
  return kernel.getGang().width != abi::kWarpSize ||
         llvm::any_of(
             llvm::make_range(active->getIterator(), op->getIterator()),
             [&](Operation &between) {
               return ptx::isBarrier(&between) ||
                      (ptx::isWarpCollective(&between) &&
                       getKey(&between) != active);
             });
}

static unsigned getConstantId(ptx::BarrierOp barrier) {
  APInt id;
  return matchPattern(barrier.getId(), m_ConstantInt(&id)) ? id.getZExtValue()
                                                           : 0;
}

SmallVector<Operation *> ptxjit::findClusterBarriers(func::FuncOp kernel) {
  SmallVector<Operation *> found;
  for (ptx::BarrierOp barrier : kernel.getOps<ptx::BarrierOp>())
    if (getConstantId(barrier) >= abi::kClusterBarrier)
      found.push_back(barrier);
  return found;
}

/// Whether `barrier` is one that every thread of the block takes part in.
static bool isForWholeBlock(ptx::BarrierOp barrier, ptx::Kernel kernel,
                            const ShapeAnalysis &shapes) {
  if (barrier.getArrive() || getConstantId(barrier) == abi::kClusterWait ||
      !shapes.get(barrier.getId()).isUniform(Level::Block))
    return false;
  APInt count;
  return !barrier.getCount() ||
         (matchPattern(barrier.getCount(), m_ConstantInt(&count)) &&
          count.getZExtValue() == kernel.getThreads());
}

/// Those of `waits` that only part of the threads within `scope` may be
/// running. Threads that can reach no `relevant` block will exit, which counts
/// as arriving.
static BlockSet findMissed(const FlowOrder &order, const ShapeAnalysis &shapes,
                           Level scope, ArrayRef<Block *> waits,
                           ArrayRef<Block *> relevant) {
  return llvm::set_intersection(
      BlockSet(llvm::from_range, waits),
      findDivergentBlocks(order, shapes, scope, findBlocksReaching(relevant)));
}

bool ptxjit::meetsAtBarriers(func::FuncOp kernel, const FlowOrder &order,
                             const ShapeAnalysis &shapes) {
  SmallVector<Block *> barriers;
  for (ptx::BarrierOp barrier : kernel.getOps<ptx::BarrierOp>()) {
    if (!isForWholeBlock(barrier, ptx::Kernel(kernel), shapes))
      return false;
    barriers.push_back(barrier->getBlock());
  }
  return findMissed(order, shapes, Level::Block, barriers, barriers).empty();
}

/// Lanes that wait at an uncertain meeting on their way out have not exited,
/// and may be met from the other side of their branch. Adds the `meetings`
/// there.
static void addPartners(const FlowOrder &order, const ShapeAnalysis &shapes,
                        const BlockSet &relevant, const BlockSet &meetings,
                        BlockSet &uncertain) {
  auto matters = [&](Block *block) { return relevant.contains(block); };
  auto isMeeting = [&](Block *block) { return meetings.contains(block); };
  auto hasMeeting = [&](ArrayRef<Block *> stretch) {
    return llvm::any_of(stretch, isMeeting);
  };
  for (Block *block : order.getBlocks())
    if (shapes.getBranchAgreement(block) > Level::Gang &&
        llvm::any_of(traceDivergence(order, block, matters).apart, hasMeeting))
      for (ArrayRef<Block *> stretch : traceDivergence(order, block).apart)
        uncertain.insert_range(llvm::make_filter_range(stretch, isMeeting));
}

BlockSet ptxjit::findUncertainMeetings(func::FuncOp kernel,
                                       const FlowOrder &order,
                                       const ShapeAnalysis &shapes) {
  SmallVector<Block *> collectives, accesses;
  bool ordersMemory = false;
  for (Operation &op : kernel.getOps()) {
    if (ptx::isWarpCollective(&op) && isWaitPoint(&op)) {
      collectives.push_back(op.getBlock());
      ordersMemory |= ptx::isWarpBarrier(&op);
    } else if (llvm::any_of(ptx::getAccesses(&op),
                            std::mem_fn(&ptx::Access::isVisible))) {
      accesses.push_back(op.getBlock());
    }
  }
  if (ptx::Kernel(kernel).getGang().width != abi::kWarpSize)
    return {llvm::from_range, collectives};
  // What a lane reads or writes on its way out comes before a `warp_sync` too.
  if (!ordersMemory)
    accesses.clear();
  accesses.append(collectives);
  BlockSet uncertain =
      findMissed(order, shapes, Level::Gang, collectives, accesses);
  if (!uncertain.empty())
    addPartners(order, shapes, findBlocksReaching(accesses),
                {llvm::from_range, collectives}, uncertain);
  return uncertain;
}

bool ptxjit::needsScheduler(func::FuncOp kernel, const FlowOrder &order,
                            const ShapeAnalysis &shapes) {
  return !meetsAtBarriers(kernel, order, shapes) ||
         !findUncertainMeetings(kernel, order, shapes).empty() ||
         !findPollingLoops(order).empty() ||
         !findClusterBarriers(kernel).empty();
}

/// Old programs count on a warp to write shared memory in step.
bool ptxjit::mayTakeTurns(Operation *op) {
  if (!ptx::isLoadOrStore(op))
    return ptx::getSync(op) == ptx::Sync::None &&
           (isMemoryEffectFree(op) || isa<ptx::TrapOp>(op));
  return llvm::all_of(ptx::getAccesses(op), [](const ptx::Access &access) {
    return access.isWeak() &&
           !(access.writes && (access.space == ptx::Space::Shared ||
                               access.space == ptx::Space::Generic));
  });
}
