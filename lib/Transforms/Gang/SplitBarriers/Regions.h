//===- Regions.h - The regions of a kernel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H

#include "Steps.h"

namespace ptxjit {

/// Code that threads run without waiting. Only its first block is entered from
/// outside, and an edge to the first block of any region, itself included, ends
/// it.
struct WaitFreeRegion {
  /// In `FlowOrder`. A block may belong to several regions.
  llvm::SmallVector<mlir::Block *> blocks;
  /// What threads wait for in front of it.
  abi::Wait wait = abi::Wait::None;
  /// Whether the scheduler runs it for some lanes, rather than a loop for all
  /// gangs.
  bool isScheduled = false;

  mlir::Block *getEntry() const { return blocks.front(); }
  /// The barrier or collective whose results it starts with, or null.
  mlir::Operation *getWaitOp() const {
    return wait == abi::Wait::None || wait == abi::Wait::Poll ||
                   wait == abi::Wait::Converge
               ? nullptr
               : &getEntry()->front();
  }
};

/// Cuts a kernel into regions: first the direct ones and then the scheduled
/// ones, each in program order. The block in which threads end belongs to none.
class RegionPartition {
public:
  /// Splits blocks of `kernel`, may add barriers, and keeps `shapes` up to
  /// date.
  RegionPartition(mlir::func::FuncOp kernel, const FlowOrder &order,
                  ShapeAnalysis &shapes, bool alwaysResumable);

  llvm::ArrayRef<WaitFreeRegion> getRegions() const { return regions; }
  size_t countDirectRegions() const { return direct.size(); }
  bool isResumable() const { return direct.empty(); }
  bool hasScheduledRegions() const { return !scheduled.empty(); }
  /// Whether threads may exit while others of the block go on to a later direct
  /// region.
  bool hasEarlyExits() const { return earlyExits; }
  /// What the runtime is told that threads wait for in front of `region`.
  abi::Wait describeWait(const WaitFreeRegion &region) const {
    if (!region.isScheduled)
      return abi::Wait::Direct;
    return region.wait == abi::Wait::Poll && !pollsOutside
               ? abi::Wait::PollInCluster
               : region.wait;
  }

  /// Whether a scheduled region has `block`.
  bool isScheduled(mlir::Block *block) const {
    return isResumable() || stops.scheduled.contains(block);
  }
  /// For a resumable kernel, as `Steps` has them.
  bool isInStep(mlir::Block *block) const {
    return steps && steps->isInStep(block);
  }
  bool isWhole(mlir::Block *block) const {
    return steps && steps->isWhole(block);
  }
  /// The number of the region that starts at `block`, for threads that come
  /// from a scheduled region or from a direct one.
  std::optional<unsigned> findRegion(mlir::Block *block,
                                     bool fromScheduled) const;
  /// The stop in front of `block`, or null.
  const Stop *findStop(mlir::Block *block) const;

private:
  using Numbers = llvm::DenseMap<mlir::Block *, unsigned>;
  using BlockFilter = llvm::function_ref<bool(mlir::Block *)>;

  void splitAtWaits(bool atWarpOps);
  void chooseEntries(const FlowOrder &order, bool forScheduler,
                     BlockFilter mayStartRegion);
  bool collectBlocks(const FlowOrder &order);
  bool formDirect(const ShapeAnalysis &shapes);
  void formResumable();

  mlir::func::FuncOp kernel;
  bool earlyExits = false, pollsOutside = false;
  WaitMap waits;
  Stops stops;
  std::optional<Steps> steps;
  /// The regions of each kind, by their first blocks.
  Numbers direct, scheduled;
  llvm::SmallVector<WaitFreeRegion> regions;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_REGIONS_H
