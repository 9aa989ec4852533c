//===- Inputs.h - The memory that a kernel's code may be fitted to --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_FACTS_INPUTS_H
#define PTXJIT_LIB_FRONTEND_FACTS_INPUTS_H

#include "Frontend/Syntax/AST.h"
#include "ptxjit/Frontend/ModuleInfo.h"

namespace ptxjit {

/// Fills in what `info` says of constants and textures, from all that the
/// kernel has `reached`. The variables must have their offsets.
void findInputs(llvm::ArrayRef<const ast::Symbol *> reached, KernelInfo &info);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_FACTS_INPUTS_H
