//===- Walks.cpp - Lists that only some threads walk ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Walks.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Target/Budgets.h"

using namespace mlir;
using namespace ptxjit;

/// Whether `block` is where a comparison of data leads some of the lanes.
static bool followsTest(Block *block, const ShapeAnalysis &shapes) {
  Block *pred = block->getSinglePredecessor();
  Value condition = pred ? getBranchCondition(pred) : Value();
  Operation *test = condition ? condition.getDefiningOp() : nullptr;
  return block->args_empty() &&
         isa_and_present<arith::CmpIOp, arith::CmpFOp>(test) &&
         llvm::any_of(test->getOperands(), [&](Value operand) {
           return shapes.get(operand).isIrregular();
         });
}

/// Whether `blocks` have a loop that lanes leave apart, and in which the
/// gathers alone take longer than all of one thread's ops.
static bool chasesPointers(ArrayRef<Block *> blocks, const FlowOrder &order,
                           const ShapeAnalysis &shapes,
                           const CostModel &costs) {
  // Lanes that leave early idle for about half of the time.
  constexpr double kSlowdown = 2;
  double saved = 0;
  for (Block *block : blocks) {
    if (order.getLoop(block) == order.getLoop(blocks.front()))
      continue;
    for (Operation &op : block->without_terminator()) {
      auto access = dyn_cast<ptx::SpaceOpInterface>(op);
      saved += access && shapes.get(access.getAddress()).isIrregular()
                   ? kSlowdown * costs.gatherCycles
                   : -costs.scalarOpCycles;
    }
  }
  return saved > 0 && llvm::any_of(blocks, [&](Block *block) {
           return order.isHeader(block) &&
                  shapes.isDivergentLoop(order.getLoop(block));
         });
}

/// Whether all that `blocks` compute for one lane can be scalar.
static bool canBeScalar(ArrayRef<Block *> blocks, const ShapeAnalysis &shapes) {
  BlockSet inside(llvm::from_range, blocks);
  SetVector<Value> inputs;
  for (Block *block : blocks) {
    for (Operation &op : *block) {
      auto access = dyn_cast<ptx::SpaceOpInterface>(op);
      if (!mayTakeTurns(&op) ||
          (access && access.getSpace() == ptx::Space::Local))
        return false;
      for (Value operand : op.getOperands())
        if (!inside.contains(operand.getParentBlock()))
          inputs.insert(operand);
    }
  }
  return followFrom(
      inputs.getArrayRef(), inputs.size() + budget::kQuotientSources,
      [&](Value value) { return shapes.get(value).getStride().has_value(); });
}

SmallVector<Block *> ptxjit::findWalks(const FlowOrder &order,
                                       const ShapeAnalysis &shapes,
                                       const CostModel &costs) {
  SmallVector<Block *> walks;
  // Walks within walks are not looked for, which also keeps this linear.
  for (ArrayRef<Block *> rest = order.getBlocks(); !rest.empty();) {
    Block *first = rest.front();
    if (!followsTest(first, shapes)) {
      rest = rest.drop_front();
      continue;
    }
    ArrayRef<Block *> blocks = order.getSubtree(first);
    rest = rest.drop_front(blocks.size());
    if (!chasesPointers(blocks, order, shapes, costs))
      continue;
    ArrayRef<Block *> exits = order.getSubtreeExits(first);
    if (exits.size() == 1 && exits[0]->args_empty() &&
        order.getLoop(exits[0]) == order.getLoop(first) &&
        canBeScalar(blocks, shapes))
      walks.push_back(first);
  }
  return walks;
}
