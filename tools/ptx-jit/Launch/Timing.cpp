//===- Timing.cpp - Timing a launch ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

#include <cmath>

namespace ptxjit::cli {

Error RunTimes::sample(Launch &launch, size_t count,
                       std::chrono::milliseconds duration) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kMinRuns = 5, kMaxRuns = 10000;
  // The first run starts threads and touches pages.
  launch.restoreInputs();
  if (Error error = launch.run())
    return error;
  Clock::time_point end = Clock::now() + duration;
  size_t least = count ? count : kMinRuns;
  size_t most = count ? count : kMaxRuns;
  while (runs.size() < least || (runs.size() < most && Clock::now() < end)) {
    launch.restoreInputs();
    if (Error error =
            measure(runs.emplace_back(), [&] { return launch.run(); }))
      return error;
  }
  llvm::sort(runs);
  return Error::success();
}

double RunTimes::getQuantile(double fraction) const {
  double position = fraction * static_cast<double>(runs.size() - 1);
  auto below = static_cast<size_t>(position);
  return std::lerp(runs[below], runs[std::min(below + 1, runs.size() - 1)],
                   position - static_cast<double>(below));
}

} // namespace ptxjit::cli
