//===- Cluster.h - Runs the blocks of a cluster in turn -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One worker has all the blocks of a cluster, so their shared memory needs no
// atomic instructions. Each runs until it has to wait. A block that has no use
// for others is a cluster of one.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_CLUSTER_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_CLUSTER_H

#include "BlockScheduler.h"
#include "Observer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace ptxjit::runtime {

class Cluster {
public:
  struct Block {
    ObservedBlock context;
    BlockScheduler scheduler;
    bool isFinished = false;
  };
  using Outcome = BlockScheduler::Outcome;

  void resize(unsigned count) {
    blocks.resize(count);
    current = 0;
  }
  /// By rank.
  llvm::MutableArrayRef<Block> getBlocks() { return blocks; }
  /// The block that runs, or that the last outcome was about.
  ObservedBlock &getCurrent() { return blocks[current].context; }
  abi::Status getStatus() const {
    return blocks[current].scheduler.getStatus();
  }

  /// Starts the blocks, whose indices must be set. A `seed` decides the order
  /// of blocks and warps.
  void start(abi::KernelEntry entry, const abi::KernelLayout &layout,
             std::optional<uint64_t> seed);
  Outcome run();
  /// Tells the observers that it has given way.
  Error noteStall();
  /// As `BlockScheduler::describeWaits`, for all blocks.
  std::string describeWaits(const std::string &fileName) const;

private:
  Outcome runCurrent(unsigned patience);
  Outcome runAlone();
  bool releaseBarrier();

  llvm::SmallVector<Block, 1> blocks{1};
  unsigned current = 0;
  /// The block that goes first in each round.
  unsigned first = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_CLUSTER_H
