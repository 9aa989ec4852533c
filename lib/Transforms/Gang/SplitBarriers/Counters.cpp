//===- Counters.cpp - One counter for a loop with barriers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Counters.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using Loop = FlowOrder::Loop;

/// Each with its step.
using Counters = SmallVector<std::pair<BlockArgument, Value>>;

static Counters findCounters(Loop *loop, const ShapeAnalysis &shapes) {
  Counters counters;
  for (BlockArgument argument : loop->getHeader()->getArguments()) {
    LaneShape shape = shapes.get(argument);
    std::optional<Induction> counter = findInduction(loop, argument);
    if (counter && !shape.isVarying() && !shape.isUniform(Level::Block) &&
        shapes.get(counter->step).isUniform(Level::Block) &&
        argument.getType().getIntOrFloatBitWidth() <= 64)
      counters.emplace_back(argument, counter->step);
  }
  return counters;
}

static void share(Loop *loop, const Counters &counters) {
  if (counters.empty())
    return;
  Block *header = loop->getHeader();
  auto enter = cast<cf::BranchOp>(loop->getLoopPredecessor()->back());
  auto repeat = cast<cf::BranchOp>(loop->getLoopLatch()->back());
  ptx::IntBuilder b(repeat.getLoc(), enter);
  ptx::count(repeat, ptx::Optimization::SharedCounters, counters.size());
  Value count = header->addArgument(b.getI64Type(), b.getLoc());
  enter.getDestOperandsMutable().append(b.i64(0));
  b.setInsertionPoint(repeat);
  repeat.getDestOperandsMutable().append(b.add(count, 1));

  b.setInsertionPointToStart(header);
  for (auto [argument, step] : counters) {
    Value start = enter.getOperand(argument.getArgNumber());
    unsigned bits = step.getType().getIntOrFloatBitWidth();
    argument.replaceAllUsesWith(
        b.add(start, b.mul(b.resize(count, bits), step)));
  }
}

void ptxjit::shareCounters(func::FuncOp kernel) {
  if (kernel.getOps<ptx::BarrierOp>().empty())
    return;
  normalizeLoops(kernel);
  FlowOrder order(kernel.getBody());
  SetVector<Loop *> loops;
  for (Operation *barrier : kernel.getOps<ptx::BarrierOp>())
    for (Loop *loop = order.getLoop(barrier->getBlock()); loop;
         loop = loop->getParentLoop())
      loops.insert(loop);
  if (loops.empty())
    return;
  ShapeAnalysis shapes(kernel, order);
  auto counters = llvm::map_to_vector(
      loops, [&](Loop *loop) { return findCounters(loop, shapes); });
  for (auto [loop, found] : llvm::zip(loops, counters))
    share(loop, found);
  simplify(kernel);
}
