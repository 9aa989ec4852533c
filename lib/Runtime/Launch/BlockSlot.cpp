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

Error BlockSlot::prepare(const abi::BlockContext &launch,
                         const abi::KernelLayout &layout,
                         std::span<const char> params) {
  size_t end = kSlackBytes;
  auto place = [&](size_t bytes) {
    size_t start = end;
    end = llvm::alignTo(start + bytes, abi::kWindowAlignment) + kSlackBytes;
    return start;
  };
  size_t paramsOffset = place(params.size());
  size_t frameOffset = place(layout.frameBytes);
  size_t localOffset = place(layout.localBytes);
  // Last, so that an index that is far too large meets the guard.
  size_t sharedOffset = place(abi::kSharedWindowBytes);

  if (end > mapping.size()) {
    Result<Mapping> larger = Mapping::create(end);
    if (!larger)
      return larger.takeError();
    mapping = std::move(*larger);
  }
  static_cast<abi::BlockContext &>(context) = launch;
  context.params = mapping.data() + paramsOffset;
  context.frame = mapping.data() + frameOffset;
  context.local = mapping.data() + localOffset;
  context.shared = mapping.data() + sharedOffset;
  std::ranges::copy(params, context.params);
  return Error::success();
}

std::unique_ptr<BlockSlot> SlotStore::pop() {
  if (kept.empty())
    return nullptr;
  keptBytes -= kept.back()->mapping.size();
  return kept.pop_back_val();
}

void SlotStore::push(std::unique_ptr<BlockSlot> &slot) {
  if (keptBytes + slot->mapping.size() > kMaxKeptBytes)
    return;
  keptBytes += slot->mapping.size();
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
    slot->context.observers.clear();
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
