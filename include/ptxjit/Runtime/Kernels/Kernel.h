//===- Kernel.h - An entry point of a module ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_KERNELS_KERNEL_H
#define PTXJIT_RUNTIME_KERNELS_KERNEL_H

#include "ptxjit/Runtime/Kernels/Occupancy.h"
#include "ptxjit/Runtime/Launch/LaunchConfig.h"
#include "ptxjit/Runtime/Loading/Program.h"

#include <atomic>
#include <memory>

namespace ptxjit::runtime {

class Module;
class Variants;
struct HostServices;
struct KernelVariant;

/// What a kernel may call that has a limit for each context.
enum class KernelService : uint8_t { Printf = 1, Heap = 2 };

/// A library's setting holds for a kernel in all contexts, except those in
/// which the function has its own.
enum class SettingScope : uint8_t { Library, Function };

/// In the order of CUDA's attributes. An extent of 0 leaves the shape open.
enum class ClusterSetting : uint8_t {
  Width,
  Height,
  Depth,
  /// Whether a cluster may have more blocks than all GPUs allow.
  MayBeLarge,
  /// It tunes a GPU's scheduler, so it is only kept.
  Policy
};

/// An entry point. It is compiled for each block shape at the first launch
/// with that shape. Thread-safe.
class PTXJIT_API Kernel {
public:
  /// `program` has `info`. If given, `original` is the same kernel in another
  /// module. It must outlive this one, which shares its compiled code.
  Kernel(Module &module, Program program, const KernelInfo &info,
         const Kernel *original = nullptr);
  ~Kernel();

  Module &getModule() const { return module; }
  const Program &getProgram() const { return program; }
  const KernelInfo &getInfo() const { return info; }

  uint32_t getMaxThreadsPerBlock() const;
  uint32_t
  getMaxDynamicSharedBytes(SettingScope scope = SettingScope::Function) const {
    return maxDynamicSharedBytes.get(scope);
  }
  Error setMaxDynamicSharedBytes(uint32_t bytes,
                                 SettingScope scope = SettingScope::Function);
  /// A percentage or -1. It tunes a GPU's cache, so it is only kept.
  int getSharedCarveout(SettingScope scope) const {
    return sharedCarveout.get(scope);
  }
  Error setSharedCarveout(int percentage, SettingScope scope);
  uint32_t getClusterSetting(ClusterSetting which, SettingScope scope) const;
  Error setClusterSetting(ClusterSetting which, int value, SettingScope scope);
  /// Takes the library's settings from `other`, and forgets its own.
  void inheritSettings(const Kernel &other);
  /// For each thread, on the GPU that the device stands in for.
  uint32_t estimateRegisters() const;
  Occupancy getOccupancy(uint32_t threads, uint32_t dynamicSharedBytes) const;
  /// The blocks for each worker that a program should size its grid by. From
  /// then on, that limits cooperative launches.
  uint32_t adviseBlocks(uint32_t threads, uint32_t dynamicSharedBytes) const;

  /// The most blocks that the device and the settings allow in a cluster.
  uint32_t getMaxClusterBlocks() const;
  /// How many clusters of a complete launch can run at once.
  uint32_t countResidentClusters(const LaunchConfig &config) const;
  /// The part of `check` that is about the clusters of a complete launch.
  Error checkCluster(const LaunchConfig &config) const;

  /// Adds what the kernel's directives and settings say of its clusters.
  LaunchConfig complete(LaunchConfig config) const;
  /// Fails if the launch is past a limit.
  Error check(const LaunchConfig &given) const;
  /// Checks `config`, and finds or compiles the code for it and `params`.
  /// `stackBytes` is what the program would need on a GPU.
  Result<KernelVariant *> prepare(const LaunchConfig &config,
                                  std::span<const char> params,
                                  uint32_t stackBytes = 0);
  /// Runs what `prepare` gave for the same complete `config` and `params`, and
  /// waits for it. `id` is the launch's `%gridid`. Better code may take over,
  /// and other code is compiled if memory no longer holds what `variant` relies
  /// on.
  Error run(KernelVariant &variant, const LaunchConfig &config,
            std::span<const char> params, uint32_t id, HostServices &services);

  /// The size of the machine code that `prepare` gives.
  Result<size_t> getCodeBytes(const LaunchConfig &config,
                              std::span<const char> params);

  /// Later launches are compiled with `options` in place of the device's.
  void setCompileOptions(const CompileOptions &options);

private:
  template <typename T>
  class Setting {
  public:
    Setting() = default;
    explicit Setting(T value) : inherited(value), own(value) {}

    T get(SettingScope scope) const {
      return scope == SettingScope::Function && hasOwn ? own : inherited;
    }
    void set(T value, SettingScope scope) {
      (scope == SettingScope::Function ? own : inherited) = value;
      if (scope == SettingScope::Function)
        hasOwn = true;
    }
    void inherit(const Setting &other) {
      inherited = other.inherited.load();
      hasOwn = false;
    }

  private:
    std::atomic<T> inherited;
    std::atomic<T> own;
    std::atomic<bool> hasOwn = false;
  };

  /// Never on the default device, where an estimate refuses no launch.
  bool lacksRegisters(uint32_t threads) const;
  std::optional<Dim3> getRequiredCluster() const;

  Module &module;
  const Program program;
  const KernelInfo &info;
  Setting<uint32_t> maxDynamicSharedBytes;
  Setting<int> sharedCarveout{-1};
  std::array<Setting<uint32_t>, 5> clusterSettings;
  /// 0 until it has been estimated.
  mutable std::atomic<uint32_t> registers = 0;
  mutable std::atomic<bool> hasAdvisedOneBlock = false;

  std::shared_ptr<Variants> variants;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_KERNELS_KERNEL_H
