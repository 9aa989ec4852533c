//===- Registers.h - From registers to SSA values -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_REGISTERS_H
#define PTXJIT_DIALECT_PTX_UTILS_REGISTERS_H

#include "mlir/IR/Region.h"
#include "llvm/ADT/MapVector.h"

namespace ptxjit::ptx {

/// Replaces every `ptx.read` and `ptx.write` in `body` by SSA values and block
/// arguments, and erases unreachable blocks. A register has one type. Reading
/// one that nothing has written gives `ptx.undef`.
void promoteRegisters(mlir::Region &body);

/// Rewrites the definition and the uses of `value` to go through register
/// `index`, so that the flow between them can be rearranged.
void demoteToRegister(mlir::Value value, unsigned index);

using UsesByValue =
    llvm::MapVector<mlir::Value, llvm::SmallVector<mlir::OpOperand *>>;

/// Erases unreachable blocks, and gives the uses that their definitions no
/// longer dominate.
UsesByValue findUndominatedUses(mlir::Region &body);

/// Restores dominance after edges were redirected: each use gets the value that
/// its definition last produced.
void repairDominance(mlir::Region &body, unsigned nextIndex = 0);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_REGISTERS_H
