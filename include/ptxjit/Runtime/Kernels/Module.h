//===- Module.h - Programs loaded on a device -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_KERNELS_MODULE_H
#define PTXJIT_RUNTIME_KERNELS_MODULE_H

#include "ptxjit/Runtime/Devices/Device.h"
#include "ptxjit/Runtime/Kernels/Occupancy.h"
#include "ptxjit/Runtime/Loading/Program.h"

#include <atomic>
#include <map>
#include <mutex>

namespace ptxjit::runtime {

class Module;
class Specializer;
struct KernelVariant;
struct Profile;

struct LaunchConfig {
  Dim3 grid = {1, 1, 1};
  Dim3 block = {1, 1, 1};
  uint32_t dynamicSharedBytes = 0;
  /// Whether the blocks may all wait for each other.
  bool cooperative = false;
  /// What a kernel that is compiled for the profiler adds its counts to.
  Profile *profile = nullptr;
};

/// A library's setting holds for a kernel in all contexts, except those in
/// which the function has its own.
enum class SettingScope : uint8_t { Library, Function };

/// An entry point. It is compiled for each block shape at the first launch
/// with that shape. Thread-safe.
class PTXJIT_API Kernel {
public:
  Kernel(Module &module, const KernelInfo &info);
  ~Kernel();

  Module &getModule() const { return module; }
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
  /// Takes the library's settings from `other`, and forgets its own.
  void inheritSettings(const Kernel &other);
  /// For each thread, on the GPU that the device stands in for.
  uint32_t estimateRegisters() const;
  Occupancy getOccupancy(uint32_t threads, uint32_t dynamicSharedBytes) const;

  /// Fails if `config` is past a limit.
  Error check(const LaunchConfig &config) const;
  /// Checks `config`, and finds or compiles the code for it and `params`.
  /// `stackBytes` is what the program would need on a GPU.
  Result<KernelVariant *> prepare(const LaunchConfig &config,
                                  std::span<const char> params,
                                  uint32_t stackBytes = 0);
  /// The size of the machine code that `prepare` gives.
  Result<size_t> getCodeBytes(const LaunchConfig &config,
                              std::span<const char> params);

  /// Later launches are compiled with `options` in place of the device's.
  void setCompileOptions(const CompileOptions &options);

private:
  template <typename T>
  class Setting {
  public:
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

  Module &module;
  const KernelInfo &info;
  Setting<uint32_t> maxDynamicSharedBytes;
  Setting<int> sharedCarveout{-1};
  /// 0 until it has been estimated.
  mutable std::atomic<uint32_t> registers = 0;

  std::mutex mutex;
  CompileOptions compileOptions;
  std::unique_ptr<Specializer> specializer;
  std::vector<std::unique_ptr<KernelVariant>> variants;
  /// Compiled with earlier options, and perhaps still running.
  std::vector<std::unique_ptr<KernelVariant>> retired;
};

/// A program with memory for its variables. A launch keeps it alive.
class PTXJIT_API Module : public std::enable_shared_from_this<Module> {
public:
  static Result<std::shared_ptr<Module>> load(Device &device, Program program);
  ~Module();

  Device &getDevice() const { return device; }
  const Program &getProgram() const { return program; }
  char *getWindow(Segment segment) const {
    return segment == Segment::Global ? globals : constants;
  }

  Result<Kernel *> getKernel(std::string_view name);
  Result<std::span<char>> getVariable(std::string_view name) const;
  bool hasManagedVariables() const;
  /// Gives all variables but the managed ones their initial values again.
  void resetVariables();

  /// Until it is given a context, it belongs to all.
  bool belongsTo(uint64_t context) const {
    return !contextId || contextId == context;
  }
  void setContextId(uint64_t context) { contextId = context; }
  bool isInLibrary() const { return inLibrary; }

private:
  friend class Library;

  Module(Device &device, Program program);

  Error allocateWindow(Segment segment, char *&window);
  void initializeWindow(const SegmentInfo &segment, char *window) const;

  Device &device;
  Program program;
  char *globals = nullptr;
  char *constants = nullptr;
  std::map<std::string_view, Kernel> kernels;
  std::atomic<uint64_t> contextId = 0;
  bool inLibrary = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_KERNELS_MODULE_H
