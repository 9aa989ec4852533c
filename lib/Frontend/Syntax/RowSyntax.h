//===- RowSyntax.h - The text of a row, taken apart -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// InstructionTable.h describes the notation.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_ROWSYNTAX_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_ROWSYNTAX_H

#include "InstructionTable.h"
#include "Since.h"

namespace ptxjit {

/// A place for one modifier.
struct ModifierPattern {
  struct Choice {
    llvm::StringRef word;
    /// The outermost `$set` that it comes from, if any.
    llvm::StringRef set;
  };

  bool takes(llvm::StringRef word) const {
    return llvm::any_of(choices,
                        [&](Choice choice) { return choice.word == word; });
  }

  llvm::SmallVector<Choice, 4> choices;
  bool optional = false;
  /// In a rule, whether none of the choices may be there.
  bool negated = false;
};

struct OperandPattern {
  enum class Form : uint8_t {
    Value,
    Address,
    Tensor,
    Handle,
    Immediate,
    Label,
    Any
  };
  enum class Count : uint8_t { Scalar, Fixed, Parts, FromModifier, Any };

  bool isWritten() const { return llvm::StringRef("dpq").contains(name); }
  /// The type of the operand, or of each of its elements.
  DataType typeIn(const ast::Opcode &opcode) const;

  char name = 0;
  Form form = Form::Value;
  /// Its type if that is fixed; else see `typeIndex` and `wide`.
  DataType type;
  uint8_t typeIndex = 0;
  bool wide = false;
  /// For a `Handle`, unless any kind will do.
  std::optional<abi::TextureKind> referenceKind;
  Count count = Count::Scalar;
  /// For `Fixed` and `Parts`.
  unsigned length = 0;
  /// The prefix that it may have, or 0.
  char prefix = 0;
  bool optional = false;
  bool paired = false;
  bool takesSelector = false;
  bool takesWider = false;
  bool takesNames = false;
  bool takesSink = false;
};

struct RowSyntax {
  RowSyntax(llvm::StringRef text, const Family &family);

  /// Gives each of `words` a place. `placed` gets the choice made at each
  /// place, or null.
  bool
  match(llvm::ArrayRef<llvm::StringRef> words,
        llvm::SmallVectorImpl<const ModifierPattern::Choice *> &placed) const;

  /// For a rule, whether a spelling has the modifiers that it names.
  bool covers(llvm::StringRef mnemonic,
              llvm::ArrayRef<llvm::StringRef> words) const;

  /// Empty if a rule leaves them out.
  ModifierPattern mnemonics;
  llvm::SmallVector<ModifierPattern, 4> modifiers;
  llvm::SmallVector<OperandPattern, 4> operands;
  Since since;
  /// Whether it ends in `...`.
  bool open = false;
};

/// The mnemonics that a row's text starts with.
ModifierPattern parseMnemonics(llvm::StringRef text, const Family &family);

/// In the order in which rows are tried.
llvm::ArrayRef<const Family *> getFamilies();

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_ROWSYNTAX_H
