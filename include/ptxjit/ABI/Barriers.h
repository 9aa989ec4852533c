//===- Barriers.h - The barriers that a block has -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_BARRIERS_H
#define PTXJIT_ABI_BARRIERS_H

#include "ptxjit/ABI/Kernel.h"

namespace ptxjit::abi {

/// After the barriers that PTX numbers comes one for each warpgroup, which the
/// compiler uses for `wgmma`.
inline constexpr unsigned kFirstWarpgroupBarrier = kBarrierCount;
inline constexpr unsigned kWarpgroupSize = 4 * kWarpSize;
/// Each thread arrives at the cluster's barrier by itself, with no count.
inline constexpr unsigned kClusterBarrier =
    kFirstWarpgroupBarrier + kMaxThreadsPerBlock / kWarpgroupSize;
/// Stands for a wait there, after an earlier arrival.
inline constexpr unsigned kClusterWait = kClusterBarrier + 1;
inline constexpr unsigned kAllBarriers = kClusterWait + 1;

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_BARRIERS_H
