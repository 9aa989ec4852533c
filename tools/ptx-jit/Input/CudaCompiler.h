//===- CudaCompiler.h - From CUDA source to PTX ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_INPUT_CUDACOMPILER_H
#define PTXJIT_TOOLS_PTX_JIT_INPUT_CUDACOMPILER_H

#include "Support/Support.h"

namespace ptxjit::cli {

/// Runs nvcc, or else clang, whose messages go to standard error.
Result<std::string> compileCuda(StringRef path, bool withLines);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_INPUT_CUDACOMPILER_H
