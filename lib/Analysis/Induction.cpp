//===- Induction.cpp - Counters of normalised loops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Divergence.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace ptxjit;

Value ptxjit::getSource(Value value) {
  while (auto argument = dyn_cast<BlockArgument>(value)) {
    if (!argument.getOwner()->hasOneUse())
      break;
    value = getIncomingValue(*argument.getOwner()->use_begin(),
                             argument.getArgNumber());
  }
  return value;
}

std::optional<Induction> ptxjit::findInduction(FlowOrder::Loop *loop,
                                               BlockArgument argument) {
  Induction induction;
  for (BlockOperand &edge : loop->getHeader()->getUses())
    (loop->contains(edge.getOwner()->getBlock()) ? induction.next
                                                 : induction.start) =
        getIncomingValue(edge, argument.getArgNumber());
  induction.start = getSource(induction.start);
  induction.next = getSource(induction.next);
  auto sum = induction.next.getDefiningOp<arith::AddIOp>();
  if (!sum || !llvm::is_contained(sum->getOperands(), argument))
    return std::nullopt;
  induction.step = sum.getLhs() == argument ? sum.getRhs() : sum.getLhs();
  if (loop->contains(induction.step.getParentBlock()))
    return std::nullopt;
  return induction;
}

std::optional<LoopTest> ptxjit::findLoopTest(FlowOrder::Loop *loop) {
  Block *last = loop->getLoopLatch()->getSinglePredecessor();
  auto branch = dyn_cast_or_null<cf::CondBranchOp>(last ? last->getTerminator()
                                                        : nullptr);
  auto compare =
      branch ? branch.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!compare || loop->contains(compare.getRhs().getParentBlock()))
    return std::nullopt;
  arith::CmpIPredicate stays =
      branch.getTrueDest() == loop->getLoopLatch()
          ? compare.getPredicate()
          : arith::invertPredicate(compare.getPredicate());
  for (BlockArgument argument : loop->getHeader()->getArguments()) {
    std::optional<Induction> counter = findInduction(loop, argument);
    if (counter &&
        (compare.getLhs() == argument || compare.getLhs() == counter->next))
      return LoopTest{*counter, compare.getLhs() != argument, stays,
                      compare.getRhs()};
  }
  return std::nullopt;
}
