//===- BlockSlot.h - Room for one resident block --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSLOT_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSLOT_H

#include "Cluster.h"
#include "Runtime/Support/Mapping.h"

#include "llvm/ADT/SmallVector.h"

#include <span>

namespace ptxjit::runtime {

class SlotStore;

/// The contexts and windows of a block, or of the blocks of a cluster. Slots
/// are kept from block to block and launch to launch, and never cleared.
class BlockSlot {
public:
  /// Gives each of `count` blocks a copy of `launch` with windows of its own.
  Error prepare(const abi::BlockContext &launch,
                const abi::KernelLayout &layout, std::span<const char> params,
                unsigned count);

  /// That of the block that runs, or that ran last.
  ObservedBlock &getContext() { return cluster.getCurrent(); }

  Cluster cluster;
  /// How many blocks of the launch were taken before this one.
  uint64_t serial = 0;

private:
  friend SlotStore;

  Error mapClusterWindows(unsigned count);
  size_t countBytes() const;

  Mapping mapping;
  /// The shared memory of several blocks, which lies far apart.
  Mapping clusterWindows;
  unsigned clusterCapacity = 0;
  /// Where it was last taken from.
  const SlotStore *home = nullptr;
};

using SlotList = llvm::SmallVector<std::unique_ptr<BlockSlot>, 2>;

/// The slots that one thread is not using. A block may end on another worker
/// than it started on, and its slot then goes to a store that all share.
class SlotStore {
public:
  std::unique_ptr<BlockSlot> take();
  /// Empties `slots`.
  void giveBack(SlotList &slots);

private:
  /// Null if there is none.
  std::unique_ptr<BlockSlot> pop();
  /// Leaves `slot` alone if there is no room.
  void push(std::unique_ptr<BlockSlot> &slot);

  SlotList kept;
  size_t keptBytes = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_BLOCKSLOT_H
