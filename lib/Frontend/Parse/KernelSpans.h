//===- KernelSpans.h - Finding kernels without parsing them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_PARSE_KERNELSPANS_H
#define PTXJIT_LIB_FRONTEND_PARSE_KERNELSPANS_H

#include "llvm/ADT/StringRef.h"

#include <vector>

namespace ptxjit {

struct KernelSpan {
  llvm::StringRef name;
  /// From `.entry` to the closing brace.
  llvm::StringRef text;
  /// The number of that brace's line.
  uint32_t lastLine = 0;
};

/// The kernels of `source` that declare nothing for the rest of the module, in
/// order. A NUL must follow it.
std::vector<KernelSpan> findSeparableKernels(llvm::StringRef source);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_PARSE_KERNELSPANS_H
