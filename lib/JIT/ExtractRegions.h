//===- ExtractRegions.h - Cut a large kernel into functions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_EXTRACTREGIONS_H
#define PTXJIT_LIB_JIT_EXTRACTREGIONS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
} // namespace llvm

namespace ptxjit {

/// Moves somewhat under half of `kernel` into new functions, if it is large,
/// and gives them. It must have been through `outlineVectorOps`.
llvm::SmallVector<llvm::Function *> extractRegions(llvm::Function &kernel);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_EXTRACTREGIONS_H
