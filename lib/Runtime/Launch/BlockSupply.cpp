//===- BlockSupply.cpp - The blocks that have yet to start ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockSupply.h"

#include <span>

namespace ptxjit::runtime {

uint64_t BlockSupply::countLeft() const {
  return whole.end - std::min(whole.next, whole.end);
}

void BlockSupply::divide(unsigned count) {
  uint64_t left = countLeft(), start = whole.end - left;
  divided.resize(count);
  for (unsigned index = 0; index < count; ++index) {
    divided[index].next = start;
    start += (left / count) + (index < left % count);
    divided[index].end = start;
  }
}

BlockRange BlockSupply::take(unsigned &home,
                             llvm::function_ref<uint64_t(uint64_t)> getCount) {
  auto shares = divided.empty() ? std::span(&whole, 1) : std::span(divided);
  for (size_t tries = shares.size(); tries > 0; --tries, ++home) {
    Share &share = shares[home %= shares.size()];
    std::atomic_ref next(share.next);
    uint64_t first = next.load(std::memory_order_relaxed);
    if (first >= share.end)
      continue;
    uint64_t count = getCount(share.end - first);
    first = next.fetch_add(count, std::memory_order_relaxed);
    if (first < share.end)
      return {first, std::min(count, share.end - first)};
  }
  return {};
}

} // namespace ptxjit::runtime
