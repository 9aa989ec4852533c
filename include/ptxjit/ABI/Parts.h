//===- Parts.h - Blocks that are run in parts -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code may be compiled to run one *part* of a block in each call. Its
// `BlockContext` then describes a launch whose blocks are those parts: along
// one axis `ntid` is divided by their number and `nctaid` multiplied by it, and
// part p of block b has the index b * parts + p.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_PARTS_H
#define PTXJIT_ABI_PARTS_H

#include "ptxjit/ABI/Kernel.h"

#include <array>

namespace ptxjit::abi {

/// The axis along which a block is divided: the last that is longer than 1.
inline unsigned getDividedAxis(const std::array<uint32_t, 3> &block) {
  return block[2] > 1 ? 2 : block[1] > 1;
}

/// Whether `block` falls into that many equal parts, each of whole warps.
inline bool canDivide(const std::array<uint32_t, 3> &block, unsigned parts) {
  uint32_t threads = block[0] * block[1] * block[2];
  return threads && parts && block[getDividedAxis(block)] % parts == 0 &&
         threads / parts % kWarpSize == 0;
}

/// The most parts that `block` falls into.
inline unsigned getMostParts(const std::array<uint32_t, 3> &block) {
  for (unsigned parts = kMaxThreadsPerBlock / kWarpSize; parts > 1; --parts)
    if (canDivide(block, parts))
      return parts;
  return 1;
}

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_PARTS_H
