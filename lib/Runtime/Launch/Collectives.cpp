//===- Collectives.cpp - Warp operations of resumable kernels -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"

#include "LaneSets.h"

#include <algorithm>
#include <functional>

namespace ptxjit::runtime {

template <typename T, typename Combine>
static void reduce(abi::WarpState &state, uint32_t lanes, Combine combine) {
  auto total = static_cast<T>(state.value[getFirst(lanes)]);
  forEachMember(lanes & (lanes - 1), [&](unsigned lane) {
    total = combine(total, static_cast<T>(state.value[lane]));
  });
  setLanes(state.result, lanes, total);
}

static void shuffle(abi::WarpState &state, uint32_t lanes) {
  forEachMember(lanes, [&](unsigned lane) {
    state.result[lane] = state.value[state.operand[lane] % abi::kWarpSize];
  });
}

static void match(abi::WarpState &state, uint32_t lanes) {
  forEachGroup(state.operand, lanes, [&](uint32_t, uint32_t sameOperand) {
    forEachGroup(state.value, sameOperand, [&](uint32_t, uint32_t peers) {
      setLanes(state.result, peers, peers);
    });
  });
}

void computeCollective(abi::Wait kind, abi::WarpState &state, uint32_t lanes) {
  using enum abi::Wait;
  switch (kind) {
  case Shuffle:
    return shuffle(state, lanes);
  case Vote:
    return setLanes(state.result, lanes, lanes & ~getLanesWith(state.value, 0));
  case Match:
    return match(state, lanes);
  case ReduceAdd:
    return reduce<uint32_t>(state, lanes, std::plus());
  case ReduceAnd:
    return reduce<uint32_t>(state, lanes, std::bit_and());
  case ReduceOr:
    return reduce<uint32_t>(state, lanes, std::bit_or());
  case ReduceXor:
    return reduce<uint32_t>(state, lanes, std::bit_xor());
  case ReduceMinS:
    return reduce<int32_t>(state, lanes, std::ranges::min);
  case ReduceMaxS:
    return reduce<int32_t>(state, lanes, std::ranges::max);
  case ReduceMinU:
    return reduce<uint32_t>(state, lanes, std::ranges::min);
  case ReduceMaxU:
    return reduce<uint32_t>(state, lanes, std::ranges::max);
  default:
    return;
  }
}

} // namespace ptxjit::runtime
