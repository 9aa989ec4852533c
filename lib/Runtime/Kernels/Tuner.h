//===- Tuner.h - Timing a hot kernel's plans against each other -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Once a kernel has run for long enough to pay for it, a *challenger* is
// compiled for another plan. It and the best code so far then take turns at the
// program's own work, so nothing runs twice. A long launch is cut into slices,
// since neighbouring blocks are the most alike. Other launches are paired with
// the next one of the same grid.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_TUNER_H
#define PTXJIT_LIB_RUNTIME_KERNELS_TUNER_H

#include "Runtime/Launch/GridLaunch.h"
#include "Runtime/Support/TimeSummary.h"
#include "ptxjit/JIT/Plan.h"

#include "llvm/ADT/ArrayRef.h"

#include <mutex>

namespace ptxjit::runtime {

struct PlannedCode : KernelCode {
  Choices choices;
};

/// Into how many parts the blocks of `config` should be divided, for all
/// `workers` to be busy until the end.
unsigned getPartsToFill(const LaunchConfig &config, unsigned workers);

/// Runs the launches of one specialisation of a kernel. Thread-safe.
class Tuner {
public:
  /// A larger grid might not be countable in parts.
  static constexpr uint64_t kMaxBlocks = 1 << 26;
  /// A kernel must have run this many times as long as its challengers take to
  /// compile.
  static constexpr double kRunTimeFactor = 2;

  struct Compiled {
    /// Outlives the tuner. Null if compiling failed.
    PlannedCode *code;
    Seconds time;
  };

  /// One launch, and what can be done for it.
  struct Launch {
    const LaunchConfig &config;
    unsigned workers;
    /// Whether its blocks may be run in slices, one after another.
    bool mayBeSliced;
    /// Runs some of the program's blocks, and says how long that took.
    llvm::function_ref<Result<Seconds>(PlannedCode &, BlockRange)> run;
    /// Has a plan compiled, and gives nothing until that is done.
    llvm::function_ref<std::optional<Compiled>(Plan)> compile;
    /// Is told of the plans that have been tried, with the fastest first.
    llvm::function_ref<void(llvm::ArrayRef<Plan>)> remember;
  };

  /// `code` was compiled for the first of the `tried` plans.
  Tuner(PlannedCode &code, std::vector<Plan> tried)
      : best(&code), tried(std::move(tried)) {}

  /// Runs each block of `launch` once.
  Error run(const Launch &launch);

private:
  struct Trial {
    PlannedCode *challenger;
    Plan plan;
    /// Launches that fill the workers say nothing about those that do not.
    bool fillsWorkers;
    unsigned launches = 0;
    /// For each pair of runs, the logarithm of the challenger's time for a
    /// block over the best code's.
    std::vector<double> ratios = {};
    /// The first of a pair of whole launches, while the second has yet to come.
    std::optional<std::pair<Dim3, double>> pending = std::nullopt;
  };

  std::optional<Plan> findUntried(const Launch &launch) const;
  void startTrial(const Launch &launch);
  Result<double> measure(const Launch &launch, bool challenger,
                         BlockRange range);
  Error compareSlices(const Launch &launch, uint64_t unit, unsigned pairs);
  Error compareLaunches(const Launch &launch);
  Error continueTrial(const Launch &launch);
  void decide(const Launch &launch);

  std::atomic<PlannedCode *> best;
  /// Guards the rest. A launch that finds it taken just runs the best code.
  std::mutex mutex;
  std::vector<Plan> tried;
  std::optional<Trial> trial;
  Seconds runTime{}, compileTime{};
  /// In the last run.
  Seconds blockTime{};
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_TUNER_H
