//===- Waits.cpp - Probes around synchronisation --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InsertProbes.h"
#include "ptxjit/Dialect/PTX/Kernel.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace ptxjit;
using abi::Probe;
using abi::ProbeSite;

/// Builds probes of `arrive` in front of `op`, and of `leave` behind it.
static void surround(Operation *op, Probe arrive, Probe leave, uint8_t flags,
                     ValueRange rows) {
  ptx::IntBuilder b(op->getLoc(), op);
  ProbeSite site{
      .kind = arrive, .flags = flags, .place = ptx::getLine(op->getLoc())};
  ptx::createProbe(b, site, rows);
  b.setInsertionPointAfter(op);
  site.kind = leave;
  if (!site.has(ProbeSite::Passes))
    ptx::createProbe(b, site, rows);
}

bool ptxjit::isAligned(ptx::BarrierOp barrier) {
  StringRef name = getInstructionName(barrier);
  return name.starts_with("bar.") || name.contains(".aligned");
}

static void probeBarrier(ptx::BarrierOp barrier) {
  Value count = barrier.getCount();
  if (!count)
    count = ptx::IntBuilder(barrier.getLoc(), barrier).i32(0);
  surround(barrier, Probe::ArriveAtBarrier, Probe::LeaveBarrier,
           (isAligned(barrier) ? ProbeSite::Aligned : 0) |
               (barrier.getArrive() ? ProbeSite::Passes : 0),
           {barrier.getId(), count});
}

static bool usesSharedMemory(Operation &op) {
  auto access = dyn_cast<ptx::SpaceOpInterface>(op);
  return access && access.getSpace() == ptx::Space::Shared;
}

namespace {

/// Finds the first block that uses shared memory, and that threads reach
/// whether or not they run a given one. A thread that skips a barrier on its
/// way there has not simply exited early. Other work would not show that, since
/// compilers merge the last stores of a kernel's exits.
class RejoinFinder {
public:
  Block *find(Block *block) {
    if (block->getParent()->hasOneBlock())
      return nullptr;
    auto [entry, isNew] = found.try_emplace(block);
    if (isNew)
      entry->second = search(block);
    return entry->second;
  }

private:
  Block *search(Block *block) {
    for (auto *node = postDominance.getNode(block); node && node->getBlock();
         node = node->getIDom())
      if (!dominance.dominates(block, node->getBlock()) &&
          !dominance.dominates(node->getBlock(), block) &&
          llvm::any_of(*node->getBlock(), usesSharedMemory))
        return node->getBlock();
    return nullptr;
  }

  DominanceInfo dominance;
  PostDominanceInfo postDominance;
  DenseMap<Block *, Block *> found;
};

} // namespace

bool ptxjit::isMbarrierAccess(Operation *op) {
  return isa<ptx::MbarrierInitOp, ptx::MbarrierArriveOp, ptx::MbarrierExpectOp,
             ptx::MbarrierCompleteOp, ptx::MbarrierTestOp>(op);
}

/// Whether the loop around `op` reads what other clusters or the host can
/// write.
static bool watchesGlobalMemory(Operation *op, CFGLoopInfo *loops) {
  CFGLoop *loop = loops ? loops->getLoopFor(op->getBlock()) : nullptr;
  if (!loop)
    return true;
  for (Block *block : loop->getBlocks())
    for (Operation &other : *block)
      for (const ptx::Access &access : ptx::getAccesses(&other))
        if (access.reads && access.mayAlias(ptx::Space::Global) &&
            !isMbarrierAccess(&other))
          return true;
  return false;
}

static void probeMbarrier(ptx::SpaceOpInterface op, CFGLoopInfo *loops) {
  ptx::IntBuilder b(op.getLoc(), op);
  ProbeSite site{.kind = Probe::ChangeMbarrier,
                 .space = op.getSpace() == ptx::Space::Shared
                              ? abi::ProbeSpace::Shared
                              : abi::ProbeSpace::Generic,
                 .place = ptx::getLine(op.getLoc())};
  SmallVector<Value, 2> rows{op.getAddress()};
  if (auto arrival = dyn_cast<ptx::MbarrierArriveOp>(*op))
    site.size = bool(arrival.getBytes());
  site.size |= isa<ptx::MbarrierExpectOp>(*op);
  if (auto test = dyn_cast<ptx::MbarrierTestOp>(*op)) {
    site.kind = Probe::TestMbarrier;
    site.flags = watchesGlobalMemory(op, loops) ? ProbeSite::Observes : 0;
    rows.push_back(test);
    b.setInsertionPointAfter(op);
  }
  ptx::createProbe(b, site, rows,
                   cast<ptx::GuardedOpInterface>(*op).getGuard());
}

void ptxjit::probeWaits(func::FuncOp function) {
  DominanceInfo dominance;
  std::optional<CFGLoopInfo> loops;
  if (!function.getBody().hasOneBlock())
    loops.emplace(dominance.getDomTree(&function.getBody()));
  RejoinFinder rejoins;
  SetVector<std::pair<Block *, unsigned>> joins;
  auto noteJoin = [&](Operation *op) {
    if (Block *join = rejoins.find(op->getBlock()))
      joins.insert({join, ptx::getLine(op->getLoc())});
  };
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(function.getOps()))) {
    if (auto barrier = dyn_cast<ptx::BarrierOp>(op)) {
      probeBarrier(barrier);
      if (isAligned(barrier) && !barrier.getCount())
        noteJoin(op);
    } else if (ptx::isWarpCollective(op) &&
               getInstructionName(op).contains(".sync")) {
      surround(op, Probe::ArriveInWarp, Probe::LeaveInWarp, /*flags=*/0,
               cast<ptx::WaitOpInterface>(op).getKey());
      noteJoin(op);
    } else if (isMbarrierAccess(op)) {
      probeMbarrier(cast<ptx::SpaceOpInterface>(op), loops ? &*loops : nullptr);
    } else if (auto fence = dyn_cast<ptx::FenceOp>(op);
               fence && fence.getOrdering() != ptx::Ordering::Relaxed) {
      ptx::IntBuilder b(op->getLoc(), op);
      ptx::createProbe(b, {.kind = Probe::Fence});
    }
  }
  for (auto [block, line] : joins) {
    // A pragma must stay the first op of its loop.
    auto first = llvm::find_if_not(*block, llvm::IsaPred<ptx::UnrollHintOp>);
    ptx::IntBuilder b(first->getLoc(), &*first);
    ptx::createProbe(b, {.kind = Probe::Rejoin, .place = line});
  }
}
