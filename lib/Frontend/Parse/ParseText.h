//===- ParseText.h - The two steps of parsing a module --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_PARSETEXT_H
#define PTXJIT_LIB_FRONTEND_PARSE_PARSETEXT_H

#include "KernelSpans.h"
#include "ptxjit/Frontend/Parse.h"

#include "llvm/ADT/ArrayRef.h"

namespace ptxjit {

using SourceText = std::shared_ptr<const std::string>;

/// Both fail with a `ParseError`.
llvm::Expected<SourceText> decodeModule(llvm::StringRef text,
                                        llvm::StringRef name);
/// With `skipped`, even if that is empty, functions get the same addresses in
/// every parse of `source`.
llvm::Expected<ParsedModule>
parseText(SourceText source, llvm::StringRef name, const ParseOptions &options,
          std::optional<llvm::ArrayRef<KernelSpan>> skipped = std::nullopt);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_PARSETEXT_H
