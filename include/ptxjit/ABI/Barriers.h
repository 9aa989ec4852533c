//===- Barriers.h - The barriers that a block has -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_BARRIERS_H
#define PTXJIT_ABI_BARRIERS_H

#include "ptxjit/ABI/Kernel.h"

namespace ptxjit::abi {

/// A block is its own cluster, whose barrier follows those that PTX numbers.
inline constexpr unsigned kClusterBarrier = kBarrierCount;
inline constexpr unsigned kAllBarriers = kClusterBarrier + 1;

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_BARRIERS_H
