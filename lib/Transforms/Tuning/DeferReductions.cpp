//===- DeferReductions.cpp - Let the runtime collect reductions -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PTX orders a relaxed atomic only with later accesses of its own thread to the
// same address, and with what the thread then synchronises with. So a reduction
// may wait if no path leads from it to a barrier, a fence, a release or a host
// call, nor to any access of global memory but these:
//
//  - other reductions, which then wait too, and keep their order;
//  - loads of what the launch does not write;
//  - plain accesses, which first compare their address with the thread's
//    reductions, and have those applied if need be.
//
// A thread that exits counts as arriving at the barriers that it leaves out, so
// there must be none.
//
// A reduction must still become visible in the end. A thread that polls may be
// waiting for one that waits for the reduction, and would keep its worker from
// applying it. So nothing is deferred in a kernel that polls.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/Reduction.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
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

/// Whether `op` needs only its own thread's reductions of its own address.
static bool isPlainGlobalAccess(Operation *op) {
  if (!ptx::isLoadOrStore(op))
    return false;
  ptx::Access access = ptx::getAccesses(op).front();
  return access.space == ptx::Space::Global && access.isWeak() &&
         access.isCoherent;
}

/// The reductions from which no path leads to an op that `stops` them.
static SmallVector<Operation *>
findDeferrable(const FlowOrder &order, function_ref<bool(Operation *)> stops) {
  BlockSet reaching = findBlocksReaching(
      llvm::filter_to_vector(order.getBlocks(), [&](Block *block) {
        return llvm::any_of(llvm::make_pointer_range(*block), stops);
      }));
  SmallVector<Operation *> reductions;
  for (Block *block : order.getBlocks()) {
    if (llvm::any_of(block->getSuccessors(),
                     [&](Block *next) { return reaching.contains(next); }))
      continue;
    for (Operation &op : llvm::reverse(*block)) {
      if (stops(&op))
        break;
      if (ptx::isReduction(&op))
        reductions.push_back(&op);
    }
  }
  return reductions;
}

/// The plain global accesses that a path from one of `reductions` leads to.
static SmallVector<Operation *>
findLaterAccesses(const FlowOrder &order, ArrayRef<Operation *> reductions) {
  DenseSet<Operation *> starts(llvm::from_range, reductions);
  BlockSet reached;
  auto work =
      llvm::map_to_vector(reductions, std::mem_fn(&Operation::getBlock));
  while (!work.empty())
    for (Block *later : work.pop_back_val()->getSuccessors())
      if (reached.insert(later).second)
        work.push_back(later);

  SmallVector<Operation *> accesses;
  for (Block *block : order.getBlocks()) {
    bool isLater = reached.contains(block);
    for (Operation &op : *block) {
      isLater |= starts.contains(&op);
      if (isLater && isPlainGlobalAccess(&op))
        accesses.push_back(&op);
    }
  }
  return accesses;
}

/// Whether a thread may do one of `reductions` and exit, while others have yet
/// to pass a barrier.
static bool mayExitBeforeBarrier(const FlowOrder &order,
                                 const ShapeAnalysis &shapes,
                                 ArrayRef<Operation *> reductions) {
  BlockSet divergent =
      findDivergentBlocks(order, shapes, Level::Block,
                          BlockSet(llvm::from_range, order.getBlocks()));
  DominanceInfo dominance;
  for (Block *block : order.getBlocks()) {
    for (Operation &op : *block) {
      if (!ptx::isBarrier(&op) && !ptx::isWarpBarrier(&op))
        continue;
      auto guarded = dyn_cast<ptx::GuardedOpInterface>(op);
      if (guarded && guarded.getGuard())
        return true;
      auto follows = [&](Operation *reduction) {
        return dominance.dominates(&op, reduction);
      };
      if (divergent.contains(block) &&
          (order.getLoop(block) || !llvm::all_of(reductions, follows)))
        return true;
    }
  }
  return false;
}

/// The parameters and loaded pointers that the addresses of `ops` are offsets
/// from. This is only a guess at which arrays they access.
static DenseSet<Value> findArrays(ArrayRef<Operation *> ops) {
  SetVector<Value> terms;
  for (Operation *op : ops)
    terms.insert(ptx::getAccesses(op).front().address);
  DenseSet<Value> arrays;
  for (size_t next = 0; next < terms.size(); ++next) {
    Value term = terms[next];
    if (auto argument = dyn_cast<BlockArgument>(term))
      for (BlockOperand &edge : argument.getOwner()->getUses())
        terms.insert(getIncomingValue(edge, argument.getArgNumber()));
    else if (Operation *op = term.getDefiningOp();
             isa<arith::AddIOp, arith::SelectOp, ptx::BlendOp>(op))
      terms.insert_range(op->getOperands().take_back(2));
    else if (isa<ptx::LoadOp, ptx::WindowOp>(op))
      arrays.insert(term);
  }
  return arrays;
}

