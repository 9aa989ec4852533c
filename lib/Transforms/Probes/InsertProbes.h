//===- InsertProbes.h - The parts of ptx-insert-probes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_PROBES_INSERTPROBES_H
#define PTXJIT_LIB_TRANSFORMS_PROBES_INSERTPROBES_H

#include "ptxjit/Dialect/PTX/Utils/Probes.h"
#include "ptxjit/Transforms/Passes.h"

namespace ptxjit {

void probeAccesses(mlir::func::FuncOp function,
                   const InsertProbesOptions &options);
void probeWaits(mlir::func::FuncOp function);

/// The instruction that `op` comes from, such as `bar.sync`, if the importer
/// named it.
llvm::StringRef getInstructionName(mlir::Operation *op);
/// Whether all threads must reach `barrier` by the same instruction.
bool isAligned(ptx::BarrierOp barrier);

/// Whether `op` reads or changes an mbarrier.
bool isMbarrierAccess(mlir::Operation *op);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_PROBES_INSERTPROBES_H
