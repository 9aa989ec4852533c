//===- Timing.h - Timing a launch -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_PTX_JIT_LAUNCH_TIMING_H
#define PTXJIT_TOOLS_PTX_JIT_LAUNCH_TIMING_H

#include "Launch.h"

#include <chrono>

namespace ptxjit::cli {

inline constexpr Flag kRunsFlag = {
    "--runs", "N", "timed runs (default: as many as fit a fixed time)"};
inline constexpr Flag kJsonFlag = {"--json", "", "report in JSON"};

/// Returns what `work` does.
template <typename Work>
auto measure(double &milliseconds, Work work) {
  auto start = std::chrono::steady_clock::now();
  auto result = work();
  milliseconds = std::chrono::duration<double, std::milli>(
                     std::chrono::steady_clock::now() - start)
                     .count();
  return result;
}

/// The times of a launch's runs, in milliseconds.
class RunTimes {
public:
  /// Times `count` runs on fresh inputs, or if that is 0, as many as fit
  /// `duration`.
  Error sample(Launch &launch, size_t count,
               std::chrono::milliseconds duration);

  size_t size() const { return runs.size(); }
  double getMin() const { return runs.front(); }
  double getMedian() const { return getQuantile(0.5); }
  double getSpread() const { return getQuantile(0.75) - getQuantile(0.25); }

private:
  double getQuantile(double fraction) const;

  /// Sorted.
  std::vector<double> runs;
};

} // namespace ptxjit::cli

#endif // PTXJIT_TOOLS_PTX_JIT_LAUNCH_TIMING_H
