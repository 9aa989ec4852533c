//===- HostArrays.h - The caller's own memory, for one launch -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel that is launched without CUDA may use any of its caller's memory,
// but the checks know only the arrays that it was passed. To reach other
// memory, it needs a pointer from those arrays, from its parameters or from its
// module's variables. So the memory check looks for one there, as a
// conservative garbage collector would, before it calls an access wrong.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_HOSTARRAYS_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_HOSTARRAYS_H

#include "ptxjit/Runtime/Memory/Memory.h"

#include "llvm/ADT/ArrayRef.h"

#include <span>

namespace ptxjit::runtime {

/// Thread-safe.
class HostArrays {
public:
  using Bytes = std::span<const std::byte>;

  /// Those that overlap become one.
  explicit HostArrays(std::span<const Bytes> given);

  /// Null if there is none.
  const Allocation *findNearest(const void *address) const;

  /// Whether the kernel may have been meant to use `address`, which is in no
  /// array or allocation. `roots` may hold pointers, as the arrays may.
  bool mayReach(const char *address, const Memory &memory,
                llvm::ArrayRef<Bytes> roots) const;

private:
  /// The first that starts after `address`.
  std::vector<Allocation>::const_iterator findNext(const void *address) const;

  /// In rising order.
  std::vector<Allocation> arrays;
  /// Once it has, the kernel can find pointers that we cannot.
  mutable std::atomic<bool> hasFollowedPointer = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_HOSTARRAYS_H
