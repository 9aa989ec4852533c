//===- Synchronization.cpp - Where threads wait for each other ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace ptxjit;

/// Whether `op` can see a write that another thread makes while it loops.
static bool observesOthers(Operation *op) {
  if (auto load = dyn_cast<ptx::LoadOp>(op))
    return load.getOrdering() != ptx::Ordering::Weak;
  return isa<ptx::AtomicOp, ptx::AtomicUpdateOp>(op);
}

namespace {

/// Decides whether what a loop observes of other threads can keep it going.
class PollFinder {
public:
  PollFinder(const BlockOrder &order, BlockOrder::Loop *loop)
      : order(order), loop(loop) {}

  bool run();

private:
  void taint(ValueRange values) {
    for (Value value : values)
      if (tainted.insert(value).second)
        work.push_back(value);
  }
  void taintMemory(ptx::StoreOp store);
  bool taintBranch(Block *block);

  const BlockOrder &order;
  BlockOrder::Loop *loop;
  DenseSet<Value> tainted;
  SmallVector<Value> work;
  /// Weak loads that a tainted store has not reached yet.
  SmallVector<ptx::LoadOp> loads;
};

} // namespace

void PollFinder::taintMemory(ptx::StoreOp store) {
  llvm::erase_if(loads, [&](ptx::LoadOp load) {
    // A result kept in global memory is data, which no program waits on.
    bool mayAlias = store.getSpace() != ptx::Space::Global &&
                    (load.getSpace() == store.getSpace() ||
                     load.getSpace() == ptx::Space::Generic ||
                     store.getSpace() == ptx::Space::Generic);
    if (mayAlias)
      taint(load.getValues());
    return mayAlias;
  });
}

/// Returns whether the branch decides when the loop ends.
bool PollFinder::taintBranch(Block *block) {
  Divergence divergence = traceDivergence(order, block);
  if (!llvm::all_of(divergence.staggeredExits,
                    [&](Block *exit) { return loop->contains(exit); }))
    return true;
  for (Block *join : divergence.joins)
    taint(join->getArguments());
  for (ArrayRef<Block *> stretch : divergence.apart)
    for (Block *controlled : stretch)
      for (auto store : controlled->getOps<ptx::StoreOp>())
        taintMemory(store);
  return false;
}

bool PollFinder::run() {
  bool hasFence = false;
  for (Block *block : order.getBlocks(loop)) {
    for (Operation &op : *block) {
      hasFence |= isa<ptx::FenceOp>(op);
      if (observesOthers(&op))
        taint(op.getResults());
      else if (auto load = dyn_cast<ptx::LoadOp>(op))
        loads.push_back(load);
    }
  }
  // Old programs poll with a plain load, which a fence keeps in the loop.
  for (ptx::LoadOp load : loads)
    if (hasFence && load.getSpace() <= ptx::Space::Shared)
      taint(load.getValues());

  while (!work.empty()) {
    for (OpOperand &use : work.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (!loop->contains(user->getBlock()))
        continue;
      taint(user->getResults());
      if (auto store = dyn_cast<ptx::StoreOp>(user))
        taintMemory(store);
      auto branch = dyn_cast<BranchOpInterface>(user);
      if (!branch)
        continue;
      if (auto argument =
              branch.getSuccessorBlockArgument(use.getOperandNumber()))
        taint(*argument);
      else if (taintBranch(user->getBlock()))
        return true;
    }
  }
  return false;
}

SmallVector<BlockOrder::Loop *>
ptxjit::findPollingLoops(const BlockOrder &order) {
  SmallVector<BlockOrder::Loop *> polling;
  for (BlockOrder::Loop *loop : order.getLoops())
    if (PollFinder(order, loop).run())
      polling.push_back(loop);
  return polling;
}

BlockSet ptxjit::findBlocksReaching(ArrayRef<Block *> targets) {
  BlockSet found(llvm::from_range, targets);
  SmallVector<Block *> work(targets);
  while (!work.empty())
    for (Block *pred : work.pop_back_val()->getPredecessors())
      if (found.insert(pred).second)
        work.push_back(pred);
  return found;
}

BlockSet ptxjit::findDivergentBlocks(const BlockOrder &order,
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
    return isa<ptx::BarrierOp>(op);
  // The lanes that are active here need not be waited for.
  auto active = op->getOperand(0).getDefiningOp<ptx::ActiveMaskOp>();
  if (!active || active->getBlock() != op->getBlock())
    return true;
  auto kernel = ptx::Kernel(op->getParentOfType<func::FuncOp>());
  return kernel.getGang().width != abi::kWarpSize ||
         llvm::any_of(
             llvm::make_range(active->getIterator(), op->getIterator()),
             [&](Operation &between) {
               return isa<ptx::BarrierOp>(between) ||
                      (ptx::isWarpCollective(&between) &&
                       between.getOperand(0) != active);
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

bool ptxjit::needsScheduler(func::FuncOp function, const BlockOrder &order,
                            const ShapeAnalysis &shapes) {
  ptx::Kernel kernel(function);
  SmallVector<Block *> barriers, collectives, stores;
  bool ordersMemory = false;
  for (Block *block : order.getBlocks()) {
    for (Operation &op : *block) {
      if (auto barrier = dyn_cast<ptx::BarrierOp>(op)) {
        if (!isForWholeBlock(barrier, kernel, shapes))
          return true;
        barriers.push_back(block);
      } else if (isWaitPoint(&op)) {
        collectives.push_back(block);
        ordersMemory |= isa<ptx::WarpSyncOp>(op);
      } else if (auto store = dyn_cast<ptx::StoreOp>(op)) {
        if (store.getSpace() == ptx::Space::Shared)
          stores.push_back(block);
      } else if (isa<ptx::CopyOp>(op)) {
        stores.push_back(block);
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
  if (!ordersMemory)
    stores.clear();
  stores.append(collectives);
  return anyDivergent(barriers, Level::Block, barriers) ||
         anyDivergent(collectives, Level::Gang, stores) ||
         !findPollingLoops(order).empty();
}
