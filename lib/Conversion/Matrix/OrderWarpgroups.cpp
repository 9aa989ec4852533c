//===- OrderWarpgroups.cpp - Barriers round wgmma -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All four warps must execute a `wgmma`, so a barrier of theirs next to it
// holds up no valid program. It is left out only where no warp could tell.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/Barriers.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit {
#define GEN_PASS_DEF_ORDERWARPGROUPS
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// Whether threads wait at `barrier` for each other, and it has room for a
/// warpgroup.
static bool mayHoldWarpgroup(ptx::BarrierOp barrier) {
  using ptx::IntBuilder;
  // The cluster's wait is only for arrivals, which may have come much earlier.
  return !barrier.getArrive() &&
         IntBuilder::asConstant(barrier.getId()) != abi::kClusterWait &&
         (!barrier.getCount() ||
          IntBuilder::asConstant(barrier.getCount()) >= abi::kWarpgroupSize);
}

/// Whether all warps of the warpgroup meet at `barrier`. One for fewer threads
/// than the block's is taken to be theirs if all four go straight to it, and it
/// has room for them: which others it took instead would depend on timing.
static bool holdsWarpgroup(ptx::BarrierOp barrier, ptx::WgmmaOp product) {
  if (!mayHoldWarpgroup(barrier))
    return false;
  return !barrier.getCount() || (barrier->getBlock() == product->getBlock() &&
                                 product->isBeforeInBlock(barrier) &&
                                 ptx::IntBuilder::asConstant(barrier.getId()));
}

/// Whether `op` sees to all that follows it.
static bool takesOver(Operation *op, ptx::WgmmaOp product) {
  auto barrier = dyn_cast<ptx::BarrierOp>(op);
  return barrier ? holdsWarpgroup(barrier, product) : isa<ptx::WgmmaOp>(op);
}

/// Whether `op` may overwrite shared memory, or let another thread do so.
static bool mayRelease(Operation *op) {
  return llvm::is_contained(
             {ptx::Sync::Fence, ptx::Sync::Turns, ptx::Sync::Barrier},
             ptx::getSync(op)) ||
         llvm::any_of(ptx::getAccesses(op), [](const ptx::Access &access) {
           return access.writes &&
                  (access.mayAlias(ptx::Space::Shared) || !access.isWeak());
         });
}

static bool needsBarrier(ptx::WgmmaOp product) {
  DenseSet<Block *> seen;
  for (SmallVector<Operation *> work{product->getNextNode()}; !work.empty();) {
    for (Operation *op = work.pop_back_val(); op && !takesOver(op, product);
         op = op->getNextNode()) {
      if (mayRelease(op))
        return true;
      for (Block *next : op->getSuccessors())
        if (seen.insert(next).second)
          work.push_back(&next->front());
    }
  }
  return false;
}

/// Whether the stores in front of `op` need no barrier at a later fence.
static bool publishes(Operation *op) {
  if (auto fence = dyn_cast<ptx::WgmmaFenceOp>(op))
    return fence->getNumOperands() == 0;
  auto barrier = dyn_cast<ptx::BarrierOp>(op);
  return barrier && mayHoldWarpgroup(barrier);
}

static bool mayFillTile(Operation *op) {
  return isa<ptx::StoreOp, ptx::StoreTilesOp>(op) &&
         llvm::any_of(ptx::getAccesses(op), [](const ptx::Access &access) {
           return access.mayAlias(ptx::Space::Shared);
         });
}

/// Whether the products behind `fence` may read what another warp of the
/// warpgroup has yet to store.
static bool followsStore(ptx::WgmmaFenceOp fence) {
  // A barrier cannot share a guard.
  if (!publishes(fence))
    return false;
  DenseSet<Block *> seen;
  for (SmallVector<Operation *> work{fence}; !work.empty();) {
    Operation *op = work.pop_back_val();
    for (Operation *before = op->getPrevNode(); before && !publishes(before);
         op = before, before = op->getPrevNode())
      if (mayFillTile(before))
        return true;
    if (op->getPrevNode())
      continue;
    for (Block *previous : op->getBlock()->getPredecessors())
      if (seen.insert(previous).second)
        work.push_back(previous->getTerminator());
  }
  return false;
}

static void addBarrier(Operation *after) {
  ptx::IntBuilder b(after->getLoc(), after->getNextNode());
  Value group = b.div(ptx::ThreadIdOp::create(b), abi::kWarpgroupSize);
  Value id = b.add(group, abi::kFirstWarpgroupBarrier);
  ptx::BarrierOp::create(b, Type(), id, b.i32(abi::kWarpgroupSize),
                         /*vote=*/Value());
}

namespace {
struct OrderWarpgroupsPass
    : ptxjit::impl::OrderWarpgroupsBase<OrderWarpgroupsPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    llvm::for_each(llvm::filter_to_vector(kernel.getOps<ptx::WgmmaFenceOp>(),
                                          followsStore),
                   addBarrier);
    for (Operation &op : llvm::make_early_inc_range(kernel.getOps()))
      if (isa<ptx::WgmmaFenceOp, ptx::WgmmaCommitOp, ptx::WgmmaWaitOp>(op))
        op.erase();
    auto products = kernel.getOps<ptx::WgmmaOp>();
    auto exposed = llvm::filter_to_vector(products, needsBarrier);
    ptx::count(kernel, ptx::Optimization::OmittedBarriers,
               llvm::range_size(products) - exposed.size());
    llvm::for_each(exposed, addBarrier);
  }
};
} // namespace
