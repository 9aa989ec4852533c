//===- Inspection.h - The profiler and the checks, for one launch ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H

#include "Runtime/Launch/Cluster.h"
#include "Runtime/Launch/GridLaunch.h"
#include "ptxjit/JIT/Compiler.h"
#include "ptxjit/Runtime/Memory/Memory.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>

namespace ptxjit::runtime {

class GlobalHistory;

/// What the observers of one launch share.
class Inspection {
public:
  /// `launch` must have a source.
  Inspection(const GridLaunch &launch, HostServices &services,
             const Memory &memory, const DeviceLimits &limits);
  ~Inspection();

  /// As `runGrid`, with the observers that the code was compiled for.
  Error run(WorkerPool &pool);

  /// The allocation, or the caller's array, that holds the byte at `address`.
  std::optional<Allocation> findAllocation(const void *address) const;

  /// Reports `what` for a lane of `probe`, unless it has been reported for the
  /// same two lines. `explain` gives the second line of the message.
  void report(const Observation &probe, unsigned lane, std::string_view what,
              uint32_t otherLine,
              llvm::function_ref<std::string()> explain) const;
  /// The same for what `thread` of `block` has done at `line`.
  void report(const abi::BlockContext &block, uint32_t thread, uint32_t line,
              std::string_view what, uint32_t otherLine,
              llvm::function_ref<std::string()> explain) const;

  const GridLaunch &launch;
  HostServices &services;
  const Memory &memory;
  const DeviceLimits &limits;
  const uint32_t threads;
  /// Static and dynamic.
  const uint32_t sharedBytes;
  /// The race check's.
  std::unique_ptr<GlobalHistory> globalHistory;

private:
  void attach(Cluster &cluster);

  /// The launch's parameters, and their `abi::KnownRange`s.
  std::vector<char> params;
};

std::unique_ptr<Observer> createProfiler(Inspection &inspection);
std::unique_ptr<Observer> createMemoryCheck(Inspection &inspection);
std::unique_ptr<Observer> createRaceCheck(Inspection &inspection);
std::unique_ptr<Observer> createSyncCheck(Inspection &inspection);
// Each of these serves all the blocks of a cluster.
std::unique_ptr<Observer> createInitCheck(Inspection &inspection,
                                          Cluster &cluster);
std::unique_ptr<Observer> createAsyncCheck(Inspection &inspection,
                                           Cluster &cluster);
std::unique_ptr<Observer> createStallCheck(Inspection &inspection,
                                           Cluster &cluster);

/// Finds allocations, mostly without the lock that `Memory` takes.
class AllocationCache {
public:
  explicit AllocationCache(const Inspection &inspection)
      : inspection(inspection) {}

  /// The one that holds all `bytes` at `address`, or null.
  const Allocation *find(const char *address, size_t bytes) {
    return recent[0].contains(address, bytes) ? recent.data()
                                              : search(address, bytes);
  }

private:
  const Allocation *search(const char *address, size_t bytes);

  const Inspection &inspection;
  std::array<Allocation, 16> recent;
};

/// The allocation that a stray `address` was probably meant to be in.
std::optional<Allocation> findNearby(const Memory &memory, const void *address,
                                     const HostArrays *arrays = nullptr);

/// Gives "the 400-byte allocation at 0x1000".
std::string describeAllocation(const Allocation &allocation);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_INSPECTION_H
