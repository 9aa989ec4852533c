//===- Turns.h - Code that lanes take turns at ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H
#define PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H

#include "mlir/IR/Dominance.h"
#include "llvm/ADT/SetVector.h"

namespace ptxjit {

/// The first block that all ways from `block` lead to, or null.
mlir::Block *findJoin(mlir::Block *block,
                      mlir::PostDominanceInfo &postDominance);

/// Passes what `blocks` define to its users elsewhere through registers, which
/// are numbered from `registers` on. A lane may then skip the blocks in all
/// turns but its own.
void exportValues(const llvm::SetVector<mlir::Block *> &blocks,
                  unsigned &registers);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H
