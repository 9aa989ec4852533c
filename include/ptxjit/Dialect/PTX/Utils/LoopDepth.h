//===- LoopDepth.h - The limit on how deeply loops nest -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H
#define PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H

#include "mlir/IR/Region.h"

namespace ptxjit::ptx {

struct NestedLoop {
  mlir::Block *header;
  llvm::SmallVector<mlir::BlockOperand *, 1> backEdges = {};
  /// The index of the loop around it.
  std::optional<unsigned> parent = std::nullopt;
  /// 1 for a loop with none inside.
  unsigned height = 1;
};

/// The loops of `body`, each before those around it. `LoopInfo` grows with the
/// square of their depth, and this does not. A cycle with several entries
/// counts as a loop of the first that is reached.
llvm::SmallVector<NestedLoop, 0> findLoopNest(mlir::Region &body);

/// Reports an error if the loops of `body` nest too deeply. Building SSA form
/// takes dominance frontiers, which also grow with the square of the depth.
mlir::LogicalResult checkLoopDepth(mlir::Region &body);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H
