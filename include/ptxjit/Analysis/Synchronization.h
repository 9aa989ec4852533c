//===- Synchronization.h - Where threads wait for each other --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_SYNCHRONIZATION_H
#define PTXJIT_ANALYSIS_SYNCHRONIZATION_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

using BlockSet = llvm::DenseSet<mlir::Block *>;

/// The blocks from which a path leads to one of `targets`, and those too.
BlockSet findBlocksReaching(llvm::ArrayRef<mlir::Block *> targets);

/// The blocks that only part of the threads within `scope` may be running, not
/// counting threads that have gone to a block outside `relevant`. No path may
/// lead back from there.
BlockSet findDivergentBlocks(const FlowOrder &order,
                             const ShapeAnalysis &shapes, Level scope,
                             const BlockSet &relevant);

/// All blocks but the one in which threads end.
BlockSet findWorkingBlocks(const FlowOrder &order);

/// The blocks at which some threads of the block may turn away from all
/// `targets`, while others go on to one.
llvm::SmallVector<mlir::Block *>
findEarlyExits(const FlowOrder &order, const ShapeAnalysis &shapes,
               llvm::ArrayRef<mlir::Block *> targets);

/// Whether a thread that executes `op` may have to wait for others.
bool isWaitPoint(mlir::Operation *op);

/// Whether all threads that have not exited provably come to each barrier
/// together.
bool meetsAtBarriers(mlir::func::FuncOp kernel, const FlowOrder &order,
                     const ShapeAnalysis &shapes);

/// The blocks with a warp operation that members may reach apart.
BlockSet findUncertainMeetings(mlir::func::FuncOp kernel,
                               const FlowOrder &order,
                               const ShapeAnalysis &shapes);

/// Whether the kernel may need the general scheduler. It does not if all
/// threads that wait for each other provably do so at the same op, at the same
/// time.
bool needsScheduler(mlir::func::FuncOp kernel, const FlowOrder &order,
                    const ShapeAnalysis &shapes);

/// Whether no other lane of its gang can tell when a lane runs `op`.
bool mayTakeTurns(mlir::Operation *op);

/// The barriers at which threads wait for the other blocks of their cluster.
llvm::SmallVector<mlir::Operation *>
findClusterBarriers(mlir::func::FuncOp kernel);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_SYNCHRONIZATION_H
