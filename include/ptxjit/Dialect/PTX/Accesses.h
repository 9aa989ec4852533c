//===- Accesses.h - What an op reads and writes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_ACCESSES_H
#define PTXJIT_DIALECT_PTX_ACCESSES_H

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit::ptx {

/// One range of memory that a thread reads, writes or both.
struct Access {
  /// Whether threads can use it to talk to each other.
  bool isVisible() const {
    return isCoherent &&
           llvm::is_contained({Space::Generic, Space::Global, Space::Shared},
                              space);
  }
  bool mayAlias(Space other) const {
    return space == other || space == Space::Generic || other == Space::Generic;
  }

  Space space;
  mlir::Value address;
  unsigned bytes;
  bool reads, writes;
  Ordering ordering = Ordering::Weak;
  bool isCoherent = true;
};

/// A copy has two: its source, and then its target.
llvm::SmallVector<Access, 2> getAccesses(mlir::Operation *op);

/// For a load or store of tiles: whether the lane's address is that of a row.
/// Null if every lane's is.
mlir::Value buildGivesRow(IntBuilder &b, mlir::Operation *op);

/// The power of two that must divide the address of an `access` of `op`.
unsigned getAlignment(mlir::Operation *op, const Access &access);
/// Replaces the default, which is the size of the access.
void setAlignment(mlir::Operation *op, unsigned bytes);
/// Says that `load` need not see what other threads write during the launch.
void setIncoherent(LoadOp load);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_ACCESSES_H
