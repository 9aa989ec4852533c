//===- Html.h - What the web pages have in common -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_REPORTS_HTML_H
#define PTXJIT_TOOLS_PTX_JIT_REPORTS_HTML_H

#include "Support/Support.h"

#include <vector>

namespace ptxjit::cli {

/// Without the line ends.
std::vector<std::string> splitLines(StringRef text);

/// The lines of a file that the PTX in `ptxPath` names with `.file`, or none if
/// it cannot be read. PTX can name any file, and a page may be passed on, so
/// only what looks like source code is read.
std::vector<std::string> readSourceLines(StringRef path, StringRef ptxPath);

std::string escapeHtml(StringRef text);

/// Writes all that comes before the page's content. `style` adds to Page.css.
void startPage(llvm::raw_ostream &os, StringRef title, StringRef style);

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_REPORTS_HTML_H
