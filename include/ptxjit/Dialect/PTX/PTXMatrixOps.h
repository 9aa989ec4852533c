//===- PTXMatrixOps.h - Matrices and bulk copies --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H
#define PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "ptxjit/Dialect/PTX/PTXMatrixEnums.h.inc"

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h.inc"

namespace ptxjit::ptx {

inline constexpr unsigned kTileRows = 8;
/// The lanes that hold one row of a tile.
inline constexpr unsigned kLanesPerRow = 4;
inline constexpr unsigned kTileRowBytes = 16;
/// The most tiles that one op can load or store.
inline constexpr unsigned kMaxTilesAccessed = 4;

unsigned getWidth(MatrixElement element);

inline bool isFloat(MatrixElement element) {
  return !llvm::is_contained({MatrixElement::S8, MatrixElement::U8,
                              MatrixElement::S4, MatrixElement::U4,
                              MatrixElement::B1},
                             element);
}

// A program may keep sums of floats in untyped registers. These lead from an
// operand or a result of a product to the value that the register has.
inline mlir::Value skipBitcast(mlir::Value operand) {
  auto cast = operand.getDefiningOp<mlir::arith::BitcastOp>();
  return cast ? cast.getIn() : operand;
}
inline mlir::Value followBitcast(mlir::Value result) {
  return result.hasOneUse() &&
                 mlir::isa<mlir::arith::BitcastOp>(*result.user_begin())
             ? result.user_begin()->getResult(0)
             : result;
}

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

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H
