//===- Agreement.h - One loaded value for all gangs -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

/// Makes all gangs get one value from the loads that decide whether they reach
/// a barrier, if the kernel is then direct, and brings `shapes` up to date. The
/// flow graph stays as it is.
void agreeOnLoads(mlir::func::FuncOp kernel, const FlowOrder &order,
                  ShapeAnalysis &shapes);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H
