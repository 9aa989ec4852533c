//===- KeptSums.h - Sums that a product finds in the frame ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATRIX_KEPTSUMS_H
#define PTXJIT_LIB_CONVERSION_MATRIX_KEPTSUMS_H

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

namespace ptxjit {

/// Registers that lie one after another in the frame.
struct KeptSums {
  /// The address of the first is `base + offset`.
  mlir::Value base;
  int64_t offset = 0;
  /// The load or the store of each.
  llvm::SmallVector<mlir::Operation *> accesses;
};

/// Where `op` itself can read C and write D, in place of those accesses.
std::pair<std::optional<KeptSums>, std::optional<KeptSums>>
findKeptSums(ptx::WgmmaOp op, const ShapeAnalysis &shapes);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_MATRIX_KEPTSUMS_H
