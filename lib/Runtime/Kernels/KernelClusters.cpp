//===- KernelClusters.cpp - The shapes that a kernel's clusters may have --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Runtime/Kernels/Kernel.h"
#include "ptxjit/Runtime/Kernels/Module.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

uint32_t Kernel::getClusterSetting(ClusterSetting which,
                                   SettingScope scope) const {
  auto index = static_cast<unsigned>(which);
  return info.cluster.shape && which <= ClusterSetting::Depth
             ? (*info.cluster.shape)[index]
             : clusterSettings[index].get(scope);
}

Error Kernel::setClusterSetting(ClusterSetting which, int value,
                                SettingScope scope) {
  constexpr int kLastPolicy = 2;
  if (value < 0 || (which == ClusterSetting::Policy && value > kLastPolicy))
    return makeError(ErrorCode::InvalidValue,
                     "{0} is no value for that setting of clusters", value);
  if (info.cluster.shape && which <= ClusterSetting::Depth &&
      std::cmp_not_equal(value, getClusterSetting(which, scope)))
    return makeError(ErrorCode::InvalidValue,
                     "kernel '{0}' was compiled for clusters of {1}",
                     getDisplayName(info.name), toString(*info.cluster.shape));
  clusterSettings[static_cast<unsigned>(which)].set(value, scope);
  return Error::success();
}

std::optional<Dim3> Kernel::getRequiredCluster() const {
  Dim3 shape;
  for (auto [axis, extent] : llvm::enumerate(shape))
    extent = getClusterSetting(static_cast<ClusterSetting>(axis),
                               SettingScope::Function);
  return shape == Dim3{} ? std::nullopt : std::optional(shape);
}

uint32_t Kernel::getMaxClusterBlocks() const {
  const DeviceLimits *chosen = module.getDevice().getOptions().chosenDevice;
  if (chosen && !chosen->hasClusters())
    return 1;
  return getClusterSetting(ClusterSetting::MayBeLarge, SettingScope::Function)
             ? abi::kMaxClusterBlocks
             : kPortableClusterBlocks;
}

LaunchConfig Kernel::complete(LaunchConfig config) const {
  if (std::exchange(config.isComplete, true))
    return config;
  if (!config.cluster)
    config.cluster = getRequiredCluster();
  if (!info.cluster.gridCountsClusters || !info.cluster.shape)
    return config;
  for (auto [extent, blocks] : llvm::zip(config.grid, *info.cluster.shape))
    extent = llvm::SaturatingMultiply(extent, blocks);
  // Such a kernel has its block's shape too, so a launch need not give it.
  if (info.requiredThreads && config.block == Dim3{1, 1, 1})
    config.block = *info.requiredThreads;
  return config;
}

Error Kernel::checkCluster(const LaunchConfig &config) const {
  auto refuse = [&](const std::string &why) {
    return makeError(ErrorCode::InvalidClusterSize, "kernel '{0}' {1}",
                     getDisplayName(info.name), why);
  };
  if (!config.cluster)
    return info.cluster.needsShape
               ? refuse("needs a launch that gives its clusters a shape")
               : Error::success();
  const Dim3 &shape = *config.cluster;
  uint32_t most = std::min(getMaxClusterBlocks(),
                           info.cluster.maxBlocks.value_or(UINT32_MAX));
  if (std::optional<Dim3> required = getRequiredCluster();
      required && shape != *required)
    return refuse(llvm::formatv("requires a cluster of {0}, not {1}",
                                toString(*required), toString(shape)));
  if (*llvm::max_element(shape) > most || getVolume(shape) > most ||
      getVolume(shape) == 0)
    return refuse(llvm::formatv("can have from 1 to {0} blocks in a cluster, "
                                "not {1}",
                                most, toString(shape)));
  for (auto [extent, blocks] : llvm::zip(config.grid, shape))
    if (extent % blocks)
      return refuse(llvm::formatv("cannot divide a grid of {0} into clusters "
                                  "of {1}",
                                  toString(config.grid), toString(shape)));
  return Error::success();
}

uint32_t Kernel::countResidentClusters(const LaunchConfig &config) const {
  if (!config.cluster)
    return 0;
  uint32_t blocks =
      adviseBlocks(getVolume(config.block), config.dynamicSharedBytes) *
      module.getDevice().getMultiprocessorCount();
  // One worker has room for any cluster.
  return blocks ? std::max<uint32_t>(blocks / getVolume(*config.cluster), 1)
                : 0U;
}

} // namespace ptxjit::runtime
