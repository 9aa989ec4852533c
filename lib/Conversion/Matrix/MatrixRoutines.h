//===- MatrixRoutines.h - Moving and unpacking tiles ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each of these calls a function that is built once for each form, and that
// works on memory. There a register is its 32 lanes' values, in order.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATRIX_MATRIXROUTINES_H
#define PTXJIT_LIB_CONVERSION_MATRIX_MATRIXROUTINES_H

#include "Conversion/Lanes/GangBuilder.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

namespace ptxjit {

/// A or B of a product.
struct Factor {
  bool isRight;
  ptx::MatrixElement element;
  /// A bit for each tile of B that is given as its transpose.
  unsigned transposed = 0;

  /// The bytes that a tile takes once it is unpacked.
  uint64_t getUnpackedBytes() const;
  bool operator==(const Factor &) const = default;
};

/// Converts the registers that `tiles` point to into what `multiply` reads.
void unpackFactor(GangBuilder &b, Factor factor, mlir::Value unpacked,
                  mlir::ValueRange tiles);

/// Which tiles a load or a store moves.
struct TileTransfer {
  bool isStore;
  bool transposed;
  size_t count;
};

/// Moves tiles between `registers` and the rows at `addresses`.
void transferTiles(GangBuilder &b, TileTransfer transfer, mlir::Value registers,
                   GangBuilder::LaneArray addresses);

/// Within a routine, reads the B of a `ptx.wgmma` from the window `shared`.
class SharedRight {
public:
  /// `start` and `descriptor` are scalars.
  SharedRight(GangBuilder &b, ptx::WgmmaOp op, mlir::Value shared,
              mlir::Value start, mlir::Value descriptor);

  /// For a loop that takes `count` columns of tiles at a time, a power of two:
  /// where those from number `first` on lie unpacked. It also unpacks the next,
  /// which the CPU can overlap with the products of these.
  mlir::Value get(mlir::Value first, unsigned count);

private:
  void unpackTile(mlir::Value addresses, mlir::Value unpacked);

  GangBuilder &b;
  ptx::WgmmaOp op;
  Factor factor;
  mlir::Value shared;
  /// Stack memory with the address of each row.
  mlir::Value rows;
};

/// Converts `count` registers of f16 pairs to twice as many of f32, and back.
void widenSums(GangBuilder &b, size_t count, mlir::Value packed,
               mlir::Value sums);
void narrowSums(GangBuilder &b, size_t count, mlir::Value packed,
                mlir::Value sums);
void clearRegisters(GangBuilder &b, size_t count, mlir::Value registers);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_MATRIX_MATRIXROUTINES_H
