//===- Products.h - The arithmetic of tiles -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATRIX_PRODUCTS_H
#define PTXJIT_LIB_CONVERSION_MATRIX_PRODUCTS_H

#include "Conversion/Lanes/GangBuilder.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

namespace ptxjit {

/// All that the routine of a product depends on.
struct Product {
  explicit Product(ptx::MmaOp op);
  explicit Product(ptx::WgmmaOp op);

  std::string getName() const;

  ptx::MmaMode mode;
  ptx::MatrixElement aElement, bElement;
  /// In tiles, along M, K and N.
  unsigned height, depth, width;
  /// Whether it adds as a GPU does. The rest matters only then.
  bool isExact;
  /// Whether its sums are f16 numbers.
  bool hasHalves;
  /// Whether the GPU takes 8-bit floats as they are, and not as f16.
  bool isNativeFp8;
};

/// Where a routine finds a product's registers. The factors are unpacked, and
/// the sums of floats are at least f32.
struct ProductMemory {
  mlir::Value c, d, left;
  /// Gives `count` columns of the tiles of B, from number `first` on.
  llvm::function_ref<mlir::Value(mlir::Value first, unsigned count)> getRight;
};

/// Calls a routine that adds the product of two unpacked factors to `sums`.
void multiply(GangBuilder &b, ptx::MmaOp op, mlir::Value sums, mlir::Value left,
              mlir::Value right);
/// The same with B in shared memory, and with a C that may lie apart from D.
/// `start` and `descriptor` are scalars.
void multiply(GangBuilder &b, ptx::WgmmaOp op, mlir::Value c, mlir::Value d,
              mlir::Value left, mlir::Value start, mlir::Value descriptor);

/// The body of those routines, if the product is exact.
void buildExactProduct(GangBuilder &b, const Product &product,
                       ProductMemory memory);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_MATRIX_PRODUCTS_H
