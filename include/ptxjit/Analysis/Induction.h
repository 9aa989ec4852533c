//===- Induction.h - Counters of normalised loops -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_INDUCTION_H
#define PTXJIT_ANALYSIS_INDUCTION_H

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit {

/// Looks through the arguments of blocks that have one edge into them.
mlir::Value getSource(mlir::Value value);

/// Whether `values` follow by elementwise ops from those that `isGiven`. The
/// search gives up after `limit` values.
bool followFrom(llvm::ArrayRef<mlir::Value> values, size_t limit,
                llvm::function_ref<bool(mlir::Value)> isGiven);

/// What `op`, which has one result, gives for constant `operands`; or null.
mlir::Attribute evaluate(mlir::Operation *op,
                         llvm::ArrayRef<mlir::Attribute> operands);

bool isUnsigned(mlir::arith::CmpIPredicate predicate);
bool isEquality(mlir::arith::CmpIPredicate predicate);
/// The predicate that gives the same result with its operands exchanged.
mlir::arith::CmpIPredicate mirror(mlir::arith::CmpIPredicate predicate);

/// An argument of a loop's header, plus or minus values that the loop does not
/// change.
struct CounterSum {
  static std::optional<CounterSum> match(FlowOrder::Loop *loop,
                                         mlir::Value value);

  /// Builds the same sum on `start`, in place of the argument.
  mlir::Value build(ptx::IntBuilder &b, mlir::Value start) const;

  struct Term {
    mlir::Value value;
    bool isSubtracted;
  };
  mlir::BlockArgument argument;
  /// The last to be added comes first.
  llvm::SmallVector<Term, 1> terms;
};

/// An argument of a loop's header that grows by the same amount each time.
/// `ptx-normalize-loops` makes one addition of any other way to step it.
struct Induction {
  mlir::Value start, step;
  /// Its value in the next iteration.
  mlir::Value next;
};

std::optional<Induction> findInduction(FlowOrder::Loop *loop,
                                       mlir::BlockArgument argument);

/// A thread stays in the loop only if `value stays limit`.
struct LoopTest {
  /// Whether the counter's next value is what is compared.
  bool isAfterStep() const { return value == counter.next; }

  Induction counter;
  /// `sum` says how this follows from the counter.
  mlir::Value value;
  CounterSum sum;
  mlir::arith::CmpIPredicate stays{};
  /// Defined outside the loop.
  mlir::Value limit;
};

/// Finds the counter that `condition` compares, in either operand and perhaps
/// negated. The loop goes on where the condition is `staysOn`.
std::optional<LoopTest> matchLoopTest(FlowOrder::Loop *loop,
                                      mlir::Value condition, bool staysOn);

/// The test in front of the loop's latch, if it compares a counter's value in
/// this iteration or the next.
std::optional<LoopTest> findLoopTest(FlowOrder::Loop *loop);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_INDUCTION_H
