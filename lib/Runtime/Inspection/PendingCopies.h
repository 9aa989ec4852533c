//===- PendingCopies.h - Copies that nothing has waited for ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_PENDINGCOPIES_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_PENDINGCOPIES_H

#include "AccessHistory.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace ptxjit::runtime {

/// A block's asynchronous copies to shared memory, from their start until a
/// thread waits for them.
class PendingCopies {
public:
  struct Copy {
    uint32_t offset, bytes;
    /// Its time is not used.
    Stamp stamp;
    /// Equal only if the data is.
    uint32_t token;
  };

  PendingCopies(uint32_t threads, uint32_t sharedBytes)
      : threadCount(threads), sharedBytes(sharedBytes) {}

  /// Forgets all copies.
  void clear();
  bool empty() const { return pending == 0; }
  /// The start of a copy that may still be writing these bytes, or null.
  const Stamp *find(uint64_t offset, unsigned bytes) const;

  void start(const Copy &copy);
  void commit(uint32_t thread);
  /// Ends the thread's groups, but for the latest `kept`. `ended` gets the
  /// copies that no barrier tracks, since the others may have ended before.
  void await(uint32_t thread, uint64_t kept,
             llvm::function_ref<void(const Copy &)> ended);
  /// Lets a look at the barrier at `offset` end the thread's copies, too.
  void track(uint32_t thread, uint64_t offset);
  void awaitBarrier(uint64_t offset);

private:
  struct Thread {
    /// A copy's number counts from the first of the block.
    uint64_t firstNumber = 0;
    /// The number of the first copy that no barrier tracks.
    uint64_t firstUntracked = 0;
    std::vector<Copy> copies;
    /// For each group, the number of the first copy behind it.
    std::vector<uint64_t> groupEnds;

    uint64_t getEnd() const { return firstNumber + copies.size(); }
  };
  struct Word {
    uint32_t copies = 0;
    Stamp latest = {};
  };

  /// Ends the thread's copies in front of number `end`.
  void endCopies(Thread &thread, uint64_t end,
                 llvm::function_ref<void(const Copy &)> ended);
  llvm::MutableArrayRef<Word> getWords(const Copy &copy);
  Thread &getThread(uint32_t index);

  const uint32_t threadCount, sharedBytes;
  /// Both are empty until the first use.
  std::vector<Thread> threads;
  std::vector<Word> words;
  size_t pending = 0;
  /// For each barrier, threads and the ends of the copies that it tracks.
  llvm::DenseMap<uint64_t, std::vector<std::pair<uint32_t, uint64_t>>> tracked;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_PENDINGCOPIES_H
