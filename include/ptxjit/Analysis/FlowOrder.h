//===- FlowOrder.h - The order in which lanes run blocks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_FLOWORDER_H
#define PTXJIT_ANALYSIS_FLOWORDER_H

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"

namespace ptxjit {

/// A topological order of a reducible flow graph in which every loop, and all
/// that a block dominates within its loop, stand together. Lanes that diverge
/// always run the earliest block that any of them waits at, so they meet again
/// as soon as they can.
class FlowOrder {
public:
  using Loop = mlir::CFGLoop;

  /// Every block of `body` must be reachable.
  explicit FlowOrder(mlir::Region &body);

  llvm::ArrayRef<mlir::Block *> getBlocks() const { return blocks; }
  unsigned indexOf(mlir::Block *block) const { return indices.at(block); }

  /// The innermost loop that holds `block`, or null.
  Loop *getLoop(mlir::Block *block) const { return loops.getLoopFor(block); }
  llvm::SmallVector<Loop *, 4> getLoops() const {
    return loops.getLoopsInPreorder();
  }
  bool isHeader(mlir::Block *block) const { return loops.isLoopHeader(block); }
  bool isBackEdge(mlir::Block *from, mlir::Block *to) const {
    return indexOf(to) <= indexOf(from);
  }
  llvm::ArrayRef<mlir::Block *> getBlocks(const Loop *loop) const {
    return getBlocks().slice(indexOf(loop->getHeader()), loop->getNumBlocks());
  }
  /// The blocks outside `loop` that it branches to.
  llvm::ArrayRef<mlir::Block *> getExits(const Loop *loop) const;

  /// `block` and those that stand together after it. It is their only way in.
  llvm::ArrayRef<mlir::Block *> getSubtree(mlir::Block *block) const {
    return getBlocks().slice(indexOf(block), sizes[indexOf(block)]);
  }
  /// The blocks outside the subtree of `block` that it branches to.
  llvm::ArrayRef<mlir::Block *> getSubtreeExits(mlir::Block *block) const;

  /// For each block, an earlier one that exactly the same threads run, as
  /// often, if there is one.
  llvm::DenseMap<mlir::Block *, mlir::Block *> findEquivalents() const;

private:
  mlir::Block *getDominator(mlir::Block *block) const;
  void sort(mlir::Region &body);
  void findSubtreeExits() const;

  mutable mlir::DominanceInfo dominance;
  llvm::LoopInfoBase<mlir::Block, Loop> loops;
  llvm::SmallVector<mlir::Block *> blocks;
  llvm::DenseMap<mlir::Block *, unsigned> indices;
  mutable llvm::DenseMap<const Loop *, llvm::SmallVector<mlir::Block *, 0>>
      exits;
  /// Of subtrees, by index.
  llvm::SmallVector<unsigned> sizes;
  mutable std::vector<llvm::SmallVector<mlir::Block *, 2>> subtreeExits;
};

/// The reachable blocks of `body`, each before its successors but for cycles.
llvm::SmallVector<mlir::Block *> getReversePostOrder(mlir::Region &body);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_FLOWORDER_H
