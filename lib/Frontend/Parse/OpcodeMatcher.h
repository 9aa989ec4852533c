//===- OpcodeMatcher.h - From a spelling to the rows that take it ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_OPCODEMATCHER_H
#define PTXJIT_LIB_FRONTEND_PARSE_OPCODEMATCHER_H

#include "Frontend/Syntax/Diagnostics.h"
#include "Frontend/Syntax/RowSyntax.h"

#include "llvm/ADT/StringMap.h"

namespace ptxjit {

/// A row that takes a spelling's modifiers.
struct Candidate {
  const ast::Opcode *opcode;
  const RowSyntax *syntax;
  Since since = {};
  /// Those that cover the modifiers.
  llvm::SmallVector<std::pair<const Rule *, const RowSyntax *>, 0> rules = {};
};

/// Takes a row apart when its mnemonic is first used, and matches each distinct
/// spelling once.
class OpcodeMatcher {
public:
  OpcodeMatcher(ast::Module &module, Diagnostics &diagnostics)
      : module(module), diagnostics(diagnostics) {}

  /// The rows for `spelling`, which is written at `text`. If there are none, an
  /// error has been reported.
  llvm::ArrayRef<Candidate> match(llvm::StringRef spelling,
                                  llvm::StringRef text);
  /// Reports what NVIDIA's tools would refuse in an instruction that fits
  /// `candidate`. Its operands are missing if the row is an open one.
  llvm::ParseResult applyRules(const Candidate &candidate,
                               const ast::Instruction &instruction,
                               llvm::StringRef text);

private:
  struct Matches {
    llvm::SmallVector<Candidate, 1> candidates;
    /// Set if the spelling is a loose one.
    std::string strictSpelling;
  };

  const RowSyntax &getSyntax(llvm::StringRef text, const Family &family);
  llvm::SmallVector<Candidate, 1> findRows(llvm::StringRef spelling,
                                           bool withRules = false);
  std::string findStrictSpelling(llvm::StringRef spelling, bool old);
  std::string explainMismatch(llvm::StringRef spelling);

  ast::Module &module;
  Diagnostics &diagnostics;
  llvm::DenseMap<std::pair<const char *, const Family *>,
                 std::unique_ptr<RowSyntax>>
      syntaxes;
  llvm::StringMap<Matches> spellings;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_OPCODEMATCHER_H
