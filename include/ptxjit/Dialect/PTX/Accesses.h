//===- Accesses.h - What an op reads and writes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_ACCESSES_H
#define PTXJIT_DIALECT_PTX_ACCESSES_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

namespace ptxjit::ptx {

/// The power of two that must divide the address of an `access` of `op`.
unsigned getAlignment(mlir::Operation *op, const Access &access);
/// Replaces the default, which is the size of the access.
void setAlignment(mlir::Operation *op, unsigned bytes);
/// Says that `load` need not see what other threads write during the launch.
void setIncoherent(LoadOp load);

/// Whether `op` is a relaxed atomic on global memory that is done only for its
/// effect, and of a kind that ABI/Reduction.h has.
bool isReduction(mlir::Operation *op);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_ACCESSES_H
