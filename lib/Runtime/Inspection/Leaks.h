//===- Leaks.h - Allocations that are never freed -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_LEAKS_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_LEAKS_H

#include "ptxjit/Runtime/Memory/Memory.h"

namespace ptxjit::runtime {

/// Notes whether the callers that have allocated `base` keep a cache; see
/// `ignoreLeaksOf`.
void noteCallers(const void *base);

/// Reports what `owner`, or any context if that is null, has not freed.
/// `inHeap` is what its kernels have not.
void reportLeaks(const Memory &memory, const Context *owner,
                 const std::vector<Allocation> &inHeap);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_LEAKS_H
