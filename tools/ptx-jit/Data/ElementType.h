//===- ElementType.h - The types of arguments and their values ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_DATA_ELEMENTTYPE_H
#define PTXJIT_TOOLS_PTX_JIT_DATA_ELEMENTTYPE_H

#include "Support/Support.h"

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace ptxjit::cli {

/// Holds every value of every element type exactly.
using Number = long double;

/// Values in memory, back to back.
using Bytes = std::string;

struct ElementType {
  /// The letters that start PTX's names. `Bits` takes either sign.
  enum class Kind : char {
    Unsigned = 'u',
    Signed = 's',
    Bits = 'b',
    Float = 'f'
  };

  static Result<ElementType> parse(StringRef name);

  bool isFloat() const { return kind == Kind::Float; }

  /// These fail unless the type holds the value, though floats are rounded.
  Error append(Bytes &values, Number value) const;
  Error append(Bytes &values, StringRef text) const;
  /// Keeps the low bits of an integer that is too large.
  void appendBits(Bytes &values, uint64_t bits) const;

  Number read(const char *value) const;
  /// One value a line, each with the fewest digits that read back the same.
  void print(llvm::raw_ostream &os, StringRef values) const;

  StringRef name;
  Kind kind;
  unsigned size;
  const llvm::fltSemantics *semantics = nullptr;
};

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_DATA_ELEMENTTYPE_H
