//===- Divergence.h - Where a divergent branch is felt --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_DIVERGENCE_H
#define PTXJIT_ANALYSIS_DIVERGENCE_H

#include "ptxjit/Analysis/FlowOrder.h"

namespace ptxjit {

/// The consequences of threads disagreeing at one branch.
struct Divergence {
  /// Stretches of the order that some of the threads run while others are
  /// elsewhere. They may include blocks that do not matter.
  llvm::SmallVector<llvm::ArrayRef<mlir::Block *>> apart;
  /// Blocks that they reach by different edges, or in different iterations.
  llvm::SmallVector<mlir::Block *> joins;
  /// The joins that some reach while others stay in a loop.
  llvm::SmallVector<mlir::Block *> staggeredExits;
};

/// Follows the threads from the branch that ends `block` until they are all
/// together again. Threads that enter a block for which `matters` is false are
/// forgotten, so it must be false for that block's successors too. Loops must
/// be in the form that `ptx-normalize-loops` gives.
Divergence
traceDivergence(const FlowOrder &order, mlir::Block *block,
                llvm::function_ref<bool(mlir::Block *)> matters = {});

/// What the terminator of `block` branches on, or null.
mlir::Value getBranchCondition(mlir::Block *block);

/// The value that `edge` passes to argument `index` of its target.
mlir::Value getIncomingValue(mlir::BlockOperand &edge, unsigned index);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_DIVERGENCE_H
