//===- LoopDepth.h - The limit on how deeply loops nest -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H
#define PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H

#include "mlir/IR/Region.h"

namespace ptxjit::ptx {

/// Reports an error if the loops of `body` nest too deeply. Dominance frontiers
/// and `LoopInfo` grow with the square of the depth; this needs neither.
mlir::LogicalResult checkLoopDepth(mlir::Region &body);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_LOOPDEPTH_H
