//===- Matrix.h - What mma and wmma share ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PTXMatrixOps.td says what a tile is.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MATRIX_H
#define PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MATRIX_H

#include "Frontend/Import/Emitter.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

namespace ptxjit {

using Registers = llvm::SmallVector<mlir::Value, 8>;

/// D has `m` rows and `n` columns, and A has `k` columns.
struct MatrixShape {
  /// From a modifier such as `.m16n8k8`.
  explicit MatrixShape(const ast::Opcode &opcode);

  unsigned m = 0, n = 0, k = 0;
};

/// The registers that each lane needs for its share of a matrix.
unsigned countRegisters(DataType type, unsigned elements);

/// Says so if one of the named operands has not that many registers.
std::string
checkRegisterCounts(const ast::Instruction &instruction,
                    llvm::ArrayRef<std::pair<char, unsigned>> counts);

bool hasWrongRegisters(const ast::Instruction &instruction,
                       const ast::Module &module);
inline constexpr Rule kFragmentRule = {
    "mma|wmma.~sp|sp::ordered_metadata",
    "a register has the wrong type for its matrix; .b32 always fits",
    hasWrongRegisters};

/// The same place, as a shared address or else a host address.
Emitter::Address toTileAddress(Emitter &e, Emitter::Address address);

/// Each element of C, as the type that it is added in.
Registers readSums(Emitter &e, DataType type);
void writeSums(Emitter &e, DataType type, llvm::ArrayRef<mlir::Value> sums);

struct Tiles {
  DataType type;
  llvm::ArrayRef<mlir::Value> registers;
};

/// A `ptx.mma` in the mode that the instruction's modifiers name.
mlir::ValueRange multiplyTiles(Emitter &e, Tiles a, Tiles b,
                               mlir::ValueRange sums);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MATRIX_H
