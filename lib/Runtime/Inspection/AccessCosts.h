//===- AccessCosts.h - What a warp's access costs on a GPU ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each of `lanes` accesses `size` bytes at its entry of `addresses`.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSCOSTS_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSCOSTS_H

#include "ptxjit/Runtime/Settings/DeviceLimits.h"

namespace ptxjit::runtime {

unsigned countTransactions(Coalescing rule, const uint64_t *addresses,
                           uint32_t lanes, unsigned size);

/// How many more passes shared memory needs than it would without conflicts.
unsigned countBankConflicts(unsigned banks, const uint64_t *addresses,
                            uint32_t lanes, unsigned size);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_ACCESSCOSTS_H
