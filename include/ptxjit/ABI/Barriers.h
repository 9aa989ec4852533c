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
/// Then comes one for each warpgroup, which the compiler uses for `wgmma`.
inline constexpr unsigned kFirstWarpgroupBarrier = kClusterBarrier + 1;
inline constexpr unsigned kWarpgroupSize = 4 * kWarpSize;
inline constexpr unsigned kAllBarriers =
    kFirstWarpgroupBarrier + kMaxThreadsPerBlock / kWarpgroupSize;

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_BARRIERS_H
