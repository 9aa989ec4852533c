//===- Lockstep.cpp - Where a warp must run in step -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/Analysis/FlowOrder.h"

using namespace mlir;
using namespace ptxjit;

/// The reads that may follow a write with no barrier between them, and the
/// writes that may so follow a read.
static SmallVector<Operation *, 0> findTurns(func::FuncOp kernel) {
  enum : uint8_t { kReads = 1, kWrites = 2 };
  auto isShared = [](auto op) { return op.getSpace() == ptx::Space::Shared; };
  bool hasGenericShared =
      llvm::any_of(kernel.getOps<ptx::WindowOp>(), isShared) ||
      llvm::any_of(kernel.getOps<ptx::ToGenericOp>(), isShared);
  auto isVisible = [&](const ptx::Access &access) {
    return access.space == ptx::Space::Shared ||
           (access.space == ptx::Space::Generic && hasGenericShared) ||
           !access.isWeak();
  };

  // What may have happened since the last barrier or turn, where each block
  // starts.
  DenseMap<Block *, uint8_t> before;
  SetVector<Operation *> turns;
  SmallVector<Block *> blocks = getReversePostOrder(kernel.getBody());
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block *block : blocks) {
      uint8_t seen = before[block];
      for (Operation &op : *block) {
        if (ptx::isBarrier(&op))
          seen = 0;
        // No program can know when a copy takes place.
        uint8_t own = 0;
        for (const ptx::Access &access : ptx::getAccesses(&op))
          if (isVisible(access) && !ptx::isCopy(&op))
            own |= access.writes ? kWrites : kReads;
        if (own && (seen | own) == (kReads | kWrites))
          turns.insert(&op);
        seen = turns.contains(&op) ? own : seen | own;
      }
      for (Block *next : block->getSuccessors()) {
        changed |= (seen & ~before[next]) != 0;
        before[next] |= seen;
      }
    }
  }
  return turns.takeVector();
}

bool ptxjit::needsLockstep(func::FuncOp kernel) {
  return !findTurns(kernel).empty();
}

size_t ptxjit::addBarriersForLockstep(func::FuncOp kernel) {
  SmallVector<Operation *, 0> turns = findTurns(kernel);
  for (Operation *turn : turns)
    ptx::IntBuilder(turn->getLoc(), turn).barrier();
  return turns.size();
}
