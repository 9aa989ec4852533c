//===- Matrix.h - Lowering of the ops on tiles ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_MATRIX_MATRIX_H
#define PTXJIT_LIB_CONVERSION_MATRIX_MATRIX_H

#include "Conversion/Lanes/LaneValues.h"
#include "KeptSums.h"
#include "MatrixRoutines.h"

#include <deque>

namespace ptxjit {

/// Turns ops on tiles into calls of routines that work on the stack.
///
/// It remembers what the stack holds. Within a block, a loaded tile goes
/// straight into the product, a factor is unpacked once for all the products
/// that have it, and a chain of products updates its sums in place. Results are
/// also read into vectors, which costs nothing unless another kind of op uses
/// them.
class MatrixLowering {
public:
  MatrixLowering(GangBuilder &b, LaneValues &values) : b(b), values(values) {}

  void lower(ptx::MmaOp op);
  void lower(ptx::WgmmaOp op);
  void lower(ptx::LoadTilesOp op);
  void lower(ptx::StoreTilesOp op);
  /// Whether a product has made `store` already.
  bool hasMade(ptx::StoreOp store) const { return madeStores.contains(store); }

private:
  /// Stack memory that holds registers, one after another.
  struct Slot {
    mlir::Value pointer;
    uint64_t bytes = 0;
    llvm::SmallVector<mlir::Value, 4> registers = {};
    /// What they were unpacked as, if they were.
    std::optional<Factor> factor = {};
    /// After this op, the slot is free.
    mlir::Operation *lastUse = nullptr;

    bool isLiveAt(mlir::Operation *op) const;
    void hold(mlir::Operation *op, mlir::ValueRange contents);
  };

  Slot *find(mlir::Operation *op, mlir::ValueRange registers,
             std::optional<Factor> factor);
  Slot &allocate(mlir::Operation *op, uint64_t bytes);
  Slot &spill(mlir::Operation *op, mlir::ValueRange registers);
  mlir::Value locate(mlir::Operation *op, mlir::Value tile);
  mlir::Value unpack(mlir::Operation *op, Factor factor,
                     mlir::ValueRange tiles);
  mlir::Value locate(const KeptSums &sums);
  void readResults(mlir::Operation *op, mlir::Value registers);
  void defineResults(mlir::Operation *op, Slot &slot);
  mlir::Value getScalar(mlir::Value value);
  void performIfActive(ptx::GuardedOpInterface op,
                       llvm::function_ref<void()> perform);
  void transfer(ptx::GuardedOpInterface op, TileTransfer what,
                mlir::Value registers);

  GangBuilder &b;
  LaneValues &values;
  std::deque<Slot> slots;
  /// Tiles whose slots hold their transposes.
  llvm::DenseSet<mlir::Value> transposes;
  llvm::DenseSet<mlir::Operation *> madeStores;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_MATRIX_MATRIX_H
