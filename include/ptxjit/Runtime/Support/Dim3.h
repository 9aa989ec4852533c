//===- Dim3.h - Extents and positions of grids and blocks -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_SUPPORT_DIM3_H
#define PTXJIT_RUNTIME_SUPPORT_DIM3_H

#include <array>
#include <cstdint>

namespace ptxjit::runtime {

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t getVolume(const Dim3 &extents) {
  return uint64_t{extents[0]} * extents[1] * extents[2];
}

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_SUPPORT_DIM3_H
