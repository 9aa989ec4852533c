//===- ProfileReport.h - Showing a profile --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_REPORTS_PROFILEREPORT_H
#define PTXJIT_TOOLS_PTX_JIT_REPORTS_PROFILEREPORT_H

#include "Launch/Launch.h"
#include "ptxjit/Runtime/Inspection/Profile.h"

namespace ptxjit::cli {

inline constexpr Flag kProfileFlag = {
    "--profile", "", "count what a GPU would do, and show the worst lines"};
inline constexpr Flag kProfileHtmlFlag = {
    "--profile-html", "FILE", "write the counts of every line as a web page"};

inline bool wantsProfile(const CommandLine &line) {
  return line.has(kProfileFlag.name) || line.has(kProfileHtmlFlag.name);
}

/// Does what those flags ask.
Error reportProfile(const CommandLine &line, const Launch &launch,
                    const runtime::Program &program,
                    const runtime::Profile &profile);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_REPORTS_PROFILEREPORT_H
