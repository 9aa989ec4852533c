//===- Philox.h - The function behind CUDA's random numbers -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_PHILOX_H
#define PTXJIT_SUPPORT_PHILOX_H

#include <array>
#include <cstdint>

namespace ptxjit {

/// Philox4x32-10, from Salmon and others, "Parallel Random Numbers: As Easy as
/// 1, 2, 3" (2011): the block of four words at `counter` in a lane's sequence.
[[gnu::always_inline]] inline std::array<uint32_t, 4>
computePhilox(uint64_t seed, uint32_t lane, uint64_t counter) {
  uint32_t x = counter, y = counter >> 32, z = lane, w = 0;
  uint32_t lowKey = seed, highKey = seed >> 32;
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    uint64_t left = uint64_t{0xd2511f53} * x, right = uint64_t{0xcd9e8d57} * z;
    x = right >> 32 ^ y ^ lowKey;
    y = right;
    z = left >> 32 ^ w ^ highKey;
    w = left;
    lowKey += 0x9e3779b9;
    highKey += 0xbb67ae85;
  }
  return {x, y, z, w};
}

} // namespace ptxjit

#endif // PTXJIT_SUPPORT_PHILOX_H
