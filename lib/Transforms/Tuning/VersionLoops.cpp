//===- VersionLoops.cpp - Give inner loops an unmasked copy ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_VERSIONLOOPS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// Whether `loop` is small, and reads memory.
static bool isWorthCopying(FlowOrder::Loop *loop) {
  size_t ops = 0;
  bool loads = false;
  for (Block *block : loop->getBlocks()) {
    for (Operation &op : *block) {
      ++ops;
      loads |= isa<ptx::LoadOp>(op) && !ptx::needsNoMask(&op);
    }
  }
  return loop->isInnermost() && loads && ops <= budget::kVersionedLoopOps;
}

/// The branch by which lanes leave `loop` apart, if they count through it side
/// by side, and so part in the last iteration at most.
static cf::CondBranchOp findLateParting(FlowOrder::Loop *loop,
                                        const ShapeAnalysis &shapes) {
  std::optional<LoopTest> test = findLoopTest(loop);
  Block *exiting = loop->getExitingBlock(), *latch = loop->getLoopLatch();
  if (!test || !exiting || latch->getSinglePredecessor() != exiting ||
      !llvm::hasSingleElement(*latch) ||
      shapes.getBranchAgreement(exiting) <= Level::Gang ||
      shapes.get(test->value).isVarying() ||
      shapes.get(test->limit).isVarying())
    return {};
  return dyn_cast<cf::CondBranchOp>(exiting->getTerminator());
}

/// Lets the copy of a loop go round only with all of its lanes. Once some leave
/// by `branch`, the others go on at `original`.
static void handOver(cf::CondBranchOp branch, Block *latch, Block *original) {
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  unsigned stays = branch.getFalseDest() == latch;
  Value leaves = branch.getCondition();
  if (stays == 0)
    leaves =
        arith::XOrIOp::create(b, leaves, arith::ConstantIntOp::create(b, 1, 1));
  Block *test = branch->getBlock(), *parting = test->splitBlock(branch);
  b.setInsertionPointToEnd(test);
  cf::CondBranchOp::create(
      b, ptx::AnyOp::create(b, leaves), parting, ValueRange(), latch,
      branch.getSuccessorOperands(stays).getForwardedOperands());

  IRMapping mapping;
  cloneBlocks(latch, latch, mapping);
  mapping.lookup(latch)->back().setSuccessor(original, 0);
  branch->setSuccessor(mapping.lookup(latch), stays);
}

namespace {
struct Choice {
  ArrayRef<Block *> blocks;
  Block *preheader, *latch;
  /// Null if the lanes stay together.
  cf::CondBranchOp parting;
};
} // namespace

static void addUnmaskedCopy(const Choice &loop) {
  auto entry = cast<cf::BranchOp>(loop.preheader->getTerminator());
  IRMapping mapping;
  cloneBlocks(loop.blocks, loop.blocks.front(), mapping);
  if (loop.parting)
    handOver(cast<cf::CondBranchOp>(mapping.lookup(&*loop.parting)),
             mapping.lookup(loop.latch), entry.getDest());
  ptx::count(entry, loop.parting ? ptx::Optimization::FullGangLoops
                                 : ptx::Optimization::UnmaskedLoops);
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

    SmallVector<Choice> chosen;
    for (FlowOrder::Loop *loop : order.getLoops()) {
      Block *header = loop->getHeader();
      if (!masked.contains(header) || cold.contains(header) ||
          !isWorthCopying(loop))
        continue;
      cf::CondBranchOp parting = findLateParting(loop, shapes);
      if (parting || llvm::all_of(loop->getBlocks(), [&](Block *block) {
            return shapes.getBranchAgreement(block) <= Level::Gang;
          }))
        chosen.push_back({order.getBlocks(loop), loop->getLoopPredecessor(),
                          loop->getLoopLatch(), parting});
    }
    llvm::for_each(chosen, addUnmaskedCopy);
  }
};
} // namespace
