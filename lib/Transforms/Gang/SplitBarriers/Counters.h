//===- Counters.h - One counter for a loop with barriers ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_COUNTERS_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_COUNTERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ptxjit {

/// In loops that have barriers, computes the indices and pointers that move by
/// fixed steps from one count of iterations. The block then keeps that count,
/// where each gang would have kept and updated all of them.
void shareCounters(mlir::func::FuncOp kernel);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_COUNTERS_H
