//===- LaneSets.h - Sets of a warp's lanes, as bit masks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_LANESETS_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_LANESETS_H

#include "ptxjit/ABI/Kernel.h"

#include <array>
#include <bit>

namespace ptxjit::runtime {

using LaneValues = uint32_t[abi::kWarpSize];

/// A table, because loops that shift by the lane do not vectorise on SSE2.
inline constexpr auto kLaneBits = [] {
  std::array<uint32_t, abi::kWarpSize> bits{};
  for (unsigned lane = 0; lane < abi::kWarpSize; ++lane)
    bits[lane] = 1U << lane;
  return bits;
}();

/// The set of the first `count` members, which may be all 32.
inline uint32_t getFirstN(unsigned count) {
  return static_cast<uint32_t>((uint64_t{1} << count) - 1);
}

inline unsigned getFirst(uint32_t set) { return std::countr_zero(set); }

template <typename Visit>
void forEachMember(uint32_t set, Visit visit) {
  for (; set; set &= set - 1)
    visit(getFirst(set));
}

inline uint32_t getLanesWith(const LaneValues &values, uint32_t value) {
  // The CPU predicts the usual answer, and need not wait for it.
  uint32_t differences = 0;
#pragma clang loop unroll(disable) vectorize(enable) interleave_count(8)
  for (uint32_t other : values)
    differences |= other ^ value;
  if (!differences)
    return ~0U;
  uint32_t lanes = 0;
#pragma clang loop unroll(disable) vectorize(enable) interleave_count(4)
  for (unsigned lane = 0; lane < abi::kWarpSize; ++lane)
    lanes |= kLaneBits[lane] & -static_cast<uint32_t>(values[lane] == value);
  return lanes;
}

/// Calls `visit(value, group)` for each group of `lanes` with the same value.
template <typename Visit>
void forEachGroup(const LaneValues &values, uint32_t lanes, Visit visit) {
  while (lanes) {
    uint32_t value = values[getFirst(lanes)];
    uint32_t group = lanes & getLanesWith(values, value);
    lanes &= ~group;
    visit(value, group);
  }
}

inline void setLanes(LaneValues &values, uint32_t lanes, uint32_t value) {
  if (lanes == ~0U)
    std::fill_n(values, abi::kWarpSize, value);
  else
    forEachMember(lanes, [&](unsigned lane) { values[lane] = value; });
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_LANESETS_H
