//===- Statistics.h - Counts of what passes did ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's pass statistics do nothing in a release build of LLVM, and would count
// the trial copies that passes make of a kernel. These stay with the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_STATISTICS_H
#define PTXJIT_DIALECT_PTX_STATISTICS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ptxjit::ptx {

enum class Optimization : uint8_t {
#define OPTIMIZATION(NAME, TEXT) NAME,
#include "ptxjit/Dialect/PTX/Statistics.def"
};

int64_t countOptimizations();

/// Starts counting for `kernel`.
void requestStatistics(mlir::func::FuncOp kernel);
/// Counts `what` for the function that is or holds `op`, if it keeps counts.
void count(mlir::Operation *op, Optimization what, unsigned times = 1);
/// Gives a line for each optimisation.
std::string formatStatistics(mlir::func::FuncOp kernel);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_STATISTICS_H
