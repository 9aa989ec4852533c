//===- ClusterOrder.h - What comes before what in a cluster ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These are vector clocks over *agents*. Each warp is one, and so is whatever
// ends asynchronous work: an mbarrier, whose time is its phase, and the groups
// of a thread's bulk copies or of a warpgroup's products. Such work is made at
// once, but counts as made at the time of its agent at which it must have
// ended.
//
// A warp's lanes count as one, which may hide a race but never invents one.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_CLUSTERORDER_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_CLUSTERORDER_H

#include "Meetings.h"

#include "llvm/ADT/DenseMap.h"

#include <map>

namespace ptxjit::runtime {

/// A point in the life of an agent. Times start at 1.
struct Moment {
  uint32_t agent = 0, time = 0;
};

class ClusterOrder {
public:
  ClusterOrder(unsigned blocks, uint32_t threads);

  /// Forgets all, for the next cluster.
  void start();
  /// Takes in whatever orders accesses. An access itself comes before this.
  void observe(const Observation &probe);

  /// Warps are counted through the cluster.
  unsigned getWarp(const Observation &probe) const {
    return (probe.block.clusterRank * warpsPerBlock) + probe.warp;
  }
  Moment getNow(unsigned warp) const {
    return {warp, warps[warp].clock[warp].known};
  }
  /// When the bulk copy that a lane starts will have ended, or a `wgmma`.
  Moment getEndOfCopy(const Observation &probe, unsigned lane);
  Moment getEndOfProduct(unsigned warp) const;

  /// Whether `moment` is sure to come before what `warp` does now.
  bool isOrdered(Moment moment, unsigned warp) const;
  /// Whether there is a proxy fence on the way, too.
  bool isFenced(Moment moment, unsigned warp) const {
    return warps[warp].clock[moment.agent].fenced >= moment.time;
  }
  /// The same as `isOrdered`, for some warp of a block.
  bool isKnownInBlock(Moment moment, unsigned rank) const;
  /// Whether `warp` can be sure that a block has started.
  bool hasHeardOf(unsigned warp, unsigned rank) const;

private:
  /// For each agent, its latest time that is known, and that was known at a
  /// proxy fence.
  class Clock {
  public:
    struct Entry {
      uint32_t known = 0, fenced = 0;
    };
    Entry operator[](uint32_t agent) const {
      return agent < entries.size() ? entries[agent] : Entry();
    }
    void learn(Moment moment);
    void merge(const Clock &other);
    void fence();

  private:
    std::vector<Entry> entries;
  };

  struct Warp {
    Clock clock;
    /// Its time at each commit of a group of `wgmma`.
    std::vector<uint32_t> commits;
  };

  /// Something that goes through phases. What is released into it is seen once
  /// the phase has ended.
  struct Phases {
    Clock open, ended;
  };
  struct Barrier : Phases {
    /// The lanes of each warp that have arrived in this phase.
    std::vector<uint32_t> arrived;
    uint32_t count = 0;
  };
  struct Mbarrier : Phases {
    /// Its time is the number of phases that have ended.
    Moment last;
    bool parity = false;
  };

  void release(unsigned warp, Clock &to);
  void endPhase(Barrier &barrier);
  void passBarrier(const Observation &probe);
  Mbarrier &getMbarrier(const Observation &probe, unsigned lane);
  /// Its time is the number of groups that the thread has committed.
  Moment &getBulkGroups(const Observation &probe, unsigned lane);
  void synchronizeThroughMemory(const Observation &probe, unsigned lane);
  void observe(const Observation &probe, unsigned lane);
  uint32_t getWarpgroup(unsigned warp) const;

  const unsigned warpsPerBlock;
  std::vector<Warp> warps;
  uint32_t agents = 0;
  /// By rank and number. That of the cluster is the first block's.
  std::map<std::pair<unsigned, uint64_t>, Barrier> barriers;
  /// By host address.
  std::map<const char *, Mbarrier> mbarriers;
  /// By thread of the cluster.
  llvm::DenseMap<uint32_t, Moment> bulkGroups;
  /// By a hash of the address.
  std::array<Clock, 61> memory;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_CLUSTERORDER_H
