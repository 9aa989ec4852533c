//===- Steps.cpp - Where warps stay in step under the scheduler -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scheduler runs all lanes of a warp that stand in front of a region at
// once, and lets them go together. So they fall out of step only where a region
// starts that some of them may reach without the others. That is taken to last
// for all that follows. Elsewhere a warp is as a gang of direct code is: its
// shapes hold, and its warp operations need no help.
//
// Lanes that fell out of step may still read what the warp keeps in one copy.
// The others cannot overwrite that: a loop that led both ways would be out of
// step as a whole, and values leave a loop as arguments of its exits.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

using namespace mlir;
using namespace ptxjit;

/// The blocks that all lanes of a warp come to, if any does.
static BlockSet findWholeBlocks(func::FuncOp kernel, const FlowOrder &order,
                                const ShapeAnalysis &shapes) {
  BlockSet ending = findBlocksReaching(llvm::filter_to_vector(
      order.getBlocks(), std::mem_fn(&Block::hasNoSuccessors)));
  // Lanes that never end would not be seen to have left.
  if (ending.size() != order.getBlocks().size() ||
      ptx::Kernel(kernel).getThreads().value_or(1) % abi::kWarpSize)
    return {};
  for (Block *block : findDivergentBlocks(order, shapes, Level::Gang, ending))
    ending.erase(block);
  return ending;
}

Steps::Steps(func::FuncOp kernel, WaitMap &waits, ShapeAnalysis &shapes) {
  FlowOrder order(kernel.getBody());
  shapes = ShapeAnalysis(kernel, order);
  apart =
      findDivergentBlocks(order, shapes, Level::Gang, findWorkingBlocks(order));
  whole = findWholeBlocks(kernel, order, shapes);
  for (Block *block : findUncertainMeetings(kernel, order, shapes))
    loseStep(block);
  for (auto [block, wait] : waits)
    if (!isMeeting(wait))
      noteEntry(block);
  for (Block *block : order.getBlocks()) {
    if (isInStep(block) && isMeeting(waits.lookup(block))) {
      waits.erase(block);
      ptx::count(kernel, ptx::Optimization::MeetingsInStep);
    }
  }
}

void Steps::noteEntry(Block *block) {
  if (apart.contains(block))
    loseStep(block);
}

void Steps::loseStep(Block *start) {
  for (SmallVector<Block *> work{start}; !work.empty();)
    if (Block *block = work.pop_back_val(); outOfStep.insert(block).second)
      llvm::append_range(work, block->getSuccessors());
}
