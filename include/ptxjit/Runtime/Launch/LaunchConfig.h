//===- LaunchConfig.h - The shape of a launch -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_LAUNCH_LAUNCHCONFIG_H
#define PTXJIT_RUNTIME_LAUNCH_LAUNCHCONFIG_H

#include "ptxjit/Runtime/Support/Dim3.h"

#include <optional>

namespace ptxjit::runtime {

class DeviceRuntime;
class HostArrays;
struct Profile;

struct LaunchConfig {
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// Whether the blocks may all wait for each other.
  bool cooperative = false;
  /// The blocks of a cluster, if the launch or the kernel gives that a shape.
  std::optional<Dim3> cluster = std::nullopt;
  /// Whether `Kernel::complete` has added what the kernel says.
  bool isComplete = false;
  /// What a kernel that is compiled for the profiler adds its counts to.
  Profile *profile = nullptr;
  /// Set if the kernel may use the caller's own memory, unlike on a GPU.
  const HostArrays *hostArrays = nullptr;
  /// These two are the runtime's to set: whether a kernel made the launch, and
  /// what answers the kernel's calls of the device runtime.
  bool nested = false;
  DeviceRuntime *deviceRuntime = nullptr;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_LAUNCH_LAUNCHCONFIG_H
