//===- Allocation.h - Allocating texels in a context ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_TEXTURES_ALLOCATION_H
#define PTXJIT_RUNTIME_TEXTURES_ALLOCATION_H

#include "ptxjit/Runtime/Memory/Array.h"
#include "ptxjit/Runtime/Streams/Context.h"

namespace ptxjit::runtime {

/// Destroying the array waits for the work of `context`.
PTXJIT_API Result<std::shared_ptr<Array>>
createArray(const std::shared_ptr<Context> &context, const ArrayShape &shape);

/// Arrays of which each is half as large as the one before.
struct PTXJIT_API MipmappedArray {
  /// It has at least one level, and none after the one of a single texel.
  static Result<std::shared_ptr<MipmappedArray>>
  create(const std::shared_ptr<Context> &context, ArrayShape shape,
         unsigned levelCount);

  std::vector<std::shared_ptr<Array>> levels;
};

struct PitchedMemory {
  char *base = nullptr;
  size_t pitch = 0;
};

/// Allocates rows that each start where a texture may.
PTXJIT_API Result<PitchedMemory> allocatePitched(Context &context,
                                                 size_t rowBytes, size_t rows);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_TEXTURES_ALLOCATION_H
