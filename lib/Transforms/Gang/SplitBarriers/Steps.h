//===- Steps.h - Where warps stay in step under the scheduler -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STEPS_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STEPS_H

#include "Stops.h"

namespace ptxjit {

/// For a resumable kernel whose gang is a warp: the blocks that the lanes of a
/// warp run *in step*, in the same turns of the scheduler.
class Steps {
public:
  /// Takes the warp operations of such blocks out of `waits`, and brings
  /// `shapes` up to date.
  Steps(mlir::func::FuncOp kernel, WaitMap &waits, ShapeAnalysis &shapes);

  /// Must be told of each block at which a region starts.
  void noteEntry(mlir::Block *block);

  bool isInStep(mlir::Block *block) const { return !outOfStep.contains(block); }
  /// Whether no lane of the warp can be missing there, either.
  bool isWhole(mlir::Block *block) const {
    return isInStep(block) && whole.contains(block);
  }

private:
  void loseStep(mlir::Block *start);

  /// The blocks that some lanes may run while others are elsewhere.
  BlockSet apart;
  BlockSet outOfStep, whole;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STEPS_H
