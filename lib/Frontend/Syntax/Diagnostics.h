//===- Diagnostics.h - Messages that point into the source ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_DIAGNOSTICS_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_DIAGNOSTICS_H

#include "ptxjit/Frontend/Parse.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/SourceMgr.h"

namespace ptxjit {

/// Keeps the warnings and the first error. Each `text` is the part of the
/// source that the message is about.
class Diagnostics {
public:
  Diagnostics(llvm::StringRef source, llvm::StringRef name, bool strict);

  /// Always fails.
  llvm::ParseResult error(llvm::StringRef text, const llvm::Twine &message,
                          ParseError::Kind kind = ParseError::Kind::Invalid);
  /// Adds to the error, and fails too.
  llvm::ParseResult note(llvm::StringRef text, const llvm::Twine &message);
  /// Reports a loose spelling, which fails only in strict mode.
  llvm::ParseResult loose(llvm::StringRef text, const llvm::Twine &message,
                          ParseError::Kind kind = ParseError::Kind::Invalid);
  void warn(llvm::StringRef text, const llvm::Twine &message);
  /// The message for valid PTX that is not implemented.
  std::string describeUnsupported(llvm::StringRef text,
                                  const llvm::Twine &what) const;

  bool isErrorLoose() const { return errorIsLoose; }
  /// Forgets the error and returns it.
  std::string withdrawError();
  /// Makes what was withdrawn the error again, and fails.
  llvm::ParseResult restoreError(std::string withdrawn);

  llvm::Error takeError();
  std::vector<std::string> takeWarnings() { return std::move(warnings); }

private:
  std::string format(llvm::StringRef text, llvm::SourceMgr::DiagKind kind,
                     const llvm::Twine &message) const;

  llvm::SourceMgr sources;
  llvm::StringRef source;
  /// Filled in for the first message.
  mutable std::vector<uint32_t> lineStarts;
  llvm::StringRef name;
  bool strict;
  std::string errorText;
  bool errorIsLoose = false;
  ParseError::Kind errorKind = ParseError::Kind::Invalid;
  std::vector<std::string> warnings;
};

/// `text` in quotes, cut short if it is long.
std::string quote(llvm::StringRef text);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_DIAGNOSTICS_H
