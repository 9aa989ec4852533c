//===- BFloat16.h - The upper half of a float -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_SUPPORT_BFLOAT16_H
#define PTXJIT_SUPPORT_BFLOAT16_H

#include <bit>
#include <cmath>
#include <cstdint>

namespace ptxjit {

struct BFloat16 {
  explicit BFloat16(float value) {
    auto wide = std::bit_cast<uint32_t>(value);
    bits =
        std::isnan(value) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  explicit operator float() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  uint16_t bits;
};

} // namespace ptxjit

#endif // PTXJIT_SUPPORT_BFLOAT16_H
