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

/// Builds a kernel's new body from copies of its regions. Direct.cpp and
/// Resumable.cpp supply what surrounds each kind, and how threads leave it.
class RegionBuilder {
public:
  RegionBuilder(mlir::func::FuncOp function, const RegionPartition &partition,
                const ShapeAnalysis &shapes);

  void run();

private:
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

  /// What surrounds a direct region.
  struct GangLoop {
    mlir::Block *preheader = nullptr;
    /// Where the block may go on.
    llvm::SetVector<mlir::Block *> successors;
    bool hasStops = false;
  };

  mlir::Block *newBlock() {
    return b.createBlock(&function.getBody(), function.end());
  }
  const WaitFreeRegion &getRegion(unsigned index) const {
    return partition.getRegions()[index];
  }
  /// A gang's index, with what is known of its range.
  mlir::Value boundGang(mlir::Value index);
  mlir::Value threadOf(mlir::Value gang);
  /// The content of an original value at the builder, in the region being
  /// copied.
  mlir::Value lookup(mlir::Value value);
  mlir::Value restore(mlir::Value value);
  void define(mlir::Value value, mlir::Value copy);

  void buildSites();
  void copyRegion(unsigned index);
  mlir::Operation *copyOp(mlir::Operation &op);
  void copyTerminator(mlir::Operation &terminator, unsigned index);
  void leave(mlir::BlockOperand &edge, mlir::ValueRange operands, unsigned from,
             std::optional<unsigned> to);

  // Direct.cpp
  void buildGangLoops();
  mlir::Value countGangs();
  void findSuccessors(unsigned index);
  void buildLoop(unsigned index, mlir::Value gangs);
  mlir::Value aliveFlag(unsigned index);
  mlir::Block *successorFor(std::optional<unsigned> region) const;
  /// Tells the gang loops that threads leave `from` for a direct region, or
  /// exit.
  void noteForLoops(unsigned from, std::optional<unsigned> to);
  mlir::Value readVotes(unsigned index);
  void clearVotes(unsigned index);

  // Resumable.cpp
  /// Builds what runs the scheduled region that the runtime asks for.
  void buildResumption();
  /// Whether threads can enter a region without returning to the scheduler.
  bool goesStraightOn(unsigned from, unsigned to) const;
  mlir::Value getField(unsigned index, size_t field);
  /// Tells the scheduler that threads leave `from` for `to`, or exit.
  void noteForScheduler(unsigned from, std::optional<unsigned> to);
  mlir::Value readResult(unsigned index);
  void recordResumePoints();

  mlir::func::FuncOp function;
  ptx::Kernel kernel;
  const RegionPartition &partition;
  const ShapeAnalysis &shapes;
  Frame frame;
  ptx::IntBuilder b;
  llvm::SmallVector<Site> sites;
  llvm::SmallVector<GangLoop> loops;
  /// Where the call returns.
  mlir::Block *end = nullptr;
  // Offsets into the frame.
  int64_t nextRegion = 0, votes = 0, aliveFlags = 0;

  /// For each gang's index, what `getField` adds the field's offset to.
  llvm::DenseMap<mlir::Value, mlir::Value> firstFields;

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

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONBUILDER_H
