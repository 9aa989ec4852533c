//===- HostArrays.cpp - The caller's own memory, for one launch -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostArrays.h"

#include "llvm/Support/Alignment.h"

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace ptxjit::runtime {

/// `malloc` keeps at least this much between two blocks.
static constexpr size_t kGapBytes = sizeof(size_t);

HostArrays::HostArrays(std::span<const Bytes> given) {
  std::vector<Bytes> sorted(given.begin(), given.end());
  std::ranges::sort(sorted, {}, &Bytes::data);
  for (Bytes bytes : sorted) {
    auto *base =
        reinterpret_cast<char *>(const_cast<std::byte *>(bytes.data()));
    Allocation *last = arrays.empty() ? nullptr : &arrays.back();
    if (last && (base == last->base || last->contains(base, 1)))
      last->bytes = std::max(last->bytes, base - last->base + bytes.size());
    else
      arrays.push_back({base, bytes.size(), MemoryKind::Registered});
  }
}

std::vector<Allocation>::const_iterator
HostArrays::findNext(const void *address) const {
  return std::ranges::upper_bound(arrays, address, std::less<const void *>(),
                                  &Allocation::base);
}

const Allocation *HostArrays::findNearest(const void *address) const {
  auto next = findNext(address);
  if (next == arrays.begin())
    return arrays.empty() ? nullptr : &*next;
  bool isNextCloser = next != arrays.end() && next->getDistance(address) <
                                                  next[-1].getDistance(address);
  return isNextCloser ? &*next : &next[-1];
}

/// The greatest aligned word of `bytes` that is at most `limit`, or 0.
static uintptr_t findPointer(const void *start, size_t bytes, uintptr_t limit) {
  uintptr_t best = 0, word = 0;
  for (size_t at = llvm::offsetToAlignedAddr(start, llvm::Align(sizeof(word)));
       at + sizeof(word) <= bytes; at += sizeof(word)) {
    std::memcpy(&word, static_cast<const char *>(start) + at, sizeof(word));
    if (word <= limit)
      best = std::max(best, word);
  }
  return best;
}

static bool isMapped(uintptr_t first, uintptr_t last) {
  first -= first % getpagesize();
  return msync(reinterpret_cast<void *>(first), last - first + 1, MS_ASYNC) ==
         0;
}

bool HostArrays::mayReach(const char *address, const Memory &memory,
                          llvm::ArrayRef<Bytes> roots) const {
  auto next = findNext(address);
  const Allocation *before = next == arrays.begin() ? nullptr : &next[-1];
  if (hasFollowedPointer &&
      (!before || before->getDistance(address) >= kGapBytes))
    return true;

  auto limit = reinterpret_cast<uintptr_t>(address);
  uintptr_t found = 0;
  for (Bytes root : roots)
    found = std::max(found, findPointer(root.data(), root.size(), limit));
  for (const Allocation &array : arrays)
    found = std::max(found, findPointer(array.base, array.bytes, limit));
  // From a pointer to or before something that we know, this is an overrun.
  const auto *pointer = reinterpret_cast<const char *>(found);
  if (before && pointer < before->base + std::max<size_t>(before->bytes, 1))
    return false;
  if (memory.find(pointer) || !isMapped(found, limit))
    return false;
  hasFollowedPointer = true;
  return true;
}

} // namespace ptxjit::runtime
