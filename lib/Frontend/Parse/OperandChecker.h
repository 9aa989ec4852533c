//===- OperandChecker.h - Fits operands to a row --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_OPERANDCHECKER_H
#define PTXJIT_LIB_FRONTEND_PARSE_OPERANDCHECKER_H

#include "OpcodeMatcher.h"

namespace ptxjit {

/// Where the register with this name is declared.
using FindDeclaration =
    llvm::function_ref<llvm::StringRef(llvm::StringRef name)>;

/// Picks the first of `candidates` that takes `operands`, and gives those their
/// names and types. `text` is the opcode as written. Returns null after
/// reporting an error.
const Candidate *checkOperands(llvm::ArrayRef<Candidate> candidates,
                               llvm::MutableArrayRef<ast::Operand> operands,
                               llvm::StringRef text, ast::Module &module,
                               Diagnostics &diagnostics,
                               FindDeclaration findDeclaration);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_OPERANDCHECKER_H
