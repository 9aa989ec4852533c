//===- Emit.h - Kernels as text -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_EMIT_EMIT_H
#define PTXJIT_EMIT_EMIT_H

#include "ptxjit/Emit/StageText.h"
#include "ptxjit/JIT/Compiler.h"

namespace ptxjit {

/// The requested kernels of `module` as one valid module in the language of
/// `stage`. Each is compiled apart, as for a launch, and so has its own copies
/// of the functions that it calls.
llvm::Expected<StageText> emitKernels(const ParsedModule &module,
                                      llvm::ArrayRef<CompileRequest> requests,
                                      EmitStage stage,
                                      LineMarks marks = LineMarks::Shown);

/// Adds a note to the diagnostic `message`, to say which kernel it is about.
std::string blameKernel(llvm::StringRef message, const KernelInfo &kernel);

} // namespace ptxjit

#endif // PTXJIT_EMIT_EMIT_H
