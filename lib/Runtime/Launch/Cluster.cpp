//===- Cluster.cpp - Runs the blocks of a cluster in turn -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cluster.h"

#include "Runtime/Support/MakeError.h"

#include "llvm/ADT/STLExtras.h"

namespace ptxjit::runtime {

void Cluster::start(abi::KernelEntry entry, const abi::KernelLayout &layout,
                    std::optional<uint64_t> seed) {
  for (auto [rank, block] : llvm::enumerate(blocks)) {
    block.isFinished = false;
    block.context.startBlock();
    block.scheduler.start(entry, layout, block.context);
    if (seed)
      block.scheduler.shuffleWarps(*seed ^ (uint64_t{rank} << 60));
  }
  first = seed ? std::mt19937_64(*seed)() % blocks.size() : 0;
}

/// Ends the phase of the cluster's barrier, if all threads have arrived.
bool Cluster::releaseBarrier() {
  if (!llvm::all_of(blocks, [](const Block &block) {
        return block.scheduler.hasArrivedInCluster();
      }))
    return false;
  for (Block &block : blocks)
    block.scheduler.leaveClusterBarrier();
  return true;
}

Cluster::Outcome Cluster::runCurrent(unsigned patience) {
  Block &block = blocks[current];
  Outcome outcome = block.scheduler.run(patience);
  if (outcome == Outcome::Finished && !std::exchange(block.isFinished, true))
    block.context.finishBlock();
  return outcome;
}

Cluster::Outcome Cluster::runAlone() {
  for (unsigned round = 0; round < kMaxRounds; ++round) {
    Outcome outcome = runCurrent(kMaxIdleRounds);
    if (outcome == Outcome::Finished || outcome == Outcome::Stopped ||
        !releaseBarrier())
      return outcome;
  }
  return Outcome::Polling;
}

Cluster::Outcome Cluster::run() {
  if (blocks.size() == 1)
    return runAlone();
  for (unsigned round = 0, idleRounds = 0;
       round < kMaxRounds && idleRounds < kMaxIdleRounds; ++round) {
    std::optional<unsigned> unfinished;
    bool polls = false, advanced = false;
    for (size_t turn = 0; turn < blocks.size(); ++turn) {
      current = (first + turn) % blocks.size();
      // What it polls for most likely comes from the next block.
      Outcome outcome = runCurrent(/*patience=*/1);
      if (outcome == Outcome::Stopped)
        return outcome;
      advanced |= blocks[current].scheduler.hasAdvanced();
      if (outcome == Outcome::Finished)
        continue;
      unfinished = unfinished.value_or(current);
      polls |= outcome != Outcome::Deadlocked;
    }
    if (!unfinished)
      return Outcome::Finished;
    current = *unfinished;
    if (releaseBarrier())
      advanced = true;
    else if (!polls)
      return Outcome::Deadlocked;
    idleRounds = advanced ? 0 : idleRounds + 1;
  }
  return Outcome::Polling;
}

Error Cluster::noteStall() {
  for (const auto &observer : blocks.front().context.observers)
    if (Error error = observer->observeStall())
      return error;
  return Error::success();
}

std::string Cluster::describeWaits(const std::string &fileName) const {
  std::string text;
  for (const Block &block : blocks) {
    std::string waits = block.scheduler.describeWaits(fileName);
    if (!text.empty() && !waits.empty())
      text += "\nand in block " + toString(std::to_array(block.context.ctaid)) +
              ":";
    text += waits;
  }
  return text;
}

} // namespace ptxjit::runtime
