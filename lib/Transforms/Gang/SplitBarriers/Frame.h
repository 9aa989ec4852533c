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
    return kept.contains(value) || replaced.contains(value);
  }

  /// Lets what the loop at `header` computes for its next iteration overwrite
  /// the header's arguments, where nothing reads them afterwards.
  void updateInPlace(mlir::Block *header, mlir::DominanceInfo &dominance);
  /// Gives arguments that pass a value from one scheduled region to the next
  /// the same place. This comes after `updateInPlace`.
  void coalesceArguments(mlir::func::FuncOp function);
  /// Keeps the sums of each `ptx.wgmma` one after another, so that it can work
  /// on them there. This comes after `coalesceArguments`.
  void groupSums(mlir::func::FuncOp function);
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
  /// Completes the layout, and returns its size.
  uint64_t finish();

private:
  /// One of `count` values whose copies follow each other for each gang.
  struct Member {
    mlir::Value first;
    int64_t index, count;
  };

  void group(mlir::ValueRange values);
  void findRecomputed(mlir::func::FuncOp function);
  int64_t allocateInRecord(uint64_t bytes);
  mlir::Value findRecord(ptx::IntBuilder &b, mlir::Value gang);
  mlir::Value getAddress(ptx::IntBuilder &b, mlir::Value gang,
                         mlir::Value value);

  ptx::Kernel kernel;
  const RegionPartition &partition;
  const ShapeAnalysis &shapes;
  /// The ops that it takes to recompute each value that is.
  llvm::DenseMap<mlir::Value, unsigned> costs;
  llvm::DenseSet<mlir::Value> kept;
  /// By the first member of a group.
  llvm::DenseMap<mlir::Value, int64_t> offsets;
  /// For a value that shares its place, the argument that names it.
  llvm::DenseMap<mlir::Value, mlir::Value> replaced;
  llvm::DenseMap<mlir::Value, Member> members;
  /// Where a gang's lanes find their copies, by the size of a copy, the
  /// distance between gangs, and the lanes that share a copy.
  llvm::DenseMap<std::tuple<mlir::Value, int64_t, int64_t, unsigned>,
                 mlir::Value>
      places;
  uint64_t size = 0;
  /// Of a gang's record so far, and where its next small value may go.
  uint64_t recordSize = 0, nextSmall = 0;
  /// The constants that stand for the size of a record.
  llvm::SmallVector<mlir::arith::ConstantOp> strides;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_FRAME_H
