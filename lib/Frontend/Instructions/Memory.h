//===- Memory.h - What all memory accesses share --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MEMORY_H
#define PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MEMORY_H

#include "Frontend/Import/Emitter.h"

namespace ptxjit {

inline constexpr llvm::StringLiteral kHintNeedsPolicy =
    "'.L2::cache_hint' and a cache policy operand go together";

/// The ordering among the instruction's modifiers, else `otherwise`.
ptx::Ordering getOrdering(Emitter &e, ptx::Ordering otherwise);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_MEMORY_H
