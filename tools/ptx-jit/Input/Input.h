//===- Input.h - The program and kernel that the user names ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_INPUT_INPUT_H
#define PTXJIT_TOOLS_PTX_JIT_INPUT_INPUT_H

#include "Support/CommandLine.h"
#include "ptxjit/Runtime/Loading/Program.h"

namespace ptxjit::cli {

inline constexpr Flag kKernelFlag = {
    "--kernel", "NAME", "the kernel, mangled or not (default: the only one)"};

/// The PTX of the command's file, which is compiled first if it is CUDA.
/// `needsLines` asks for the CUDA's line numbers even if no option does.
Result<std::unique_ptr<llvm::MemoryBuffer>> readPtx(const CommandLine &line,
                                                    bool needsLines = false);

/// Prints the warnings.
Result<runtime::Program> parsePtx(const CommandLine &line, StringRef text,
                                  runtime::Parsing parsing);

Result<runtime::Program>
readProgram(const CommandLine &line, bool needsLines = false,
            runtime::Parsing parsing = runtime::Parsing::AtOnce);

/// Gives its name in the PTX.
Result<std::string_view> selectKernel(const CommandLine &line,
                                      const runtime::Program &program);

/// Such as "saxpy(.u32 n, .u64 x)", or "f(int), in PTX (.u32 n)".
std::string getSignature(const KernelInfo &kernel);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_INPUT_INPUT_H
