//===- Untransposed.h - Records that need no transposing ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_GANGTOVECTOR_UNTRANSPOSED_H
#define PTXJIT_LIB_CONVERSION_GANGTOVECTOR_UNTRANSPOSED_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

/// The loads and stores of several values that may keep those as they lie in
/// memory: a thread's side by side, and then the next thread's. Otherwise the
/// first vector holds each thread's first value, and so on.
llvm::DenseSet<mlir::Operation *>
findUntransposedAccesses(mlir::func::FuncOp kernel,
                         const ShapeAnalysis &shapes);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_GANGTOVECTOR_UNTRANSPOSED_H
