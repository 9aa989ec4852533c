//===- Mbarrier.h - The bits of a barrier in memory -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_MBARRIER_H
#define PTXJIT_ABI_MBARRIER_H

#include <cstdint>

namespace ptxjit::abi {

/// Kernels change an mbarrier with code of their own, and the runtime does when
/// it completes a copy.
struct Mbarrier {
  static constexpr unsigned kCountBits = 20, kByteBits = 21;
  static constexpr unsigned kPendingShift = kCountBits,
                            kBytesShift = 2 * kCountBits, kLayoutShift = 62,
                            kPhaseShift = 63;

  void complete(uint32_t count) {
    bytes -= static_cast<int32_t>(count);
    if (pending || bytes)
      return;
    pending = expected;
    phase ^= 1;
  }

  /// The arrivals that each phase takes, and that this one still needs.
  uint64_t expected : kCountBits;
  uint64_t pending : kCountBits;
  /// Of transfers that are announced but not complete.
  int64_t bytes : kByteBits;
  uint64_t : kLayoutShift - kBytesShift - kByteBits;
  /// Which one it was made with. They behave alike, as nothing reports errors.
  uint64_t layout : 1;
  uint64_t phase : 1;
};
static_assert(sizeof(Mbarrier) == sizeof(uint64_t));

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_MBARRIER_H
