//===- MakeError.h - Errors with formatted messages -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_MAKEERROR_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_MAKEERROR_H

#include "ptxjit/Runtime/Error.h"
#include "ptxjit/Runtime/Support/Dim3.h"

#include "llvm/Support/FormatVariadic.h"

namespace ptxjit::runtime {

template <typename... Args>
Error makeError(ErrorCode code, const char *format, Args &&...args) {
  return {code, llvm::formatv(format, std::forward<Args>(args)...).str()};
}

inline std::string toString(const Dim3 &value) {
  return llvm::formatv("({0},{1},{2})", value[0], value[1], value[2]);
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_MAKEERROR_H
