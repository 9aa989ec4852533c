//===- Frame.h - Values that outlive a region -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_FRAME_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_FRAME_H

#include "Regions.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/IR/Dominance.h"

namespace ptxjit {

/// Decides how each value of a kernel gets from one region to another, and lays
/// out the frame window.
class Frame {
public:
  Frame(mlir::func::FuncOp kernel, const RegionPartition &partition,
        const ShapeAnalysis &shapes);

  /// Whether to compute `value` again from its operands, instead of keeping it.
  bool isRecomputed(mlir::Value value) const { return costs.contains(value); }
  /// How many threads share one kept copy of `value`.
  Level getSharing(mlir::Value value) const;
  bool isKept(mlir::Value value) const {
    return offsets.contains(value) || replaced.contains(value);
  }

  /// Lets what the loop at `header` computes for its next iteration overwrite
  /// the header's arguments, where nothing reads them afterwards.
  void updateInPlace(mlir::Block *header, mlir::DominanceInfo &dominance);
  /// Gives arguments that pass a value from one scheduled region to the next
  /// the same place. This comes after `updateInPlace`.
  void coalesceArguments(mlir::func::FuncOp function);
  /// Whether `value` is kept where `argument` is, so that passing it is free.
  bool replaces(mlir::Value value, mlir::BlockArgument argument) const {
    return replaced.contains(value) &&
           replaced.at(value) == replaced.lookup_or(argument, argument);
  }

  /// Keeps `copy` as the content of `value`, for the threads of `gang`.
  void save(ptx::IntBuilder &b, mlir::Value gang, mlir::Value value,
            mlir::Value copy);
  mlir::Value restore(ptx::IntBuilder &b, mlir::Value gang, mlir::Value value);

  int64_t allocate(uint64_t bytes);
  uint64_t getSize() const { return size; }

private:
  void findRecomputed(mlir::func::FuncOp function);
  mlir::Value getAddress(ptx::IntBuilder &b, mlir::Value gang,
                         mlir::Value value);

  ptx::Kernel kernel;
  const RegionPartition &partition;
  const ShapeAnalysis &shapes;
  /// The ops that it takes to recompute each value that is.
  llvm::DenseMap<mlir::Value, unsigned> costs;
  llvm::DenseMap<mlir::Value, int64_t> offsets;
  /// For a value that shares its place, the argument that names it.
  llvm::DenseMap<mlir::Value, mlir::Value> replaced;
  /// Where a gang's lanes find their copies, by the size of a copy and the
  /// lanes that share it.
  llvm::DenseMap<std::tuple<mlir::Value, int64_t, unsigned>, mlir::Value>
      places;
  uint64_t size = 0;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_FRAME_H
