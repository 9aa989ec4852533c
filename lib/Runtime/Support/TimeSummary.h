//===- TimeSummary.h - Where a process spent its time ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_TIMESUMMARY_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_TIMESUMMARY_H

#include <chrono>
#include <cstdint>

namespace ptxjit::runtime {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
public:
  Seconds read() const { return Clock::now() - start; }

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start = Clock::now();
};

enum class Activity : uint8_t {
  Parsing,
  LoadingCode,
  CompilingQuickly,
  CompilingInFull,
  Guessing,
  Improving,
  RunningQuickCode,
  RunningFullCode
};

/// Adds to the summary that ends the log. Without a call, there is none.
void noteTime(Activity activity, Seconds time);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_TIMESUMMARY_H
