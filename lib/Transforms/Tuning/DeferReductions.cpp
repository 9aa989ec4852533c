//===- DeferReductions.cpp - Let the runtime collect reductions -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PTX orders a relaxed atomic only with later accesses of its own thread to the
// same address, and with what the thread then synchronises with. So a reduction
// may wait if no path leads from it to a barrier, a fence, a release or a host
// call, nor to any access of global memory but other reductions and loads of
// what the launch does not write.
//
// It must still become visible in the end. A thread that polls may be waiting
// for one that waits for the reduction, and would keep its worker from applying
// it. So nothing is deferred in a kernel that polls.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_DEFERREDUCTIONS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// Whether `op` could find, or tell others, that an earlier reduction is done.
static bool needsEarlierReductions(Operation *op) {
  if (ptx::isReduction(op))
    return false;
  ptx::Sync sync = ptx::getSync(op);
  return sync == ptx::Sync::Fence || sync == ptx::Sync::Turns ||
         ptx::isBarrier(op) || ptx::isWarpBarrier(op) ||
         llvm::any_of(ptx::getAccesses(op), [](const ptx::Access &access) {
           return access.releases() ||
                  (access.isCoherent && !ptx::isWindowed(access.space));
         });
}

/// The reductions from which no path leads to an op that needs them.
static SmallVector<ptx::AtomicOp> findDeferrable(Region &body) {
  DenseSet<Block *> followed;
  SmallVector<Block *> work;
  for (Block &block : body)
    if (llvm::any_of(llvm::make_pointer_range(block), needsEarlierReductions))
      work.push_back(&block);
  while (!work.empty())
    for (Block *earlier : work.pop_back_val()->getPredecessors())
      if (followed.insert(earlier).second)
        work.push_back(earlier);

  SmallVector<ptx::AtomicOp> reductions;
  for (Block &block : body) {
    if (followed.contains(&block))
      continue;
    for (Operation &op : llvm::reverse(block)) {
      if (needsEarlierReductions(&op))
        break;
      if (ptx::isReduction(&op))
        reductions.push_back(cast<ptx::AtomicOp>(op));
    }
  }
  return reductions;
}

namespace {
struct DeferReductionsPass
    : ptxjit::impl::DeferReductionsBase<DeferReductionsPass> {
  void transform() override;
};
} // namespace

void DeferReductionsPass::transform() {
  func::FuncOp kernel = getOperation();
  if (ptx::Kernel(kernel).getGang().width == 1 ||
      llvm::none_of(llvm::make_pointer_range(kernel.getOps()),
                    ptx::isReduction))
    return;
  normalizeLoops(kernel);
  SmallVector<ptx::AtomicOp> reductions = findDeferrable(kernel.getBody());
  if (reductions.empty())
    return;
  FlowOrder order(kernel.getBody());
  ShapeAnalysis shapes(kernel, order);
  auto isScattered = [&](ptx::AtomicOp op) {
    LaneShape shape = shapes.get(op.getAddress());
    return shape.isVarying() && !shape.isLikely();
  };
  if (llvm::none_of(reductions, isScattered) ||
      !findPollingLoops(order).empty())
    return;
  // One that was left out could overtake an earlier one of the same address.
  for (ptx::AtomicOp op : reductions)
    op->setDiscardableAttr(ptx::kDeferredAttr, UnitAttr::get(&getContext()));
  ptx::count(kernel, ptx::Optimization::DeferredReductions, reductions.size());
}
