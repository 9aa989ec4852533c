//===- Induction.h - Counters of normalised loops -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_INDUCTION_H
#define PTXJIT_ANALYSIS_INDUCTION_H

#include "ptxjit/Analysis/FlowOrder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace ptxjit {

/// Looks through the arguments of blocks that have one edge into them.
mlir::Value getSource(mlir::Value value);

/// An argument of a loop's header that grows by the same amount each time.
struct Induction {
  mlir::Value start, step;
  /// Its value in the next iteration.
  mlir::Value next;
};

std::optional<Induction> findInduction(FlowOrder::Loop *loop,
                                       mlir::BlockArgument argument);

/// A thread goes round again only if `counter stays limit`.
struct LoopTest {
  Induction counter;
  /// Whether the counter's next value is compared, or this iteration's.
  bool afterStep = false;
  mlir::arith::CmpIPredicate stays{};
  /// Defined outside the loop.
  mlir::Value limit;
};

/// The test in front of the loop's latch, if it compares a counter.
std::optional<LoopTest> findLoopTest(FlowOrder::Loop *loop);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_INDUCTION_H
