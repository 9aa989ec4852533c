//===- CompileOptions.h - What decides a kernel's code --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PIPELINE_COMPILEOPTIONS_H
#define PTXJIT_PIPELINE_COMPILEOPTIONS_H

#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Transforms/UnrollOptions.h"

#include <array>
#include <cstdint>
#include <string>
#include <tuple>

namespace ptxjit {

/// The kinds of bug that are looked for.
struct Checks {
  bool memory = false;
  bool race = false;
  bool sync = false;
  bool init = false;
  bool leak = false;

  /// Whether some check needs kernels to report what they do.
  bool watchesKernels() const { return memory || race || sync || init; }
  bool operator==(const Checks &) const = default;
};

/// No option but `truncatesMad`, `exact` and `debug` changes a result.
struct CompileOptions {
  /// From 0 to 3.
  unsigned optLevel = 2;
  /// A CPU as LLVM names it; empty for the host.
  std::string cpu;
  /// Threads in a gang: a power of two up to `abi::kMaxGangWidth`, or 0 to let
  /// the compiler choose.
  unsigned vectorWidth = 0;
  /// Each thread's stack, for recursion and `alloca`.
  unsigned stackBytes = 16 * 1024;
  /// Whether `mad.f32` in sm_1x code truncates its product, as on such a GPU.
  bool truncatesMad = false;
  /// Whether results have a GPU's bits even where PTX leaves them open.
  bool exact = false;

  /// The options of `ptx-unroll`; `UnrollMode::parse` reads the first.
  std::string unroll = "auto";
  unsigned unrollThreshold = kUnrollThreshold;
  bool unrollIgnorePragmas = false;
  UnrollStrategy unrollStrategy = UnrollStrategy::Remainder;

  Checks checks;
  /// Whether the kernel reports to the profiler.
  bool profile = false;
  /// Whether a debugger can step through the kernel.
  bool debug = false;
  /// Whether the runtime decides the order of any kernel's warps.
  bool alwaysResumable = false;
  /// Whether the verifiers run after every pass.
  bool verify = false;

  /// Whether to say on standard error what stayed slow and why, which
  /// optimisations fired, and where compile time went.
  bool remarks = false;
  bool statistics = false;
  bool timePasses = false;

  /// Every option that changes the code, for the cache's key.
  auto getCodeChoices() const {
    return std::tie(optLevel, cpu, vectorWidth, stackBytes, truncatesMad, exact,
                    unroll, unrollThreshold, unrollIgnorePragmas,
                    unrollStrategy, checks.memory, checks.race, checks.sync,
                    checks.init, profile, debug, alwaysResumable, verify);
  }
  bool hasProbes() const { return profile || checks.watchesKernels(); }
  /// A cached kernel would print nothing, and name the files of another run.
  bool isCacheable() const { return !remarks && !timePasses && !debug; }
  /// Gives the same code, and prints nothing.
  CompileOptions withoutReports() const {
    CompileOptions quiet = *this;
    quiet.remarks = quiet.statistics = quiet.timePasses = false;
    return quiet;
  }

  bool operator==(const CompileOptions &) const = default;
};

struct CacheOptions {
  bool disabled = false;
  /// Empty for `ptx-jit` in the user's cache folder.
  std::string directory;
  unsigned maxBytes = 256U << 20;
};

/// The block extents that code is specialised for. An extent of 0 is read at
/// run time, so {0, 1, 1} runs any one-dimensional block and {0, 0, 0} any at
/// all.
using BlockShape = std::array<uint32_t, 3>;

/// The points at which the compiler can show a kernel.
enum class EmitStage : uint8_t {
  PtxDialect,
  Unrolled,
  Masked,
  Vector,
  LLVM,
  Assembly
};

} // namespace ptxjit

#endif // PTXJIT_PIPELINE_COMPILEOPTIONS_H
