//===- CombineInstructions.h - LLVM's InstCombine, made safe --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_COMBINEINSTRUCTIONS_H
#define PTXJIT_LIB_JIT_COMBINEINSTRUCTIONS_H

#include "llvm/IR/PassManager.h"

namespace ptxjit {

/// Runs InstCombine, and keeps it from moving a masked load past a store; see
/// llvm-patches/masked-load-passes-a-store.ll.
struct CombineInstructionsPass : llvm::PassInfoMixin<CombineInstructionsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_COMBINEINSTRUCTIONS_H
