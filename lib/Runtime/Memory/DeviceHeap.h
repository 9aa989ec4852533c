//===- DeviceHeap.h - The heap behind a kernel's malloc -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_MEMORY_DEVICEHEAP_H
#define PTXJIT_LIB_RUNTIME_MEMORY_DEVICEHEAP_H

#include "Runtime/Support/Mapping.h"
#include "ptxjit/Runtime/Memory/Memory.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>

namespace ptxjit::runtime {

/// A best-fit allocator of fixed size. Its records lie outside the heap, where
/// a kernel cannot damage them. Thread-safe.
class DeviceHeap {
public:
  /// CUDA's default.
  static constexpr size_t kDefaultBytes = size_t{8} << 20;

  size_t getSize() const { return size; }
  /// False if it is in use with another size.
  bool resize(size_t bytes);

  /// Null if there is no room, or if `alignment` is not a power of two.
  char *allocate(size_t bytes, size_t alignment = 1);
  /// False if `address` is not allocated.
  bool free(char *address);

  /// From now on, the byte past an allocation belongs to no other.
  void keepChunksApart() { gap = 1; }
  /// What is allocated, or was and is free now, at or in front of `address`.
  /// Nothing if that is outside the heap.
  std::optional<Allocation> find(char *address);
  std::vector<Allocation> list();

private:
  struct Chunk {
    size_t bytes;
    bool used;
    size_t requested = 0;
  };

  void addFreeChunk(char *address, size_t bytes);

  std::mutex mutex;
  size_t gap = 0;
  std::atomic<size_t> size = kDefaultBytes;
  Mapping mapping;
  std::map<char *, Chunk> chunks;
  std::set<std::pair<size_t, char *>> freeBySize;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_MEMORY_DEVICEHEAP_H
