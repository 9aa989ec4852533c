//===- SerializeWalks.cpp - Walk lists a lane at a time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A walk goes inside a loop, each round of which lets in the first lane that is
// left. Its inputs are replaced by what they are in that lane, so nothing in it
// differs between lanes. `findWalks` makes sure that no lane can tell.
//
//===----------------------------------------------------------------------===//

#include "Turns.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Analysis/Walks.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SERIALIZEWALKS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static void serialize(ArrayRef<Block *> blocks, const ShapeAnalysis &shapes) {
  Block *first = blocks.front();
  BlockSet inside(llvm::from_range, blocks);
  SmallVector<OpOperand *> inputs;
  SmallVector<BlockOperand *> exits;
  for (Block *block : blocks) {
    for (Operation &op : *block) {
      // A trap adds the lane to the index of the gang's first thread.
      for (OpOperand &use : op.getOpOperands())
        if (!inside.contains(use.get().getParentBlock()) &&
            !isa<ptx::TrapOp>(op))
          inputs.push_back(&use);
      for (BlockOperand &edge : op.getBlockOperands())
        if (!inside.contains(edge.get()))
          exits.push_back(&edge);
    }
  }

  Block *exit = exits.front()->get(), *latch = funnelEdges(exits);
  Block *header = funnelEdges(&*first->use_begin());
  for (Block *block : {header, latch})
    block->back().erase();
  ptx::IntBuilder b(first->front().getLoc(), header, header->end());
  IRMapping none;
  FirstLane lane(b, shapes, none);
  for (OpOperand *use : inputs)
    use->set(lane.pick(use->get()));
  Value admitted =
      b.eq(b.laneIndex(shapes.getLattice().getGang().width), lane.getIndex());
  cf::CondBranchOp::create(b, admitted, first, latch);
  b.setInsertionPointToEnd(latch);
  cf::CondBranchOp::create(b, admitted, exit, header);
}

namespace {
struct SerializeWalksPass
    : ptxjit::impl::SerializeWalksBase<SerializeWalksPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    const TargetInfo *target = TargetInfo::lookup(kernel);
    if (!target)
      return signalPassFailure();
    if (ptx::Kernel(kernel).getGang().width == 1 ||
        findLoopHeaders(kernel.getBody()).empty())
      return;
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    SmallVector<Block *> walks = findWalks(order, shapes, target->getCosts());
    for (Block *first : walks)
      serialize(order.getSubtree(first), shapes);
    ptx::count(kernel, ptx::Optimization::SerializedWalks, walks.size());
    if (!walks.empty())
      simplify(kernel);
  }
};
} // namespace
