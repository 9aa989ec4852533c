//===- DeviceHeap.cpp - The heap behind a kernel's malloc -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceHeap.h"

#include "llvm/Support/Alignment.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ptxjit::runtime {

static constexpr size_t kAlignment = 16;

void DeviceHeap::addFreeChunk(char *address, size_t bytes) {
  chunks[address] = {bytes, false};
  freeBySize.emplace(bytes, address);
}

bool DeviceHeap::resize(size_t bytes) {
  std::scoped_lock lock(mutex);
  if (!mapping.data())
    size = bytes;
  return size == bytes;
}

char *DeviceHeap::allocate(size_t requested, size_t alignment) {
  if (requested > size || !llvm::isPowerOf2_64(alignment))
    return nullptr;
  size_t bytes =
      llvm::alignTo(std::max<size_t>(requested + gap, 1), kAlignment);

  std::scoped_lock lock(mutex);
  if (!mapping.data()) {
    Result<Mapping> created = Mapping::create(size);
    if (!created)
      return nullptr;
    mapping = std::move(*created);
    addFreeChunk(mapping.data(), size);
  }
  auto getPadding = [&](char *start) {
    return llvm::offsetToAlignedAddr(start, llvm::Align(alignment));
  };
  // A chunk with room for any padding is found without a search.
  size_t ample = bytes + std::max(alignment, kAlignment) - kAlignment;
  auto fit = freeBySize.lower_bound({ample, mapping.data()});
  if (fit == freeBySize.end())
    fit = std::find_if(freeBySize.lower_bound({bytes, mapping.data()}), fit,
                       [&](const std::pair<size_t, char *> &chunk) {
                         return getPadding(chunk.second) <= chunk.first - bytes;
                       });
  if (fit == freeBySize.end())
    return nullptr;
  auto [available, address] = *fit;
  freeBySize.erase(fit);
  if (size_t padding = getPadding(address)) {
    addFreeChunk(address, padding);
    address += padding;
    available -= padding;
  }
  chunks[address] = {bytes, true, requested};
  if (available > bytes)
    addFreeChunk(address + bytes, available - bytes);
  return address;
}

bool DeviceHeap::free(char *address) {
  std::scoped_lock lock(mutex);
  auto first = chunks.find(address);
  if (first == chunks.end() || !first->second.used)
    return false;

  auto end = std::next(first);
  if (end != chunks.end() && !end->second.used)
    ++end;
  if (first != chunks.begin() && !std::prev(first)->second.used)
    --first;
  char *start = first->first;
  size_t bytes = 0;
  for (; first != end; first = chunks.erase(first)) {
    bytes += first->second.bytes;
    freeBySize.erase({first->second.bytes, first->first});
  }
  addFreeChunk(start, bytes);
  return true;
}

std::optional<Allocation> DeviceHeap::find(char *address) {
  std::scoped_lock lock(mutex);
  auto next = chunks.upper_bound(address);
  if (next == chunks.begin() || address >= mapping.data() + size)
    return std::nullopt;
  auto [base, chunk] = *std::prev(next);
  return Allocation{
      .base = base, .bytes = chunk.requested, .freed = !chunk.used};
}

std::vector<Allocation> DeviceHeap::list() {
  std::scoped_lock lock(mutex);
  std::vector<Allocation> allocations;
  for (auto [base, chunk] : chunks)
    if (chunk.used)
      allocations.push_back({base, chunk.requested});
  return allocations;
}

} // namespace ptxjit::runtime
