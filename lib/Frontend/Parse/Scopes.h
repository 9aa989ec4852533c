//===- Scopes.h - What names mean inside a function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_SCOPES_H
#define PTXJIT_LIB_FRONTEND_PARSE_SCOPES_H

#include "Frontend/Syntax/AST.h"

namespace ptxjit {

/// The nested scopes of one function. Variables are declared before they are
/// used, but a label may come later, in the same scope or in one around it.
class Scopes {
public:
  struct Binding {
    ast::Variable *variable = nullptr;
    /// For a register, its number, or that of its first element.
    uint32_t index = 0;
  };

  explicit Scopes(ast::Function &function) : function(function) { open(); }

  void open() { stack.emplace_back(); }
  void close();
  size_t depth() const { return stack.size(); }

  /// Declares `variable`, or with a `count` the registers `name<count>`.
  /// Returns an earlier declaration in this scope that clashes with it.
  const ast::Variable *declare(ast::Variable &variable,
                               std::optional<uint32_t> count);
  /// Makes a register of module scope visible in the whole function.
  Binding import(ast::Variable &variable);
  /// Its `variable` is null if there is none.
  Binding lookUp(llvm::StringRef name);
  /// The declaration and the count of a range that `name` lies just outside.
  std::pair<const ast::Variable *, uint32_t>
  findRangeFor(llvm::StringRef name) const;

  /// Defines a label as what `kind` says. Returns its number, or nothing if
  /// this scope has it already.
  std::optional<uint32_t> defineLabel(llvm::StringRef name,
                                      ast::Operand::Kind kind);
  /// The kind and number of label `name`, which may be yet to come. `text` is
  /// where it is named.
  std::pair<ast::Operand::Kind, uint32_t> useLabel(llvm::StringRef name,
                                                   llvm::StringRef text);
  /// Ends the function. Returns the first use of a label that never came.
  std::optional<llvm::StringRef> resolveLabels();

private:
  struct Range {
    ast::Variable *variable = nullptr;
    uint32_t count = 0;
  };
  struct Scope {
    llvm::DenseMap<llvm::StringRef, Binding> names;
    /// A register of a range joins `names` when it is first used.
    llvm::DenseMap<llvm::StringRef, Range> ranges;
    llvm::DenseMap<llvm::StringRef, uint32_t> labels;
  };
  struct LabelState {
    /// Where it was first named.
    llvm::StringRef text;
    std::optional<ast::Operand::Kind> kind;
    /// The label of an outer scope that it turned out to mean.
    std::optional<uint32_t> outer;
  };

  static Range findRange(const Scope &scope, llvm::StringRef name,
                         bool anyNumber);
  Binding bind(ast::Variable &variable);
  /// The label of the innermost scope, which is added if it is new.
  uint32_t labelIn(llvm::StringRef name, llvm::StringRef text);

  ast::Function &function;
  std::vector<Scope> stack;
  std::vector<LabelState> labels;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_SCOPES_H
