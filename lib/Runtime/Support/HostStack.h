//===- HostStack.h - Working from a thread with a small stack -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_HOSTSTACK_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_HOSTSTACK_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace ptxjit::runtime {

/// Runs `body` on this thread with at least `bytes` of stack: on the present
/// stack if that has the room, and otherwise on one of ours.
void runWithStack(size_t bytes, llvm::function_ref<void()> body);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_HOSTSTACK_H
