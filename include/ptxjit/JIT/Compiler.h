//===- Compiler.h - From a parsed kernel to machine code ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Free of MLIR, so that the runtime's files compile quickly. Every function
// here is thread-safe.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_JIT_COMPILER_H
#define PTXJIT_JIT_COMPILER_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Frontend/Parse.h"
#include "ptxjit/JIT/MachineCode.h"
#include "ptxjit/JIT/Plan.h"
#include "ptxjit/JIT/Remark.h"
#include "ptxjit/Pipeline/CompileOptions.h"

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace ptxjit {

/// A 32-bit word of the const window.
struct KnownConstant {
  uint32_t offset = 0;
  int32_t value = 0;

  auto operator<=>(const KnownConstant &) const = default;
};

/// As `#ptx.known_texture`.
struct KnownTexture {
  bool isReference = false;
  uint64_t offset = 0;
  abi::TextureFormat format = {};

  auto operator<=>(const KnownTexture &) const = default;
};

struct CompileRequest {
  const ParsedModule &module;
  const KernelInfo &kernel;
  BlockShape block;
  const CompileOptions &options;
  /// For each 32-bit word of the parameters, a power of two that divides it in
  /// every launch of the code. The list may end early.
  llvm::ArrayRef<unsigned> multiples = {};
  /// Likewise, its value in every launch, or -1.
  llvm::ArrayRef<int> values = {};
  /// What memory holds in every launch, in order.
  llvm::ArrayRef<KnownConstant> constants = {};
  llvm::ArrayRef<KnownTexture> textures = {};
  Plan plan = {};
  /// Whether the result is to name other plans.
  bool wantsAlternatives = false;
};

/// Whether `kernel` is compiled as at -O0, whatever the options say.
bool isTooLargeToOptimize(const KernelInfo &kernel);

/// A kernel's symbol starts with this, as it may have the name of a function
/// that generated code calls.
inline constexpr const char *kKernelSymbolPrefix = "ptx_";

/// A relocatable object file that holds one kernel.
struct KernelObject {
  std::string bytes;
  std::string symbol;
  abi::KernelLayout layout;
  Choices choices = {};
  /// What `findFunctionLines` gave when it was compiled. The lines that the
  /// code and its layout name count from there.
  std::vector<uint32_t> functionLines = {};
  /// If not empty, further object files: functions that were cut out of a large
  /// kernel, and the routines that all its code calls.
  std::string regions = {}, routines = {};
};

/// Fails if `options` name an unknown CPU or a value out of range, or, where
/// the code is `toRun`, a CPU with instructions that the host lacks.
llvm::Error checkOptions(const CompileOptions &options, bool toRun);

/// Starts a job on another thread, or else says that it has not.
using StartAside = llvm::function_ref<bool(llvm::unique_function<void()>)>;

/// `startAside` may be given a part of the work, which this waits for. The code
/// is the same without it.
llvm::Expected<KernelObject> compileKernel(const CompileRequest &request,
                                           StartAside startAside = nullptr);

/// What the option `remarks`, which must be set, would print.
llvm::Expected<std::vector<Remark>>
collectRemarks(const CompileRequest &request);

/// A kernel in executable memory.
struct LoadedKernel {
  abi::KernelEntry entry = nullptr;
  abi::KernelLayout layout;
  /// Keeps `entry` mapped.
  std::shared_ptr<void> code;
  MachineCode text;
};

/// Gives the host function of a name, or null.
using HostFunctionLookup =
    llvm::function_ref<abi::HostFunction(llvm::StringRef)>;

/// An object that is compiled for a debugger is also shown to it.
llvm::Expected<LoadedKernel> loadKernel(const KernelObject &object,
                                        HostFunctionLookup lookup);

/// The PTX line of the instruction at `address` in `code`, which was compiled
/// for `request`, or 0. This compiles the kernel again, with a line table, so
/// that kernels that never fault do not pay for one.
unsigned findLine(const CompileRequest &request, const MachineCode &code,
                  const char *address);

/// Lets `perf` name the code of `kernel`, which was loaded from `object`.
void announceToPerf(const KernelObject &object, const LoadedKernel &kernel);

} // namespace ptxjit

#endif // PTXJIT_JIT_COMPILER_H
