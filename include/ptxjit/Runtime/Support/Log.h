//===- Log.h - Telling the user what happens ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_SUPPORT_LOG_H
#define PTXJIT_RUNTIME_SUPPORT_LOG_H

#include "ptxjit/Runtime/Error.h"

#include <string_view>

namespace ptxjit::runtime {

/// Writes `message` to standard error in one piece, after our name.
PTXJIT_API void log(std::string_view message);

/// The path in `directory`, without an extension, of the files that belong to
/// the module `ptx`.
std::string getDumpStem(std::string_view directory, std::string_view ptx);

/// Makes the folders too. A failure is only logged.
void writeDump(const std::string &path, std::string_view contents);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_SUPPORT_LOG_H
