//===- GridLaunch.h - Running the blocks of one launch --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/JIT/MachineCode.h"
#include "ptxjit/Runtime/Error.h"
#include "ptxjit/Runtime/Launch/LaunchConfig.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <map>
#include <optional>
#include <span>

namespace ptxjit {
struct CompileRequest;
} // namespace ptxjit

namespace ptxjit::runtime {

class Cluster;
class WorkerPool;
struct HostServices;

/// How many blocks one worker can keep unfinished, and so the largest
/// cooperative grid.
inline constexpr unsigned kMaxResidentBlocks = 4096;

/// For `grid.sync()`: the workspace's size, and the barrier's counter.
inline constexpr size_t kWorkspaceBytes = 8;

/// Machine code that runs a block.
struct KernelCode {
  /// Where a line that the code names is now. Code from the cache may be older
  /// than an edit of the module.
  uint32_t getCurrentLine(uint32_t line) const;

  abi::KernelEntry entry = nullptr;
  abi::KernelLayout layout;
  MachineCode text;
  /// For each function's first line as the code has it, the one that it is now.
  std::map<uint32_t, uint32_t> functionLines;
  /// What a block took in the last launch; negative before the first.
  std::atomic<float> blockNanoseconds = -1;
};

/// Consecutive blocks, counted with x varying first.
struct BlockRange {
  uint64_t first = 0;
  uint64_t count = 0;
};

/// Lets a launch end early, so that better code can run its other blocks. None
/// of its blocks may wait for another.
struct Handover {
  /// Is told how many blocks have started, before each batch and on one worker
  /// at a time. Gives 0 to go on, or else a number of blocks: the launch ends
  /// at the next multiple.
  llvm::function_ref<uint64_t(uint64_t started)> ask;
  /// Set if it has ended so. Exactly the blocks before this one have run.
  std::optional<uint64_t> firstLeft = std::nullopt;
};

/// The parts of a block lie among those of its neighbours on the lower axes. So
/// where blocks are divided, a slice is a multiple of this many. Such a slice
/// also has only whole clusters.
uint64_t getSliceUnit(const LaunchConfig &config);

struct GridLaunch {
  /// Makes this the launch that code for so many parts of a block expects; see
  /// ABI/Parts.h. The parts of the blocks of a `slice` must lie together.
  void divideBlocks(unsigned count);
  /// Has a worker take whole clusters, which the grid then counts as it would
  /// blocks. Those of a `slice` must lie together.
  void groupClusters();
  /// The blocks that a worker takes as one, and how many such units there are
  /// along each axis.
  Dim3 getUnit() const {
    return takesClusters ? *config.cluster : Dim3{1, 1, 1};
  }
  Dim3 countUnits() const;
  /// The indices that the program knows `block`, and a thread of that, by.
  Dim3 getProgramBlock(const abi::BlockContext &block) const;
  Dim3 getProgramThread(const abi::BlockContext &block, uint32_t thread) const;

  KernelCode &code;
  LaunchConfig config;
  std::span<const char> params;
  char *globals = nullptr;
  char *constants = nullptr;
  uint32_t id = 0;
  /// If set, only these blocks run.
  std::optional<BlockRange> slice = std::nullopt;
  /// Only for a launch of all blocks. It counts in the program's blocks.
  Handover *handover = nullptr;
  /// Whether `groupClusters` has been called.
  bool takesClusters = false;
  /// What `divideBlocks` has done.
  unsigned parts = 1;
  unsigned dividedAxis = 0;

  /// For messages.
  std::string_view kernelName;
  std::string_view fileName;
  /// What gave `code`. Null where that is not compiled from PTX.
  const CompileRequest *source = nullptr;

  /// 0 for no limit.
  double timeoutSeconds = 0;
  /// If set, decides the order of blocks and warps.
  std::optional<uint32_t> seed = std::nullopt;
  /// Whether the order of the blocks matters to the user.
  bool serial = false;
  /// Whether to do without one worker, if there are others.
  bool leavesCore = false;
  /// If set, gives each resident block its observers.
  llvm::function_ref<void(Cluster &)> attachObservers = nullptr;
};

/// Runs every block, on this thread and the pool's. The first fault cancels all
/// kernels that share `services`; a launch that is only cancelled succeeds.
Error runGrid(const GridLaunch &launch, WorkerPool &pool,
              HostServices &services);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H
