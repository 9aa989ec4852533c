//===- BlockSupply.h - The blocks that have yet to start ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSUPPLY_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSUPPLY_H

#include "GridLaunch.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace ptxjit::runtime {

/// A range of blocks, in *shares* of equal length. A worker that always starts
/// on the same share finds the data of the last launch in its own cache.
class BlockSupply {
public:
  explicit BlockSupply(uint64_t blocks) : whole{0, blocks} {}

  /// Cuts what is left of the one share into `count`. No worker may take blocks
  /// meanwhile.
  void divide(unsigned count);
  /// How many blocks are left, before `divide`.
  uint64_t countLeft() const;

  /// Leaves out the blocks from `end` on, before `divide` and before they are
  /// taken. No worker may take blocks meanwhile.
  void cutShort(uint64_t end) { whole.end = std::min(whole.end, end); }

  /// Takes the lowest blocks from the share `home`, or once that is used up
  /// from a later one, which becomes the new `home`. `getCount` is told how
  /// many are left there. Gives none if there are no more. Thread-safe.
  BlockRange take(unsigned &home,
                  llvm::function_ref<uint64_t(uint64_t)> getCount);

private:
  struct alignas(abi::kCacheLine) Share {
    /// Accessed atomically by `take`. It may pass `end`.
    uint64_t next = 0;
    uint64_t end = 0;
  };

  /// The one share before `divide`, so that a short launch allocates nothing.
  Share whole;
  std::vector<Share> divided;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSUPPLY_H
