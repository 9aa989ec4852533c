//===- DisplayName.h - What messages call a kernel ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_DISPLAYNAME_H
#define PTXJIT_FRONTEND_DISPLAYNAME_H

#include "llvm/Demangle/Demangle.h"

namespace ptxjit {

/// Gives "scale(float*, int)" for `_Z5scalePfi`, and a name that is not mangled
/// as it is.
inline std::string getDisplayName(std::string_view symbol) {
  return llvm::demangle(symbol);
}

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_DISPLAYNAME_H
