//===- Inspection.h - The profiler and the checks, for one launch ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each resident block has its own *observers*, which see its probes in order.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H

#include "Runtime/Launch/GridLaunch.h"
#include "ptxjit/ABI/Probe.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <bit>

namespace ptxjit::runtime {

/// One probe, by one warp.
struct Observation : abi::ProbeRecord {
  /// What a lane's access goes to.
  struct Target {
    enum class Space : uint8_t { Global, Shared, Other };

    char *getPointer() const { return reinterpret_cast<char *>(address); }

    Space space;
    /// For shared memory, the offset.
    uint64_t address;
  };

  Target getTarget(unsigned lane) const {
    uint64_t address = rows[0][lane];
    if (site.space != abi::ProbeSpace::Generic)
      return {site.space == abi::ProbeSpace::Shared ? Target::Space::Shared
                                                    : Target::Space::Other,
              address};
    // A slot's windows lie together, with shared memory last.
    auto shared = reinterpret_cast<uintptr_t>(block.shared);
    if (address - shared < abi::kSharedWindowBytes)
      return {Target::Space::Shared, address - shared};
    bool isOwn = abi::isInLocalWindow(address) ||
                 (address < shared &&
                  address >= reinterpret_cast<uintptr_t>(block.params));
    return {isOwn ? Target::Space::Other : Target::Space::Global, address};
  }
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

  const abi::BlockContext &block;
  unsigned warp;
};

class Observer {
public:
  virtual ~Observer() = default;

  virtual void startBlock(const abi::BlockContext &block) {}
  /// A failure ends the launch at once.
  virtual Error observe(const Observation &probe) = 0;
};

/// The context that all kernels are given.
struct ObservedBlock : abi::BlockContext {
  void startBlock() {
    for (const std::unique_ptr<Observer> &observer : observers)
      observer->startBlock(*this);
  }

  std::vector<std::unique_ptr<Observer>> observers;
  /// Why an observer abandoned the kernel.
  Error failure;
  /// For each thread, its `abi::DebugState` and its registers.
  std::vector<uint64_t> debugStates;
};

// The host functions of ABI/Probe.h.
uint64_t handleProbe(abi::BlockContext *block, uint32_t thread,
                     const uint64_t *inputs);
uint64_t handleStep(abi::BlockContext *block, uint32_t thread,
                    const uint64_t *inputs);
uint64_t handleSet(abi::BlockContext *block, uint32_t thread,
                   const uint64_t *inputs);

class GlobalHistory;

class Inspection {
public:
  Inspection(const GridLaunch &launch, HostServices &services);
  ~Inspection();

  /// The launch's parameters, and their `abi::KnownRange`s.
  std::span<const char> getParams() const { return params; }
  void attach(ObservedBlock &block);

  /// Reports `what` for a lane of `probe`, unless it has been reported for the
  /// same two lines. `explain` gives the second line of the message.
  void report(const Observation &probe, unsigned lane, std::string_view what,
              uint32_t otherLine,
              llvm::function_ref<std::string()> explain) const;

  const GridLaunch &launch;
  HostServices &services;
  Device &device;
  const uint32_t threads;
  /// Static and dynamic.
  const uint32_t sharedBytes;
  /// Guards `launch.config.profile`.
  std::mutex profileMutex;
  /// The race check's.
  std::unique_ptr<GlobalHistory> globalHistory;

private:
  std::vector<char> params;
};

std::unique_ptr<Observer> createProfiler(Inspection &inspection);
std::unique_ptr<Observer> createMemoryCheck(Inspection &inspection);
std::unique_ptr<Observer> createInitCheck(Inspection &inspection);
std::unique_ptr<Observer> createRaceCheck(Inspection &inspection);
std::unique_ptr<Observer> createSyncCheck(Inspection &inspection);

/// Finds allocations, mostly without the lock that `Memory` takes.
class AllocationCache {
public:
  explicit AllocationCache(const Memory &memory) : memory(memory) {}

  /// The one that holds all `bytes` at `address`, or null.
  const Allocation *find(const char *address, size_t bytes) {
    return recent[0].contains(address, bytes) ? recent.data()
                                              : search(address, bytes);
  }

private:
  const Allocation *search(const char *address, size_t bytes);

  const Memory &memory;
  std::array<Allocation, 16> recent;
};

/// Gives "the 400-byte allocation at 0x1000".
std::string describeAllocation(const Allocation &allocation);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H
