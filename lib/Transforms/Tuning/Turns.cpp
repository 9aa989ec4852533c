//===- Turns.cpp - Code that lanes take turns at --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Turns.h"

using namespace mlir;
using namespace ptxjit;

Value FirstLane::pick(Value value) {
  if (Value known = picked.lookupOrNull(value))
    return known;
  if (std::optional<int64_t> stride = shapes.get(value).getStride()) {
    Value own = copies.lookupOrDefault(value);
    if (*stride) {
      unsigned bits = ptx::IntBuilder::widthOf(value);
      Value lanes = b.laneIndex(shapes.getLattice().getGang().width);
      Value distance = b.sub(b.resize(lane, bits), b.resize(lanes, bits));
      own = b.add(own, b.mul(distance, *stride));
    }
    picked.map(value, own);
    return own;
  }
  Operation *op = value.getDefiningOp();
  for (Value operand : op->getOperands())
    pick(operand);
  b.clone(*op, picked);
  return picked.lookup(value);
}

Block *ptxjit::findJoin(Block *block, PostDominanceInfo &postDominance) {
  if (block->hasNoSuccessors())
    return nullptr;
  DominanceInfoNode *node = postDominance.getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

void ptxjit::exportValues(const SetVector<Block *> &blocks,
                          unsigned &registers) {
  SmallVector<Value> values;
  for (Block *block : blocks) {
    llvm::append_range(values, block->getArguments());
    for (Operation &op : *block)
      llvm::append_range(values, op.getResults());
  }
  for (Value value : values) {
    ImplicitLocOpBuilder b(value.getLoc(), value.getContext());
    bool isExported = false;
    for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
      if (blocks.contains(use.getOwner()->getBlock()))
        continue;
      b.setInsertionPoint(use.getOwner());
      use.set(ptx::ReadOp::create(b, value.getType(), registers));
      isExported = true;
    }
    if (isExported) {
      b.setInsertionPointAfterValue(value);
      ptx::WriteOp::create(b, registers++, value);
    }
  }
}
