//===- Plan.h - How one loop is unrolled ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_PLAN_H
#define PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_PLAN_H

#include "ExitTest.h"

namespace ptxjit {

struct UnrollPlan {
  enum class Scheme : uint8_t {
    Rolled,
    /// As many copies as `test` runs, and no loop.
    Complete,
    /// A loop over the copies, of which only one can leave by `test`.
    OneTest,
    /// A loop over the copies, each with all its tests.
    EveryTest,
    /// As `UnrollStrategy` describes these.
    Remainder,
    Guarded
  };

  /// How many times the loop's code stands in the result.
  unsigned getInstances() const {
    return copies + (scheme == Scheme::Remainder || scheme == Scheme::Guarded);
  }

  /// Rewrites the loop. `order` may be stale, but not about this loop's blocks.
  void apply(const FlowOrder &order) const;

  mlir::Block *header = nullptr;
  unsigned depth = 0;
  Scheme scheme = Scheme::Rolled;
  unsigned copies = 1;
  ExitTest test;
  /// How often `test` runs, for `Complete` and `OneTest`.
  unsigned testCount = 0;
  /// For `Remainder` and `Guarded`.
  std::optional<Forecast> forecast;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_PLAN_H
