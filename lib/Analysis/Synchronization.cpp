//===- Synchronization.cpp - Where threads wait for each other ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Polling.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/BitVector.h"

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

/// Whether `barrier` is one that every thread of the block takes part in.
static bool isForWholeBlock(ptx::BarrierOp barrier, ptx::Kernel kernel,
                            const ShapeAnalysis &shapes) {
  if (barrier.getArrive() ||
      !shapes.get(barrier.getId()).isUniform(Level::Block))
    return false;
  APInt count;
  return !barrier.getCount() ||
         (matchPattern(barrier.getCount(), m_ConstantInt(&count)) &&
          count.getZExtValue() == kernel.getThreads());
}

bool ptxjit::needsScheduler(func::FuncOp function, const FlowOrder &order,
                            const ShapeAnalysis &shapes) {
  ptx::Kernel kernel(function);
  SmallVector<Block *> barriers, collectives, accesses;
  bool ordersMemory = false;
  for (Block *block : order.getBlocks()) {
    for (Operation &op : *block) {
      if (auto barrier = dyn_cast<ptx::BarrierOp>(op)) {
        if (!isForWholeBlock(barrier, kernel, shapes))
          return true;
        barriers.push_back(block);
      } else if (isWaitPoint(&op)) {
        collectives.push_back(block);
        ordersMemory |= ptx::isWarpBarrier(&op);
      } else if (llvm::any_of(ptx::getAccesses(&op),
                              std::mem_fn(&ptx::Access::isVisible))) {
        accesses.push_back(block);
      }
    }
  }
  if (!collectives.empty() && kernel.getGang().width != abi::kWarpSize)
    return true;

  // Threads that can reach no such op will exit, which counts as arriving.
  auto anyDivergent = [&](ArrayRef<Block *> waits, Level scope,
                          ArrayRef<Block *> relevant) {
    BlockSet divergent =
        findDivergentBlocks(order, shapes, scope, findBlocksReaching(relevant));
    return llvm::any_of(
        waits, [&](Block *block) { return divergent.contains(block); });
  };
  // What a lane reads or writes on its way out comes before a `warp_sync` too.
  if (!ordersMemory)
    accesses.clear();
  accesses.append(collectives);
  return anyDivergent(barriers, Level::Block, barriers) ||
         anyDivergent(collectives, Level::Gang, accesses) ||
         !findPollingLoops(order).empty();
}
