//===- Quotients.h - Values that runs of lanes share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_QUOTIENTS_H
#define PTXJIT_ANALYSIS_QUOTIENTS_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

#include "llvm/ADT/MapVector.h"

namespace ptxjit {

/// Finds where a flat index is divided by a constant, as a division or as the
/// products and shifts that compilers put in its place. Such a *quotient* has
/// no shape, yet long *rows* of lanes share it. For a remainder, it is the
/// quotient that goes with it. All of this is only a guess.
class Quotients {
public:
  Quotients(const FlowOrder &order, const ShapeAnalysis &shapes);

  /// The ops, in order.
  auto getAll() const { return rows.keys(); }
  unsigned getRowLength(mlir::Operation *op) const { return rows.lookup(op); }
  /// How many rows of `ops` end within a gang, on average.
  double countRowEnds(llvm::ArrayRef<mlir::Operation *> ops) const;

  /// The quotients that alone keep `address` from having a shape, if any do.
  llvm::SmallVector<mlir::Operation *> findBehind(mlir::Value address) const;

private:
  mlir::IntegerAttr sample(mlir::Value value, int64_t lane,
                           unsigned &room) const;
  unsigned measureRow(mlir::Operation *op) const;

  const ShapeAnalysis &shapes;
  llvm::MapVector<mlir::Operation *, unsigned> rows;
  /// The values that follow from quotients and uniform values alone.
  llvm::DenseSet<mlir::Value> shared;
};

bool isRemainder(mlir::Operation *op);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_QUOTIENTS_H
