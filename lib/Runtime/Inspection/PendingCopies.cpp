//===- PendingCopies.cpp - Copies that nothing has waited for -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PendingCopies.h"

namespace ptxjit::runtime {

static constexpr unsigned kWordBytes = AccessHistory::kWordBytes;

void PendingCopies::clear() {
  threads.clear();
  tracked.clear();
  if (std::exchange(pending, 0))
    words.clear();
}

PendingCopies::Thread &PendingCopies::getThread(uint32_t index) {
  threads.resize(threadCount);
  return threads[index];
}

llvm::MutableArrayRef<PendingCopies::Word>
PendingCopies::getWords(const Copy &copy) {
  words.resize(sharedBytes / kWordBytes);
  return {&words[copy.offset / kWordBytes], copy.bytes / kWordBytes};
}

const Stamp *PendingCopies::find(uint64_t offset, unsigned bytes) const {
  for (uint64_t index = offset / kWordBytes;
       index < words.size() && index * kWordBytes < offset + bytes; ++index)
    if (words[index].copies)
      return &words[index].latest;
  return nullptr;
}

void PendingCopies::start(const Copy &copy) {
  if (uint64_t{copy.offset} + copy.bytes > sharedBytes)
    return;
  getThread(copy.stamp.getThread()).copies.push_back(copy);
  ++pending;
  for (Word &word : getWords(copy))
    word = {word.copies + 1, copy.stamp};
}

void PendingCopies::commit(uint32_t index) {
  Thread &thread = getThread(index);
  thread.groupEnds.push_back(thread.getEnd());
}

void PendingCopies::endCopies(Thread &thread, uint64_t end,
                              llvm::function_ref<void(const Copy &)> ended) {
  size_t count = end - std::min(end, thread.firstNumber);
  for (const Copy &copy : llvm::ArrayRef(thread.copies).take_front(count)) {
    for (Word &word : getWords(copy))
      --word.copies;
    ended(copy);
  }
  thread.copies.erase(thread.copies.begin(), thread.copies.begin() + count);
  thread.firstNumber += count;
  pending -= count;
}

void PendingCopies::await(uint32_t index, uint64_t kept,
                          llvm::function_ref<void(const Copy &)> ended) {
  Thread &thread = getThread(index);
  if (thread.groupEnds.size() <= kept)
    return;
  auto firstKept = thread.groupEnds.end() - kept;
  endCopies(thread, std::min(firstKept[-1], thread.firstUntracked),
            [](const Copy &) {});
  endCopies(thread, firstKept[-1], ended);
  thread.groupEnds.erase(thread.groupEnds.begin(), firstKept);
}

void PendingCopies::track(uint32_t index, uint64_t offset) {
  Thread &thread = getThread(index);
  thread.firstUntracked = thread.getEnd();
  tracked[offset].emplace_back(index, thread.firstUntracked);
}

void PendingCopies::awaitBarrier(uint64_t offset) {
  auto found = tracked.find(offset);
  if (found == tracked.end())
    return;
  for (auto [index, end] : found->second)
    endCopies(threads[index], end, [](const Copy &) {});
  tracked.erase(found);
}

} // namespace ptxjit::runtime
