//===- SpecialRegisters.h - The table of special registers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_SPECIALREGISTERS_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_SPECIALREGISTERS_H

#include "Since.h"

#include "llvm/ADT/ArrayRef.h"

namespace mlir {
class Value;
} // namespace mlir

namespace ptxjit {

class Emitter;

struct SpecialRegister {
  llvm::StringLiteral name;
  DataType type;
  /// `component` counts `.x`, `.y` and `.z`, or is the number in the name.
  mlir::Value (*emit)(Emitter &, unsigned component);
  Since since = {};
  bool isVector = false;
  /// If not 0, there are this many, with numbers from `firstNumber` for the
  /// `#` in the name.
  unsigned count = 0;
  unsigned firstNumber = 0;
  /// Whether old PTX gave it fewer bits, which a `mov` may still ask for.
  bool wasNarrower = false;
};

llvm::ArrayRef<SpecialRegister> getSpecialRegisters();

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_SPECIALREGISTERS_H
