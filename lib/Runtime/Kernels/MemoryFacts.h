//===- MemoryFacts.h - The constants and textures of a launch -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_MEMORYFACTS_H
#define PTXJIT_LIB_RUNTIME_KERNELS_MEMORYFACTS_H

#include "ptxjit/JIT/Compiler.h"

#include <span>

namespace ptxjit::runtime {

class Module;

/// Each list is in order.
struct MemoryFacts {
  bool empty() const { return constants.empty() && textures.empty(); }
  bool includes(const MemoryFacts &other) const;

  std::vector<KnownConstant> constants;
  std::vector<KnownTexture> textures;
};

/// What a launch of `kernel` with `params` would find, as far as that is worth
/// compiling for. Work that is queued before the launch may still change it.
MemoryFacts readMemoryFacts(const Module &module, const KernelInfo &kernel,
                            std::span<const char> params);

/// A copy of `descriptor` whose address `readMemoryFacts` knows for a handle.
std::shared_ptr<const abi::TextureDescriptor>
publishDescriptor(const abi::TextureDescriptor &descriptor);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_MEMORYFACTS_H
