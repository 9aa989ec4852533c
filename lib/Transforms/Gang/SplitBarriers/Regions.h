//===- Regions.h - The regions of a kernel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

/// Code that threads run without waiting. Only its first block is entered from
/// outside, and an edge to the first block of any region, itself included, ends
/// it.
struct WaitFreeRegion {
  /// In `FlowOrder`. A block may belong to several regions.
  llvm::SmallVector<mlir::Block *> blocks;
  /// What threads wait for in front of it.
  abi::Wait wait = abi::Wait::None;

  mlir::Block *getEntry() const { return blocks.front(); }
  /// The barrier or collective whose results it starts with, or null.
  mlir::Operation *getWaitOp() const {
    return wait == abi::Wait::None || wait == abi::Wait::Poll ||
                   wait == abi::Wait::Converge
               ? nullptr
               : &getEntry()->front();
  }
};

/// Cuts a kernel into regions, in program order. The block in which threads end
/// belongs to none.
class RegionPartition {
public:
  /// Splits blocks of `kernel`, but leaves its values as they are.
  RegionPartition(mlir::func::FuncOp kernel, const FlowOrder &order,
                  const ShapeAnalysis &shapes, bool alwaysResumable);

  bool isResumable() const { return resumable; }
  /// Whether threads may exit while others of the block go on to a later
  /// region.
  bool hasEarlyExits() const { return earlyExits; }
  llvm::ArrayRef<WaitFreeRegion> getRegions() const { return regions; }
  /// The number of the region that starts at `block`.
  std::optional<unsigned> findRegion(mlir::Block *block) const;

private:
  void splitAtWaits();
  void chooseEntries(const FlowOrder &order,
                     llvm::function_ref<bool(mlir::Block *)> mayStartRegion);
  bool collectBlocks(const FlowOrder &order);
  bool formDirect(const ShapeAnalysis &shapes);

  mlir::func::FuncOp kernel;
  bool resumable;
  bool earlyExits = false;
  llvm::DenseMap<mlir::Block *, abi::Wait> waits;
  llvm::DenseMap<mlir::Block *, unsigned> numbers;
  llvm::SmallVector<WaitFreeRegion> regions;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H
