//===- Text.h - From a file's bytes to text -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_TEXT_H
#define PTXJIT_SUPPORT_TEXT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ptxjit {

/// Reads `bytes` as UTF-16 if they start with its byte-order mark, and as UTF-8
/// otherwise. The result is UTF-8 with a line feed for each line's end, and
/// with neither that mark nor NULs at the end. Bytes that are not UTF-8 are
/// passed on, since a comment or a title may hold any.
llvm::Expected<std::string> decodeText(llvm::StringRef bytes);

} // namespace ptxjit

#endif // PTXJIT_SUPPORT_TEXT_H
