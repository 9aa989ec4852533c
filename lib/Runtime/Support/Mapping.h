//===- Mapping.h - Pages between guards -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_MAPPING_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_MAPPING_H

#include "ptxjit/Runtime/Support/SharedFile.h"

#include <memory>

namespace ptxjit::runtime {

/// Zeroed memory straight from the system, with inaccessible pages around it.
class Mapping {
public:
  Mapping() = default;

  /// `alignment` is a power of two. Large mappings get huge pages.
  static Result<Mapping> create(size_t bytes, size_t alignment = 1);
  /// For memory of which only a few pages will be used.
  static Result<Mapping> createSparse(size_t bytes, size_t alignment);

  char *data() const { return start; }
  size_t size() const { return bytes; }
  /// Gives the memory back, but keeps its addresses from being reused.
  void revoke();

  /// Moves its contents into a file, which then backs it. Nothing may write to
  /// it meanwhile.
  Error share();
  /// Null until it is shared.
  const SharedFile *getFile() const { return file.get(); }

private:
  struct Unmap {
    size_t bytes;
    void operator()(void *address) const;
  };

  std::unique_ptr<void, Unmap> reservation;
  std::unique_ptr<SharedFile> file;
  char *start = nullptr;
  size_t bytes = 0;
};

/// Gives whole pages of a mapping back to the system. They then read as zeros.
void zeroPages(char *start, size_t bytes);
/// Replaces pages by ones that are inaccessible and cost nothing.
void revokePages(char *start, size_t bytes);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_MAPPING_H
