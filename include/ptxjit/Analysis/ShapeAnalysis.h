//===- ShapeAnalysis.h - The lane shape of every value --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_SHAPEANALYSIS_H
#define PTXJIT_ANALYSIS_SHAPEANALYSIS_H

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Analysis/LaneShape.h"

namespace ptxjit {

/// Finds the `LaneShape` of each value of a specialised kernel, and where lanes
/// that have diverged meet. MLIR's data-flow framework is not used, as it has
/// no notion of a value that depends on the path that a lane took.
class ShapeAnalysis {
public:
  using OpFilter = llvm::function_ref<bool(mlir::Operation *)>;

  /// For one thread's program, whose loops are normalised. Gangs run one after
  /// another, and memory may change in between, so they read one value from one
  /// address only by the weak loads for which the caller says `isAgreed`.
  /// Lanes may perform the ops for which it says `isOutOfStep` at any time.
  ShapeAnalysis(mlir::func::FuncOp kernel, const FlowOrder &order,
                OpFilter isAgreed = {}, OpFilter isOutOfStep = {})
      : ShapeAnalysis(kernel, &order, isAgreed, isOutOfStep) {}
  /// For masked code, in which all lanes take every branch together.
  explicit ShapeAnalysis(mlir::func::FuncOp kernel)
      : ShapeAnalysis(kernel, nullptr, {}, {}) {}

  const ShapeLattice &getLattice() const { return lattice; }
  LaneShape get(mlir::Value value) const;

  /// The largest group of threads that leave `block` by the same edge.
  Level getBranchAgreement(mlir::Block *block) const;
  /// Whether lanes of one gang can reach `block` by different ways.
  bool isDivergentJoin(mlir::Block *block) const {
    return joins.lookup(block) > Level::Gang;
  }
  /// Whether lanes of one gang can leave a loop for `block` at different times.
  bool isStaggeredExit(mlir::Block *block) const {
    return staggeredExits.contains(block);
  }
  /// Whether they can leave `loop` so. Not for masked code.
  bool isDivergentLoop(FlowOrder::Loop *loop) const;

private:
  ShapeAnalysis(mlir::func::FuncOp kernel, const FlowOrder *order,
                OpFilter isAgreed, OpFilter isOutOfStep);

  void visit(mlir::Block *block);
  void visitArgument(mlir::BlockArgument argument);
  void visitBranch(mlir::Block *block);
  LaneShape compute(mlir::Operation *op, mlir::Type type) const;
  LaneShape computeLoad(ptx::LoadOp load, mlir::Type type) const;
  bool startsDivision(mlir::Operation *op) const;
  void update(mlir::Value value, const LaneShape &shape);

  ptx::Kernel kernel;
  ShapeLattice lattice;
  const FlowOrder *order;
  /// Valid only during construction.
  OpFilter isAgreed, isOutOfStep;
  llvm::DenseMap<mlir::Value, LaneShape> shapes;
  llvm::DenseMap<mlir::Block *, Level> traced, joins;
  llvm::DenseSet<mlir::Block *> staggeredExits;
  llvm::DenseSet<mlir::Block *> visited, staleBlocks;
  llvm::DenseSet<mlir::Operation *> staleOps;
};

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_SHAPEANALYSIS_H
