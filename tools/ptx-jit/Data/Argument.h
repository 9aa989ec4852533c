//===- Argument.h - Kernel arguments, as the user writes them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_DATA_ARGUMENT_H
#define PTXJIT_TOOLS_PTX_JIT_DATA_ARGUMENT_H

#include "ElementType.h"

namespace ptxjit::cli {

/// `TYPE:VALUE[,VALUE...]`, passed by value, or `TYPE[COUNT]=CONTENTS`, passed
/// by address.
struct Argument {
  /// `seed` picks the random values, and a buffer may have `maxBytes`.
  static Result<Argument> parse(StringRef text, unsigned seed, size_t maxBytes);

  size_t getParamBytes() const {
    return isBuffer ? sizeof(void *) : values.size();
  }

  ElementType type;
  bool isBuffer = false;
  Bytes values;
  /// Whether the init check takes the values as never written.
  bool isUnset = false;
};

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_DATA_ARGUMENT_H
