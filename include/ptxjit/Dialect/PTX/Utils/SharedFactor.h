//===- SharedFactor.h - The addresses that wgmma's descriptors give -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_SHAREDFACTOR_H
#define PTXJIT_DIALECT_PTX_UTILS_SHAREDFACTOR_H

#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit::ptx {

/// Where the rows lie of a factor that `wgmma` reads from shared memory. A
/// *line* is the tiles that have the same 8 rows of A, or columns of B.
struct SharedFactor {
  SharedFactor(IntBuilder &b, mlir::Value start, mlir::Value descriptor,
               bool isTransposed);

  /// The start that `descriptor` gives.
  static mlir::Value buildStart(IntBuilder &b, mlir::Value descriptor);

  /// The address of a row, counted through the tiles of its `line`.
  mlir::Value locate(IntBuilder &b, mlir::Value line, mlir::Value row) const {
    mlir::Value first = findLine(b, line);
    return applySwizzle(b, b.add(first, findRow(b, row)));
  }
  mlir::Value findLine(IntBuilder &b, mlir::Value line) const;
  mlir::Value findRow(IntBuilder &b, mlir::Value row) const;
  mlir::Value applySwizzle(IntBuilder &b, mlir::Value address) const;

  mlir::Value start, leadingOffset, strideOffset, baseOffset;
  /// The rows that lie side by side in a swizzle, as a power of two, and as a
  /// mask for their numbers.
  mlir::Value swizzle, mask;
  bool isTransposed;
};

/// Builds addresses, such that the lanes of a warp name every row of B.
llvm::SmallVector<mlir::Value> buildRows(IntBuilder &b, WgmmaOp op);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_SHAREDFACTOR_H
