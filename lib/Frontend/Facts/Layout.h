//===- Layout.h - Where variables and functions are -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Parsing leaves every address symbolic. This step resolves them, and is the
// only one that needs all definitions to be present.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_FACTS_LAYOUT_H
#define PTXJIT_LIB_FRONTEND_FACTS_LAYOUT_H

#include "Frontend/Syntax/AST.h"
#include "Frontend/Syntax/Diagnostics.h"

namespace ptxjit {

/// What one kernel can reach, and where its shared variables are.
struct KernelScope {
  KernelScope(const ast::Module &module, const ast::Function &kernel);

  /// The kernel comes first.
  llvm::SetVector<const ast::Symbol *> reached;
  llvm::DenseMap<const ast::Variable *, uint64_t> sharedOffsets;
  /// The `.reg` and `.local` variables of module scope, which old PTX allows.
  llvm::SmallVector<const ast::Variable *, 0> threadVariables;
  uint64_t staticSharedBytes = 0;
  /// The memory that NVIDIA's headers take for themselves, if the kernel asks
  /// where it is. It comes before dynamic shared memory, and counts as neither.
  uint64_t reservedSharedBytes = 0;
  uint64_t dynamicSharedOffset = 0;
  /// As in `KernelInfo`.
  bool usesCluster = false;
};

/// Places the module's variables, parameters and functions, and describes the
/// result in `info`.
llvm::ParseResult layOutModule(ast::Module &module, Diagnostics &diagnostics,
                               ModuleInfo &info);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_FACTS_LAYOUT_H
