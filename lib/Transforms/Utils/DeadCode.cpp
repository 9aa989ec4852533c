//===- DeadCode.cpp - Erase what nothing needs ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's `runRegionDCE` sweeps the function until nothing changes, which takes
// a sweep for each block that a value is passed back through. This follows each
// value once.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/PTXTextureOps.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;

static bool isPlainRead(Operation *op) {
  if (auto load = dyn_cast<ptx::LoadOp>(op))
    return load.getOrdering() == ptx::Ordering::Weak;
  auto texture = dyn_cast<ptx::TextureOpInterface>(op);
  return texture && texture.onlyReads();
}

namespace {
class Marker {
public:
  explicit Marker(Region &body);

  DenseSet<Operation *> ops;
  DenseSet<Value> arguments;

private:
  void mark(Operation *op);

  SmallVector<Value> work;
};
} // namespace

void Marker::mark(Operation *op) {
  if (!ops.insert(op).second)
    return;
  if (isa<BranchOpInterface>(op)) {
    if (Value condition = getBranchCondition(op->getBlock()))
      work.push_back(condition);
  } else if (op->getNumRegions()) {
    op->walk(
        [&](Operation *inner) { append_range(work, inner->getOperands()); });
  } else {
    append_range(work, op->getOperands());
  }
}

Marker::Marker(Region &body) {
  for (Operation &op : body.getOps())
    if (!isPlainRead(&op) && !wouldOpBeTriviallyDead(&op))
      mark(&op);
  while (!work.empty()) {
    Value value = work.pop_back_val();
    if (Operation *op = value.getDefiningOp())
      mark(op);
    else if (arguments.insert(value).second)
      for (BlockOperand &edge : value.getParentBlock()->getUses())
        work.push_back(
            getIncomingValue(edge, cast<BlockArgument>(value).getArgNumber()));
  }
}

void ptxjit::eraseDeadCode(Region &body) {
  Marker live(body);
  SmallVector<Operation *> dead;
  for (Operation &op : body.getOps())
    if (!live.ops.contains(&op))
      dead.push_back(&op);
  for (Operation *op : dead)
    op->dropAllReferences();

  auto isDead = [&](BlockArgument argument) {
    return !live.arguments.contains(argument);
  };
  for (Block &block : llvm::drop_begin(body)) {
    if (llvm::none_of(block.getArguments(), isDead))
      continue;
    for (BlockOperand &edge : block.getUses()) {
      SuccessorOperands passed =
          cast<BranchOpInterface>(edge.getOwner())
              .getSuccessorOperands(edge.getOperandNumber());
      SmallVector<Value> kept;
      for (BlockArgument argument : block.getArguments())
        if (!isDead(argument))
          kept.push_back(passed[argument.getArgNumber()]);
      passed.getMutableForwardedOperands().assign(kept);
    }
  }
  for (Block &block : llvm::drop_begin(body))
    block.eraseArguments(isDead);
  for (Operation *op : dead)
    op->erase();
}
