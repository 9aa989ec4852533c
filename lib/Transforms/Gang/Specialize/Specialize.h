//===- Specialize.h - Parts of ptx-specialize -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPECIALIZE_SPECIALIZE_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPECIALIZE_SPECIALIZE_H

#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Target/CostModel.h"

namespace ptxjit {

/// Rewrites `kernel`, whose block shape is set, to run in gangs of `gang`.
void specializeForGang(mlir::func::FuncOp kernel, ptx::Gang gang);

/// Gives each thread its place in local memory, and turns conversions between
/// state spaces into arithmetic on the windows.
void lowerAddressSpaces(mlir::func::FuncOp kernel, mlir::Value lane);

struct GangChoice {
  ptx::Gang gang;
  /// Whether it is right only after `addBarriersForLockstep`.
  bool needsBarriers = false;
};

/// `width` and `jam` are the options of the pass.
GangChoice chooseGang(mlir::func::FuncOp kernel, const CostModel &costs,
                      unsigned width, bool jam);

/// For a large kernel, makes one chunk of a warp's worth of threads. LLVM's
/// part then calls a routine for each op on it, which compiles more quickly.
GangChoice chooseCompactGang(mlir::func::FuncOp kernel, const CostModel &costs,
                             unsigned width);

/// Whether an op tells a thread of the other lanes of its warp.
bool seesWarp(mlir::func::FuncOp kernel);

/// Whether threads may talk without a barrier between them, through shared or
/// volatile accesses. Old programs expect a warp to perform those in step.
bool needsLockstep(mlir::func::FuncOp kernel);
/// Separates such accesses by barriers, and returns how many that took.
size_t addBarriersForLockstep(mlir::func::FuncOp kernel);

/// Whether the warps of a block may run apart, at any time and on any worker.
bool hasIndependentWarps(mlir::func::FuncOp kernel);

/// Makes `kernel`, whose block shape is set and whose warps are independent,
/// run one of so many `parts` of a block, if the shape allows. With 0, it does
/// so if that suits the cache.
void divideBlock(mlir::func::FuncOp kernel, unsigned parts);

/// The widths that might beat the gang that `kernel` has been rewritten for,
/// the most promising first. Gives nothing if its blocks may wait for each
/// other, and so cannot be timed apart.
std::optional<llvm::SmallVector<int32_t>>
findOtherWidths(mlir::func::FuncOp kernel, const CostModel &costs);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPECIALIZE_SPECIALIZE_H
