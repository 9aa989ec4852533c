//===- Agreement.cpp - One loaded value for all gangs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop with a barrier often has a bound that is loaded from memory. An
// earlier gang or another block may overwrite it, so gangs cannot be taken to
// agree.
//
// With a barrier right behind the load, they can be made to. The block keeps
// one copy of the value, which the last gang writes last. That is what all
// would have read had they all loaded at that moment, and no thread can tell
// that they did not, since none does anything between its load and the barrier.
//
//===----------------------------------------------------------------------===//

#include "Agreement.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

using namespace mlir;
using namespace ptxjit;
using Loads = SetVector<Operation *>;

/// The loads behind the branches that `hoped` sends the whole block through
/// alike, that `actual` does not, and that may keep threads from `barriers`.
static Loads findDecidingLoads(const FlowOrder &order,
                               const ShapeAnalysis &actual,
                               const ShapeAnalysis &hoped,
                               ArrayRef<unsigned> barriers) {
  auto hasBarrier = [&](ArrayRef<Block *> stretch) {
    unsigned first = order.indexOf(stretch.front());
    const unsigned *next = llvm::lower_bound(barriers, first);
    return next != barriers.end() && *next < first + stretch.size();
  };
  SetVector<Value> sources;
  DenseMap<Block *, SmallVector<Value, 1>> joinConditions;
  for (Block *block : order.getBlocks()) {
    if (hoped.getBranchAgreement(block) > Level::Block ||
        actual.getBranchAgreement(block) <= Level::Block)
      continue;
    Divergence divergence = traceDivergence(order, block);
    if (llvm::any_of(divergence.apart, hasBarrier))
      sources.insert(getBranchCondition(block));
    for (Block *join : divergence.joins)
      joinConditions[join].push_back(getBranchCondition(block));
  }

  Loads loads;
  for (size_t next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    if (actual.get(value).level <= Level::Block)
      continue;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      sources.insert_range(joinConditions.lookup(argument.getOwner()));
      for (BlockOperand &edge : argument.getOwner()->getUses())
        sources.insert(getIncomingValue(edge, argument.getArgNumber()));
      continue;
    }
    Operation *op = value.getDefiningOp();
    sources.insert_range(op->getOperands());
    if (isa<ptx::LoadOp>(op) && hoped.get(value).level == Level::Block)
      loads.insert(op);
  }
  return loads;
}

/// Puts a barrier between each of the `loads` of `block`, and whatever next
/// uses it or has an effect.
static void addBarriers(Block *block, const Loads &loads) {
  SmallPtrSet<Operation *, 4> pending;
  for (Operation &op : *block) {
    auto load = dyn_cast<ptx::LoadOp>(op);
    bool mayPrecede =
        (load ? load.getOrdering() == ptx::Ordering::Weak
              : isMemoryEffectFree(&op) && &op != &block->back()) &&
        llvm::none_of(op.getOperands(), [&](Value operand) {
          return pending.contains(operand.getDefiningOp());
        });
    if (!mayPrecede && !pending.empty()) {
      pending.clear();
      if (auto own = dyn_cast<ptx::BarrierOp>(op); own && !own.getVote())
        continue;
      ptx::IntBuilder(op.getLoc(), &op).barrier();
    }
    if (loads.contains(&op))
      pending.insert(&op);
  }
}

Agreement::Agreement(func::FuncOp kernel, const FlowOrder &order,
                     const ShapeAnalysis &shapes)
    : kernel(kernel) {
  SmallVector<unsigned> barriers;
  bool gangsBranchApart = false;
  for (auto [index, block] : llvm::enumerate(order.getBlocks())) {
    gangsBranchApart |= shapes.getBranchAgreement(block) > Level::Block;
    if (!block->getOps<ptx::BarrierOp>().empty())
      barriers.push_back(index);
  }
  auto mayDiffer = [&](ptx::LoadOp load) {
    return shapes.get(load->getResult(0)).level == Level::Gang;
  };
  if (barriers.empty() || !gangsBranchApart ||
      llvm::none_of(kernel.getOps<ptx::LoadOp>(), mayDiffer))
    return;
  loads = findDecidingLoads(
      order, shapes,
      ShapeAnalysis(kernel, order, [](Operation *) { return true; }), barriers);
}

SetVector<Block *> Agreement::getBlocks() const {
  return {llvm::from_range,
          llvm::map_range(loads, std::mem_fn(&Operation::getBlock))};
}

bool Agreement::isPossible(const FlowOrder &order,
                           const ShapeAnalysis &agreed) const {
  if (loads.empty())
    return true;
  SetVector<Block *> waits = getBlocks();
  for (Operation *barrier : func::FuncOp(kernel).getOps<ptx::BarrierOp>())
    waits.insert(barrier->getBlock());
  BlockSet divergent = findDivergentBlocks(
      order, agreed, Level::Block, findBlocksReaching(waits.getArrayRef()));
  return llvm::none_of(waits,
                       [&](Block *block) { return divergent.contains(block); });
}

void Agreement::enforce() {
  for (Block *block : getBlocks())
    addBarriers(block, loads);
  ptx::count(kernel, ptx::Optimization::AgreedLoads, loads.size());
}
