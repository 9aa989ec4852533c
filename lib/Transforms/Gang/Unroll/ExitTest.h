//===- ExitTest.h - The branch that counts a loop's trips -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Loops must be in the form that `ptx-normalize-loops` gives.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_EXITTEST_H
#define PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_EXITTEST_H

#include "ptxjit/Analysis/Induction.h"

namespace ptxjit {

/// A branch that every iteration of a loop reaches, and that can leave it.
struct ExitTest {
  static llvm::SmallVector<ExitTest, 2> findAll(const FlowOrder &order,
                                                FlowOrder::Loop *loop);

  mlir::cf::CondBranchOp branch;
  /// The value of the condition with which the loop goes on.
  bool staysOn = false;
  /// Whether it stands in front of the body, as in `while`, and so runs once
  /// more than the body does.
  bool comesFirst = false;
};

/// How often `test` runs until it leaves `loop`, if that follows from constants
/// alone. A count above `limit` is given as `limit + 1`.
std::optional<unsigned> countTests(FlowOrder::Loop *loop, ExitTest test,
                                   unsigned limit);

/// A test whose counter moves towards its limit by a constant step, so that its
/// outcomes can be foreseen.
class Forecast {
public:
  static std::optional<Forecast> match(FlowOrder::Loop *loop, ExitTest exit);

  const LoopTest &getTest() const { return test; }

  /// Whether `createLookAhead` can look that far.
  bool canLookAhead(unsigned tests) const;

  /// Builds a condition that, if true, proves that the next `tests` tests stay
  /// in the loop, given the header's `arguments`.
  mlir::Value createLookAhead(ptx::IntBuilder &b, mlir::ValueRange arguments,
                              unsigned tests) const;

private:
  LoopTest test;
  llvm::APInt step;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_UNROLL_EXITTEST_H