/// Whether tests of `accesses` would cost little beside what `reductions` gain,
/// and would probably all pass.
static bool areWorthTesting(const FlowOrder &order,
                            ArrayRef<Operation *> accesses,
                            ArrayRef<Operation *> reductions) {
  constexpr size_t kTestsPerReduction = 4;
  DenseSet<FlowOrder::Loop *> loops{nullptr};
  for (Operation *op : reductions)
    for (FlowOrder::Loop *loop = order.getLoop(op->getBlock()); loop;
         loop = loop->getParentLoop())
      loops.insert(loop);
  DenseSet<Value> targets = findArrays(reductions);
  return accesses.size() <= kTestsPerReduction * reductions.size() &&
         llvm::all_of(accesses,
                      [&](Operation *op) {
                        return loops.contains(order.getLoop(op->getBlock()));
                      }) &&
         llvm::none_of(findArrays(accesses),
                       [&](Value array) { return targets.contains(array); });
}

/// Has each thread keep the range of its `reductions`, and has the runtime
/// apply them before one of `accesses` that falls within it.
static void addTests(Region &body, ArrayRef<Operation *> accesses,
                     ArrayRef<Operation *> reductions) {
  enum Register : uint8_t { kStart, kEnd };
  Block &entry = body.front();
  ptx::IntBuilder b(body.getLoc(), &entry, entry.begin());
  auto read = [&](Register index) -> Value {
    return ptx::ReadOp::create(b, b.getI64Type(), index);
  };
  auto moveTo = [&](Operation *op) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    ptx::Access access = ptx::getAccesses(op).front();
    return std::tuple(access.address, b.add(access.address, access.bytes),
                      Value(cast<ptx::GuardedOpInterface>(op).getGuard()));
  };
  ptx::WriteOp::create(b, kStart, b.i64(INT64_MAX));
  ptx::WriteOp::create(b, kEnd, b.i64(0));
  for (Operation *op : reductions) {
    auto [start, end, guard] = moveTo(op);
    for (Register index : {kStart, kEnd}) {
      Value old = read(index);
      Value bound = index == kStart ? b.min(old, start, /*isSigned=*/true)
                                    : b.max(old, end, /*isSigned=*/true);
      ptx::WriteOp::create(b, index,
                           guard ? b.select(guard, bound, old) : bound);
    }
  }
  for (Operation *op : accesses) {
    auto [start, end, guard] = moveTo(op);
    Value overlaps = b.less(start, read(kEnd), /*isSigned=*/true);
    overlaps = b.bitAnd(overlaps, b.less(read(kStart), end, /*isSigned=*/true));
    if (guard)
      overlaps = b.bitAnd(guard, overlaps);
    ptx::HostCallOp::create(b, abi::kCommitFunction, ValueRange(),
                            /*thread=*/b.i32(0), overlaps);
  }
  ptx::promoteRegisters(body);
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
  FlowOrder order(kernel.getBody());
  SmallVector<Operation *> reductions =
      findDeferrable(order, [](Operation *op) {
        return needsEarlierReductions(op) && !isPlainGlobalAccess(op);
      });
  SmallVector<Operation *> accesses = findLaterAccesses(order, reductions);
  if (!areWorthTesting(order, accesses, reductions)) {
    reductions = findDeferrable(order, needsEarlierReductions);
    accesses.clear();
  }
  if (reductions.empty())
    return;
  ShapeAnalysis shapes(kernel, order);
  auto isScattered = [&](Operation *op) {
    LaneShape shape = shapes.get(cast<ptx::AtomicOp>(op).getAddress());
    return shape.isIrregular();
  };
  if (llvm::none_of(reductions, isScattered) ||
      mayExitBeforeBarrier(order, shapes, reductions) ||
      !findPollingLoops(order).empty())
    return;

  // One that was left out could overtake an earlier one of the same address.
  for (Operation *op : reductions)
    op->setDiscardableAttr(ptx::kDeferredAttr, UnitAttr::get(&getContext()));
  ptx::count(kernel, ptx::Optimization::DeferredReductions, reductions.size());
  if (!accesses.empty())
    addTests(kernel.getBody(), accesses, reductions);
}
