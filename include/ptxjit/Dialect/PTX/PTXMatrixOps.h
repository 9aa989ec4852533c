//===- PTXMatrixOps.h - Matrices and bulk copies --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H
#define PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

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

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H
