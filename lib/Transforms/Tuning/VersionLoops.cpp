//===- VersionLoops.cpp - Give inner loops an unmasked copy ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_VERSIONLOOPS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// Whether `loop` is small, keeps its lanes together, and reads memory.
static bool isWorthCopying(FlowOrder::Loop *loop, const FlowOrder &order,
                           const ShapeAnalysis &shapes) {
  size_t ops = 0;
  bool loads = false;
  for (Block *block : order.getBlocks(loop)) {
    if (shapes.getBranchAgreement(block) > Level::Gang)
      return false;
    for (Operation &op : *block) {
      ++ops;
      loads |= isa<ptx::LoadOp>(op) && !ptx::needsNoMask(&op);
    }
  }
  return loop->isInnermost() && loads && ops <= budget::kVersionedLoopOps;
}

static void addUnmaskedCopy(ArrayRef<Block *> blocks, Block *preheader) {
  auto entry = cast<cf::BranchOp>(preheader->getTerminator());
  IRMapping mapping;
  cloneBlocks(blocks, blocks.front(), mapping);
  ImplicitLocOpBuilder b(entry.getLoc(), entry);
  cf::CondBranchOp::create(b, ptx::FullOp::create(b, /*guard=*/Value()),
                           mapping.lookup(entry.getDest()),
                           entry.getDestOperands(), entry.getDest(),
                           entry.getDestOperands());
  entry.erase();
}

namespace {
struct VersionLoopsPass : ptxjit::impl::VersionLoopsBase<VersionLoopsPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    BlockSet masked =
        findDivergentBlocks(order, shapes, Level::Gang,
                            BlockSet(llvm::from_range, order.getBlocks()));

    BlockSet cold = findColdBlocks(kernel.getBody());

    SmallVector<std::pair<ArrayRef<Block *>, Block *>> chosen;
    for (FlowOrder::Loop *loop : order.getLoops())
      if (masked.contains(loop->getHeader()) &&
          !cold.contains(loop->getHeader()) &&
          isWorthCopying(loop, order, shapes))
        chosen.emplace_back(order.getBlocks(loop), loop->getLoopPredecessor());
    for (auto [blocks, preheader] : chosen)
      addUnmaskedCopy(blocks, preheader);
    ptx::count(kernel, ptx::Optimization::UnmaskedLoops, chosen.size());
  }
};
} // namespace
