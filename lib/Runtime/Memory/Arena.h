//===- Arena.h - Where allocations lie ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A mapping of its own stops a kernel that runs off an allocation soonest, but
// costs half a megabyte of addresses and two of the areas that Linux allows a
// process. So only large blocks and the first few others get one. The rest
// share *chunks*, which have guards only at their ends.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_MEMORY_ARENA_H
#define PTXJIT_LIB_RUNTIME_MEMORY_ARENA_H

#include "Runtime/Support/Mapping.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>

namespace ptxjit::runtime {

class Arena;

/// The addresses of one allocation at a time. They go back to their arena with
/// the block.
class Block {
public:
  Block(Arena &arena, char *base, size_t bytes,
        std::unique_ptr<Mapping> mapping = nullptr)
      : base(base), bytes(bytes), arena(arena), mapping(std::move(mapping)) {}
  Block(const Block &) = delete;
  ~Block();

  /// Gives the memory back to the system, and keeps the addresses.
  void discard();
  /// For a block that will be used again. An arena keeps the memory of only so
  /// many, and discards that of the rest.
  void setAside();
  /// Makes accesses fault, if the block has pages of its own.
  void revoke();

  char *const base;
  const size_t bytes;

private:
  Arena &arena;
  std::unique_ptr<Mapping> mapping;
  std::atomic<bool> kept = false;
};

/// Thread-safe. It must outlive its blocks.
class Arena {
public:
  /// A GPU forgives an access just outside an allocation, and programs rely on
  /// it. So this much on each side of a block is mapped, and in no other.
  static constexpr size_t kSlackBytes = 256;

  /// While fewer than `maxGuarded` blocks have a mapping of their own, the next
  /// gets one. Blocks that are set aside keep up to `maxKeptBytes`.
  Arena(size_t maxGuarded, size_t maxKeptBytes)
      : maxGuarded(maxGuarded), maxKeptBytes(maxKeptBytes) {}

  /// What a block takes up.
  static size_t getFootprint(size_t bytes);

  /// It starts as zeros. `alignment` is a power of two, and at least the slack.
  Result<std::shared_ptr<Block>> allocate(size_t bytes, size_t alignment);

private:
  friend class Block;

  /// Unused addresses, which hold zeros, by their start.
  using Gaps = std::map<char *, size_t>;

  Result<std::shared_ptr<Block>> allocateAlone(size_t bytes, size_t alignment);
  Result<std::shared_ptr<Block>> allocateShared(size_t bytes, size_t alignment);
  void release(char *start, size_t bytes);
  void addGap(char *start, size_t bytes);
  void removeGap(Gaps::iterator gap);

  const size_t maxGuarded;
  const size_t maxKeptBytes;
  std::atomic<size_t> guarded = 0;
  std::atomic<size_t> staggered = 0;
  std::atomic<size_t> keptBytes = 0;

  std::mutex mutex;
  size_t stagger = 0;
  /// The shared mappings, by their first usable address.
  std::map<char *, Mapping> chunks;
  Gaps gaps;
  std::set<std::pair<size_t, char *>> gapsBySize;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_MEMORY_ARENA_H
