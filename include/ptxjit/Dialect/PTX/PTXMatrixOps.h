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

/// Where the tiles lie of a factor that `wgmma` reads from shared memory.
struct SharedFactor {
  SharedFactor(IntBuilder &b, mlir::Value start, mlir::Value descriptor,
               bool isTransposed);

  /// The start that `descriptor` gives.
  static mlir::Value buildStart(IntBuilder &b, mlir::Value descriptor);

  /// The address of `row` of the tile that is number `line` along M or N, and
  /// `step` along K.
  mlir::Value locate(IntBuilder &b, mlir::Value line, mlir::Value step,
                     mlir::Value row) const;
  /// The same for the rows counted through, with `depth` tiles along K.
  mlir::Value locate(IntBuilder &b, mlir::Value index, unsigned depth) const;

  mlir::Value start, leadingOffset, strideOffset, baseOffset;
  /// The rows that lie side by side in a swizzle, as a power of two.
  mlir::Value swizzle;
  bool isTransposed;
};

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_PTXMATRIXOPS_H
