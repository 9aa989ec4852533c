//===- Bounds.h - Bounds that hold throughout a block ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_TUNING_BOUNDS_H
#define PTXJIT_LIB_TRANSFORMS_TUNING_BOUNDS_H

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit {

/// An interval, known when a block starts, that holds a value in every thread
/// and iteration. Its ends are `i64`s, and the value is a number in it modulo
/// the width of its type.
struct Bounds {
  mlir::Value low, high;
  /// The interval is right only if all of these hold.
  llvm::SmallSetVector<mlir::Value, 4> conditions;
  /// The ends are at most 2 to this power in size.
  unsigned bits = 0;
  /// What the value varies with.
  bool byThread = false, byBlock = false, byIteration = false;

  void inherit(const Bounds &source);
};

/// Builds the code that computes `Bounds`, in a block that precedes the kernel.
class BoundsBuilder {
public:
  BoundsBuilder(ptx::Kernel kernel, const FlowOrder &order, ptx::IntBuilder &b)
      : kernel(kernel), order(order), b(b) {}

  std::optional<Bounds> get(mlir::Value value);
  /// As `get`, with the conditions under which the value is the very number,
  /// read as signed or unsigned, and far from wrapping.
  std::optional<Bounds> getExact(mlir::Value value, bool isSigned);
  /// A condition under which `predicate` is `wanted` in every thread, or null.
  mlir::Value getAlways(mlir::Value predicate, bool wanted);
  /// The times that every thread in `loop` surely goes round, as the `low` end.
  std::optional<Bounds> countSureBackEdges(FlowOrder::Loop *loop);
  /// Whether `bounds` are right.
  mlir::Value getValidity(const Bounds &bounds);
  /// A condition under which no thread reaches `block`.
  mlir::Value getUnreached(mlir::Block *block);

private:
  struct Hoisted {
    mlir::Value copy;
    bool byBlock = false;
  };

  /// A copy of `value`, if it can be computed when the block starts.
  Hoisted hoist(mlir::Value value);
  std::optional<Bounds> compute(mlir::Value value);
  std::optional<Bounds> computeOp(mlir::Operation *op);
  std::optional<Bounds> computeHull(mlir::ValueRange values);
  std::optional<Bounds> computeInduction(mlir::BlockArgument argument);
  std::optional<Bounds> countBackEdges(FlowOrder::Loop *loop);
  Bounds between(int64_t low, int64_t high);
  Bounds add(Bounds lhs, Bounds rhs);
  Bounds multiply(Bounds lhs, Bounds rhs);
  void requireSmall(Bounds &bounds, bool isSigned);

  ptx::Kernel kernel;
  const FlowOrder &order;
  ptx::IntBuilder &b;
  llvm::DenseMap<mlir::Value, std::optional<Bounds>> known;
  llvm::DenseMap<mlir::Value, Hoisted> hoisted;
  /// The calls of `get` and `hoist` that are under way.
  unsigned depth = 0;
  llvm::DenseMap<mlir::Block *, mlir::Value> unreached;
  mlir::DominanceInfo dominance;
};

/// Whether `value` is computed from `%nctaid`, as the step of a grid-stride
/// loop is.
bool dependsOnGridSize(mlir::Value value);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_TUNING_BOUNDS_H
