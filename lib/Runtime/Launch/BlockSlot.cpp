//===- BlockSlot.cpp - Room for one resident block ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockSlot.h"

#include "Runtime/Support/Fork.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ptxjit::runtime {

/// Vector code may read, and write back, this far outside a window, for lanes
/// that are off.
static constexpr size_t kSlackBytes = 4096;
/// What a store keeps mapped.
static constexpr size_t kMaxKeptBytes = size_t{64} << 20;

/// The bytes of addresses that a cluster of up to `capacity` blocks takes.
static size_t getSpan(unsigned capacity) {
  return size_t{capacity} << abi::kRankShift;
}

/// The windows start one span in, which leaves slack in front of them. They are
/// aligned to it, since programs flip bits of a pointer to reach another block.
Error BlockSlot::mapClusterWindows(unsigned count) {
  if (count <= clusterCapacity)
    return Error::success();
  unsigned capacity = std::bit_ceil(count);
  Result<Mapping> larger =
      Mapping::createSparse(2 * getSpan(capacity), getSpan(capacity));
  if (!larger)
    return larger.takeError();
  clusterWindows = std::move(*larger);
  clusterCapacity = capacity;
  return Error::success();
}

Error BlockSlot::prepare(const abi::BlockContext &launch,
                         const abi::KernelLayout &layout,
                         std::span<const char> params, unsigned count) {
  size_t end = kSlackBytes;
  auto place = [&](size_t bytes) {
    size_t start = end;
    end = llvm::alignTo(start + bytes, abi::kWindowAlignment) + kSlackBytes;
    return start;
  };
  auto getStride = [](size_t bytes) {
    return llvm::alignTo(bytes, abi::kWindowAlignment);
  };
  size_t paramsOffset = place(params.size());
  size_t frameOffset = place(count * getStride(layout.frameBytes));
  size_t localOffset = place(count * getStride(layout.localBytes));
  // Last, so that an index that is far too large meets the guard.
  size_t sharedOffset = place(abi::kSharedWindowBytes);

  if (end > mapping.size()) {
    Result<Mapping> larger = Mapping::create(end);
    if (!larger)
      return larger.takeError();
    mapping = std::move(*larger);
  }
  char *start = mapping.data(), *shared = start + sharedOffset;
  if (count > 1) {
    if (Error error = mapClusterWindows(count))
      return error;
    shared = clusterWindows.data() + getSpan(clusterCapacity);
  }
  std::ranges::copy(params, start + paramsOffset);

  cluster.resize(count);
  for (auto [rank, block] : llvm::enumerate(cluster.getBlocks())) {
    ObservedBlock &context = block.context;
    static_cast<abi::BlockContext &>(context) = launch;
    context.clusterRank = rank;
    context.params = start + paramsOffset;
    context.frame = start + frameOffset + rank * getStride(layout.frameBytes);
    context.local = start + localOffset + rank * getStride(layout.localBytes);
    context.shared = shared + (rank << abi::kRankShift);
    context.ownBytes = sharedOffset - paramsOffset;
    context.blocksTogether = count;
    context.copyLine = 0;
    context.failure = Error::success();
  }
  return Error::success();
}

size_t BlockSlot::countBytes() const {
  return mapping.size() + (size_t{clusterCapacity} * abi::kSharedWindowBytes);
}

std::unique_ptr<BlockSlot> SlotStore::pop() {
  if (kept.empty())
    return nullptr;
  keptBytes -= kept.back()->countBytes();
  return kept.pop_back_val();
}

void SlotStore::push(std::unique_ptr<BlockSlot> &slot) {
  if (keptBytes + slot->countBytes() > kMaxKeptBytes)
    return;
  keptBytes += slot->countBytes();
  kept.push_back(std::move(slot));
}

static std::mutex commonMutex;

/// Never destroyed, since kernels may run while the program exits.
static SlotStore &getCommonStore() {
  static auto *store = new SlotStore;
  return *store;
}

std::unique_ptr<BlockSlot> SlotStore::take() {
  std::unique_ptr<BlockSlot> slot = pop();
  if (!slot) {
    ForkSafeLock lock(commonMutex);
    slot = getCommonStore().pop();
  }
  if (!slot)
    slot = std::make_unique<BlockSlot>();
  slot->home = this;
  return slot;
}

void SlotStore::giveBack(SlotList &slots) {
  for (std::unique_ptr<BlockSlot> &slot : slots) {
    for (Cluster::Block &block : slot->cluster.getBlocks())
      block.context.observers.clear();
    if (slot->home == this) {
      push(slot);
    } else {
      ForkSafeLock lock(commonMutex);
      getCommonStore().push(slot);
    }
  }
  slots.clear();
}

} // namespace ptxjit::runtime
