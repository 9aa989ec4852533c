//===- StagesPage.h - All stages side by side -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_REPORTS_STAGESPAGE_H
#define PTXJIT_TOOLS_PTX_JIT_REPORTS_STAGESPAGE_H

#include "Support/Support.h"
#include "ptxjit/Runtime/Loading/Program.h"

namespace ptxjit::cli {

/// The page of `--emit=html`, for `kernels` of `program`.
Result<std::string> buildStagesPage(const runtime::Program &program,
                                    std::span<const KernelInfo> kernels,
                                    BlockShape block,
                                    const CompileOptions &options);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_REPORTS_STAGESPAGE_H
