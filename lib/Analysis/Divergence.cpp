//===- Divergence.cpp - Where a divergent branch is felt ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Label propagation, after Rosemann, Moll and Hack, "An Abstract Interpretation
// for SPMD Divergence on Reducible Control Flow Graphs" (POPL 2021). Each edge
// of the branch starts a label, and a block that two labels reach is a join.
// Only one label can enter a subtree of `FlowOrder`, so it crosses in one
// step.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Divergence.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

#include <map>

using namespace mlir;
using namespace ptxjit;

namespace {

class Tracer {
public:
  Tracer(const FlowOrder &order, function_ref<bool(Block *)> matters)
      : order(order), matters(matters) {}

  Divergence run(Block *branch);

private:
  /// Threads with one label are together in one of the blocks that have it.
  using Label = unsigned;

  void arrive(Block *to, Label label);
  void checkExit(Block *from, Block *to, Label label);
  void advance(Block *block, Label label);
  bool isApart() const;

  const FlowOrder &order;
  function_ref<bool(Block *)> matters;
  /// The blocks that threads wait at, by index.
  std::map<unsigned, Label> frontier;
  /// For each label, how many of those blocks have it.
  SmallVector<unsigned> counts;
  Divergence result;
};

} // namespace

void Tracer::arrive(Block *to, Label label) {
  if (matters && !matters(to))
    return;
  auto [entry, isNew] = frontier.try_emplace(order.indexOf(to), label);
  if (isNew) {
    ++counts[label];
  } else if (entry->second != label) {
    --counts[std::exchange(entry->second, counts.size())];
    counts.push_back(1);
    result.joins.push_back(to);
  }
}

/// Notes whether the edge leaves a loop in which other threads remain.
void Tracer::checkExit(Block *from, Block *to, Label label) {
  FlowOrder::Loop *left = nullptr;
  for (FlowOrder::Loop *loop = order.getLoop(from); loop && !loop->contains(to);
       loop = loop->getParentLoop())
    left = loop;
  if (!left || (matters && !matters(to)))
    return;
  for (auto [index, other] : frontier) {
    if (!left->contains(order.getBlocks()[index]))
      return;
    if (other != label) {
      result.joins.push_back(to);
      result.staggeredExits.push_back(to);
      return;
    }
  }
}

/// Takes the threads at `block` through its subtree.
void Tracer::advance(Block *block, Label label) {
  auto goTo = [&](Block *target) {
    checkExit(block, target, label);
    arrive(target, label);
  };
  result.apart.push_back(order.getSubtree(block));
  for (Block *target : order.getSubtreeExits(block)) {
    if (!order.isBackEdge(block, target)) {
      goTo(target);
    } else if (!matters || matters(target)) {
      // These threads go round again, and may then leave by any exit.
      FlowOrder::Loop *loop = order.getLoop(target);
      result.apart.push_back(order.getBlocks(loop));
      llvm::for_each(order.getExits(loop), goTo);
    }
  }
}

bool Tracer::isApart() const {
  return !frontier.empty() &&
         counts[frontier.begin()->second] != frontier.size();
}

Divergence Tracer::run(Block *branch) {
  SuccessorRange successors = branch->getSuccessors();
  counts.resize(successors.size());
  for (auto [label, successor] : llvm::enumerate(successors))
    arrive(successor, label);
  for (auto [label, successor] : llvm::enumerate(successors))
    checkExit(branch, successor, label);

  while (isApart()) {
    auto [index, label] = *frontier.begin();
    frontier.erase(frontier.begin());
    --counts[label];
    advance(order.getBlocks()[index], label);
  }
  return std::move(result);
}

Divergence ptxjit::traceDivergence(const FlowOrder &order, Block *block,
                                   function_ref<bool(Block *)> matters) {
  return Tracer(order, matters).run(block);
}

Value ptxjit::getBranchCondition(Block *block) {
  Operation *terminator = block->getTerminator();
  return isa<cf::CondBranchOp, cf::SwitchOp>(terminator)
             ? terminator->getOperand(0)
             : Value();
}

Value ptxjit::getIncomingValue(BlockOperand &edge, unsigned index) {
  return cast<BranchOpInterface>(edge.getOwner())
      .getSuccessorOperands(edge.getOperandNumber())[index];
}
