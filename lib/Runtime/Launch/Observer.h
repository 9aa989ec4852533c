//===- Observer.h - What sees a kernel's probes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each resident block has its own *observers*, which see its probes in order.
// Some serve all the blocks of a cluster.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_OBSERVER_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_OBSERVER_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/ABI/Probe.h"
#include "ptxjit/Runtime/Error.h"

#include <bit>
#include <memory>
#include <vector>

namespace ptxjit::runtime {

class DeviceRuntime;
struct GridLaunch;
struct ObservedBlock;

/// One probe, by one warp.
struct Observation : abi::ProbeRecord {
  /// What a lane's access goes to.
  struct Target {
    enum class Space : uint8_t { Global, Shared, Peer, Other };

    char *getPointer() const { return reinterpret_cast<char *>(address); }

    Space space;
    /// For shared memory, the offset.
    uint64_t address;
    /// The block whose shared memory it is. That of a `Peer` is another one.
    unsigned rank = 0;

    bool isInCluster() const {
      return space == Space::Shared || space == Space::Peer;
    }
  };

  inline Target getTarget(unsigned lane) const;
  uint32_t getThread(unsigned lane) const {
    return warp * abi::kWarpSize + lane;
  }
  /// Calls `visit(first, count)` for each run of lanes whose accesses lie end
  /// to end.
  template <typename Visit>
  void forEachRun(Visit visit) const {
    for (uint64_t left = lanes; left;) {
      unsigned first = std::countr_zero(left), end = first + 1;
      unsigned limit = first + std::countr_one(left >> first);
      // Mostly the lanes are one run, which vector code can tell.
      if (end < limit && rows[0][limit - 1] - rows[0][first] ==
                             uint64_t{site.size} * (limit - end)) {
        uint64_t gaps = 0;
        for (size_t lane = end; lane < limit; ++lane)
          gaps |= rows[0][lane] - rows[0][lane - 1] - site.size;
        end = gaps ? end : limit;
      }
      while (end < limit && rows[0][end] - rows[0][end - 1] == site.size)
        ++end;
      visit(first, end - first);
      left = left >> end << end;
    }
  }

  const ObservedBlock &block;
  unsigned warp;
};

class Observer {
public:
  virtual ~Observer() = default;

  /// All blocks of a cluster start before any of them runs.
  virtual void startBlock(const ObservedBlock &block) {}
  virtual void finishBlock(const ObservedBlock &block) {}
  /// A failure ends the launch at once.
  virtual Error observe(const Observation &probe) = 0;
  /// For the first block, when its cluster gives way because it only polls.
  virtual Error observeStall() { return Error::success(); }
};

/// The context that all kernels are given.
struct ObservedBlock : abi::BlockContext {
  void startBlock() {
    for (const std::shared_ptr<Observer> &observer : observers)
      observer->startBlock(*this);
  }
  void finishBlock() {
    for (const std::shared_ptr<Observer> &observer : observers)
      observer->finishBlock(*this);
  }
  /// Abandons the kernel if an observer fails.
  void notify(const Observation &probe);
  /// The shared window of a block of its cluster.
  char *getShared(unsigned rank) const {
    return shared + ((int64_t{rank} - clusterRank) << abi::kRankShift);
  }

  std::vector<std::shared_ptr<Observer>> observers;
  const GridLaunch *launch = nullptr;
  /// From `params` on, those of the slot's windows other than shared memory.
  size_t ownBytes = 0;
  /// Those of its cluster, unless the kernel has no use for that.
  unsigned blocksTogether = 1;
  /// The line of the bulk copy that the runtime is making, or 0.
  uint32_t copyLine = 0;
  /// Why a host function abandoned the kernel.
  Error failure;
  /// For each thread, its `abi::DebugState` and its registers.
  std::vector<uint64_t> debugStates;
};

Observation::Target Observation::getTarget(unsigned lane) const {
  uint64_t address = rows[0][lane];
  if (site.space == abi::ProbeSpace::Local)
    return {Target::Space::Other, address};
  bool isOffset = site.space == abi::ProbeSpace::Shared;
  uint64_t offset = isOffset
                        ? static_cast<int32_t>(address)
                        : address - reinterpret_cast<uintptr_t>(block.shared);
  if (offset < abi::kSharedWindowBytes)
    return {Target::Space::Shared, offset, block.clusterRank};
  offset += uint64_t{block.clusterRank} << abi::kRankShift;
  uint64_t rank = offset >> abi::kRankShift;
  offset -= rank << abi::kRankShift;
  if (rank < block.blocksTogether && offset < abi::kSharedWindowBytes)
    return {Target::Space::Peer, offset, static_cast<unsigned>(rank)};
  if (isOffset)
    return {Target::Space::Shared, address, block.clusterRank};
  bool isOwn =
      abi::isInLocalWindow(address) ||
      address - reinterpret_cast<uintptr_t>(block.params) < block.ownBytes;
  return {isOwn ? Target::Space::Other : Target::Space::Global, address};
}

// The host functions of ABI/Probe.h.
uint64_t handleProbe(abi::BlockContext *block, uint32_t thread,
                     const uint64_t *inputs);
uint64_t handleStep(abi::BlockContext *block, uint32_t thread,
                    const uint64_t *inputs);
uint64_t handleSet(abi::BlockContext *block, uint32_t thread,
                   const uint64_t *inputs);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_OBSERVER_H
