//===- PinMaskedLoads.h - Keep masked loads apart from their users --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TARGET_X86_PINMASKEDLOADS_H
#define PTXJIT_LIB_TARGET_X86_PINMASKEDLOADS_H

#include "llvm/Pass.h"

namespace ptxjit {

/// A machine pass that keeps masked loads from becoming memory operands, which
/// can lose their masks; see llvm-patches/x86-masked-load-folding.ll.
llvm::Pass *createPinMaskedLoadsPass();

} // namespace ptxjit

#endif // PTXJIT_LIB_TARGET_X86_PINMASKEDLOADS_H
