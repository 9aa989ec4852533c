//===- GridLaunch.h - Runs the blocks of one launch -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H

#include "ptxjit/Runtime/Kernels/Module.h"

namespace ptxjit {
struct CompileRequest;
} // namespace ptxjit

namespace ptxjit::runtime {

struct HostServices;
struct Specialization;

/// How many blocks one worker can keep unfinished, and so the largest
/// cooperative grid.
inline constexpr unsigned kMaxResidentBlocks = 4096;

/// For `grid.sync()`: the workspace's size, and the barrier's counter.
inline constexpr size_t kWorkspaceBytes = 8;

/// A kernel's code for one specialisation.
struct KernelVariant {
  /// What gives this very code.
  CompileRequest getRequest(const Kernel &kernel) const;

  const Specialization *specialization = nullptr;
  CompileOptions options;
  abi::KernelEntry entry = nullptr;
  abi::KernelLayout layout;
  /// Keeps `entry` mapped.
  std::shared_ptr<void> code;
  std::string_view text;
  /// A bit for each `KernelService` that the code calls.
  uint8_t services = 0;
  /// What a block took in the last launch; negative before the first.
  std::atomic<float> blockNanoseconds = -1;
};

struct GridLaunch {
  KernelVariant &variant;
  LaunchConfig config;
  std::span<const char> params;
  char *globals = nullptr;
  char *constants = nullptr;
  uint32_t id = 0;
  /// For messages.
  std::string_view kernelName;
  std::string_view fileName;
  /// Null where the code is not compiled from PTX.
  const Kernel *kernel = nullptr;
};

/// Runs every block, on this thread and the pool's. The first fault cancels all
/// kernels that share `services`; a launch that is only cancelled succeeds.
Error runGrid(const GridLaunch &launch, WorkerPool &pool,
              HostServices &services);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_GRIDLAUNCH_H
