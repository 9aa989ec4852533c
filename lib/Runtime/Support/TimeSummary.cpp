//===- TimeSummary.cpp - Where a process spent its time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TimeSummary.h"

#include "ptxjit/Runtime/Support/Log.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/Support/FormatVariadic.h"

#include <atomic>

namespace ptxjit::runtime {

/// In the order of `Activity`.
static constexpr const char *kActivities[] = {
    "parsing",
    "loading code from the cache",
    "waiting for the first tier",
    "waiting for other code",
    "compiling ahead, in the background",
    "compiling better code, in the background",
    "running the first tier",
    "running other code"};

namespace {
struct Total {
  std::atomic<uint64_t> count;
  std::atomic<double> seconds;
};
} // namespace

static Total totals[std::size(kActivities)];

void noteTime(Activity activity, Seconds time) {
  Total &total = totals[llvm::to_underlying(activity)];
  ++total.count;
  total.seconds += time.count();
}

/// This runs after the program's own handlers and destructors.
[[gnu::destructor]] static void logSummary() {
  std::string lines;
  for (auto [name, total] : llvm::zip(kActivities, totals))
    if (uint64_t count = total.count)
      lines += llvm::formatv("\n  {0,10:f1} ms {1,7} x  {2}",
                             1000 * total.seconds.load(), count, name);
  if (!lines.empty())
    log("where the time went:" + lines);
}

} // namespace ptxjit::runtime
