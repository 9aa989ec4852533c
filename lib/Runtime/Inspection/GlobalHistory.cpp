//===- GlobalHistory.cpp - What the blocks of a launch have accessed ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GlobalHistory.h"

namespace ptxjit::runtime {

Result<Shadow *> GlobalHistory::getShadow(const Allocation &allocation) {
  std::scoped_lock lock(mutex);
  if (auto found = shadows.find(allocation.base); found != shadows.end())
    return &found->second;
  Result<Mapping> storage = Mapping::create(
      AccessHistory::getStorageWords(allocation.bytes) * sizeof(uint32_t));
  if (!storage)
    return storage.takeError();
  return &shadows.try_emplace(allocation.base, allocation, std::move(*storage))
              .first->second;
}

void BlockEpochs::startBlock(Dim3 index) {
  *this = BlockEpochs(*history);
  block = index;
}

void BlockEpochs::startEpoch() {
  auto epoch = history->epochs.emplace_back();
  now = epoch - history->epochs.begin() + 1;
  first = first ? first : now;
  epoch->block = block;
  epoch->first = first;
}

} // namespace ptxjit::runtime
