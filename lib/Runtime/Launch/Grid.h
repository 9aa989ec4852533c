//===- Grid.h - What the workers of a launch share ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The blocks of a resumable kernel are one share, and start in increasing
// order. So one that waits for an earlier one waits for one that has started.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_GRID_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_GRID_H

#include "BlockSupply.h"
#include "Crew.h"
#include "GridLaunch.h"
#include "HostFunctions.h"
#include "Runtime/Signals/Watchdog.h"
#include "Runtime/Threads/WorkerPool.h"

#include <chrono>

namespace ptxjit::runtime {

/// No GPU keeps more blocks on a multiprocessor, so only in a grid with up to
/// this many for each worker may all wait for each other.
inline constexpr unsigned kMaxBlocksTogether = 32;

class Grid {
public:
  Grid(const GridLaunch &launch, WorkerPool &pool, HostServices &services);

  /// The share that the calling thread starts on as `worker`.
  unsigned getHome(unsigned worker) const;
  /// The next blocks for `worker`; none if there are no more. `home` is as for
  /// `BlockSupply::take`.
  BlockRange take(unsigned worker, unsigned &home);
  /// How many waiting blocks `worker` may hold without asking the crew.
  uint64_t getAllowance(unsigned worker) const;
  bool isCancelled() const {
    return services.cancelled.load(std::memory_order_relaxed);
  }
  /// Only the first failure counts. `instruction` is where it happened.
  void fail(Error error, const char *instruction = nullptr);
  /// Notes where a block stood when the launch was cancelled.
  void noteUnfinished(const abi::BlockContext &block, const char *instruction);

  const GridLaunch &launch;
  const bool resumable;
  /// All but a block's own index and windows.
  abi::BlockContext context = {};
  /// Only for a resumable kernel.
  std::optional<Crew> crew;

private:
  using Clock = std::chrono::steady_clock;

  friend Error runGrid(const GridLaunch &, WorkerPool &, HostServices &);

  Error run();
  void stop(Watch::Reason reason);
  Error takeError();
  void operator()(unsigned worker);
  void recruit();
  void offerHandover();
  friend llvm::function_ref<void(unsigned)>;

  HostServices &services;
  const uint64_t blocks;
  Team team;
  /// The workers that start on each share.
  uint64_t takers = 1;

  Error firstError;
  const char *faultingInstruction = nullptr;
  /// Whether the error came from outside, and so has no place.
  bool stopped = false;
  std::once_flag unfinishedOnce;
  std::string unfinishedBlock;
  const char *unfinishedInstruction = nullptr;

  /// Worker 0's own.
  bool solo = true;
  Clock::time_point startTime;
  uint64_t blocksTaken = 0;

  /// Held to take blocks, in a launch that may be handed over.
  std::mutex handoverMutex;
  BlockSupply supply{blocks};
  alignas(abi::kCacheLine) uint32_t workspace[kWorkspaceBytes / 4] = {
      kWorkspaceBytes};
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_GRID_H
