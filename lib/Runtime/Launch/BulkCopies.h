//===- BulkCopies.h - Bulk and tensor copies ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_BULKCOPIES_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_BULKCOPIES_H

#include "ptxjit/ABI/Bulk.h"
#include "ptxjit/ABI/Kernel.h"

namespace ptxjit::runtime {

// The host functions of ABI/Bulk.h.
uint64_t copyBytes(abi::BlockContext *block, uint32_t thread,
                   const uint64_t *inputs);
uint64_t copyTensor(abi::BlockContext *block, uint32_t thread,
                    const uint64_t *inputs);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_BULKCOPIES_H
