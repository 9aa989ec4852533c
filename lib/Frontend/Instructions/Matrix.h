//===- Matrix.h - What mma, wmma and wgmma share --------------------------===//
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
    "mma|wmma|wgmma.~sp|sp::ordered_metadata",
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

/// Whether products of this type are to be added as on a GPU.
bool addsExactly(Emitter &e, DataType factor);
/// The mode that the instruction's modifiers name.
ptx::MmaMode getMode(Emitter &e, DataType factor);
ptx::MatrixElement getElement(DataType factor);
ptx::MmaOp multiplyTiles(Emitter &e, Tiles a, Tiles b, mlir::ValueRange sums);

/// The `value` of another lane, where the whole warp executes.
mlir::Value takeFrom(Emitter &e, mlir::Value value, mlir::Value lane);
/// A word with the sign bit of each of its elements set.
mlir::Value getSigns(Emitter &e, DataType type);

bool isSparse(const ast::Opcode &opcode);
/// Says so if the selector `f` is too large for that many stored tiles.
std::string checkSelector(const ast::Instruction &instruction, unsigned tiles);
/// Turns -0, which would count as absent, into +0.
mlir::Value dropNegativeZeros(Emitter &e, mlir::Value word, DataType type);
/// The tiles of the whole of A, by the metadata `e` and the selector `f`.
Registers spreadSparse(Emitter &e, DataType type,
                       llvm::SmallVector<mlir::Value> stored);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MATRIX_H
