//===- RegionBuilder.h - Copies regions into a kernel ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONBUILDER_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONBUILDER_H

#include "Frame.h"
#include "Regions.h"

#include "mlir/IR/IRMapping.h"

namespace ptxjit {

/// Builds a kernel's new body from copies of its regions. Subclasses supply
/// what surrounds a region, and how threads leave it.
class RegionBuilder {
public:
  RegionBuilder(mlir::func::FuncOp function, const RegionPartition &partition,
                const ShapeAnalysis &shapes);
  virtual ~RegionBuilder() = default;

  void run();

protected:
  /// Where one region's copy stands.
  struct Site {
    mlir::Value gang;
    /// The ends of code that runs once for the block, and once for the gang,
    /// in front of the region.
    mlir::Operation *perBlock = nullptr;
    mlir::Operation *perGang = nullptr;
    /// The empty blocks in which the copy starts, and to which it leaves.
    mlir::Block *start = nullptr;
    mlir::Block *end = nullptr;
  };

  /// Builds the new entry block, and all else but the copies.
  virtual void buildSites() = 0;
  /// Records that threads leave region `from` for `to`, or exit.
  virtual void leave(unsigned from, std::optional<unsigned> to) = 0;
  /// The result of the op that region `index` waited at.
  virtual mlir::Value getWaitResult(unsigned index) = 0;
  virtual void finish() {}

  mlir::Block *newBlock() {
    return b.createBlock(&function.getBody(), function.end());
  }
  /// A gang's index, with what is known of its range.
  mlir::Value boundGang(mlir::Value index);
  mlir::Value threadOf(mlir::Value gang);
  /// The content of an original value at the builder, in the region being
  /// copied.
  mlir::Value lookup(mlir::Value value);

  mlir::func::FuncOp function;
  ptx::Kernel kernel;
  const RegionPartition &partition;
  Frame frame;
  ptx::IntBuilder b;
  llvm::SmallVector<Site> sites;

private:
  mlir::Value restore(mlir::Value value);
  void copyRegion(unsigned index);
  mlir::Operation *copyOp(mlir::Operation &op);
  void copyTerminator(mlir::Operation &terminator, unsigned index);
  void define(mlir::Value value, mlir::Value copy);

  const Site *site = nullptr;
  /// Null unless all gangs can use the same local memory.
  mlir::Value commonSlot;
  /// For the region being copied: its own values, and those from outside.
  mlir::IRMapping own;
  llvm::DenseMap<mlir::Value, mlir::Value> imported;
  /// Operands of ops on tiles are read once in a block, so that products can
  /// tell which factors they share.
  llvm::DenseMap<std::pair<mlir::Block *, mlir::Value>, mlir::Value> tiles;
  struct Definition {
    mlir::Value value, copy, gang;
  };
  llvm::SmallVector<Definition> definitions;
};

void buildDirectKernel(mlir::func::FuncOp function,
                       const RegionPartition &partition,
                       const ShapeAnalysis &shapes);
void buildResumableKernel(mlir::func::FuncOp function,
                          const RegionPartition &partition,
                          const ShapeAnalysis &shapes);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONBUILDER_H
