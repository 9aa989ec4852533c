//===- Outline.h - Code that many ops share -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_LANES_OUTLINE_H
#define PTXJIT_LIB_CONVERSION_LANES_OUTLINE_H

#include "GangBuilder.h"

namespace ptxjit {

/// Calls a function of the module that has no results. `name` must say all that
/// its body depends on besides the gang, since `build` runs only the first
/// time.
void callOutlined(
    GangBuilder &b, const llvm::Twine &name, mlir::ValueRange arguments,
    llvm::function_ref<void(GangBuilder &, mlir::ValueRange)> build);

} // namespace ptxjit

#endif // PTXJIT_LIB_CONVERSION_LANES_OUTLINE_H
