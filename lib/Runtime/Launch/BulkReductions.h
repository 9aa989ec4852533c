//===- BulkReductions.h - Combines arrays, element by element -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_BULKREDUCTIONS_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_BULKREDUCTIONS_H

#include "ptxjit/ABI/Bulk.h"

#include <cstddef>

namespace ptxjit::runtime {

/// Combines each element of `source` into that of `target`, atomically.
using BulkReduction = void (*)(char *target, const char *source, size_t bytes);

/// Null if `op` does not take `type`.
BulkReduction findBulkReduction(abi::BulkOp op, abi::ElementType type);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_BULKREDUCTIONS_H
