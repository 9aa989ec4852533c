//===- Agreement.h - One loaded value for all gangs -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H

#include "ptxjit/Analysis/ShapeAnalysis.h"

namespace ptxjit {

/// Makes all gangs get one value from the loads that decide whether they reach
/// a barrier.
class Agreement {
public:
  Agreement(mlir::func::FuncOp kernel, const FlowOrder &order,
            const ShapeAnalysis &shapes);

  llvm::ArrayRef<mlir::Operation *> getLoads() const {
    return loads.getArrayRef();
  }
  bool covers(mlir::Operation *op) const { return loads.contains(op); }
  /// Whether all threads come to each load together, given the shapes that the
  /// agreement would lead to.
  bool isPossible(const FlowOrder &order, const ShapeAnalysis &agreed) const;
  /// Adds the barriers. The flow graph stays as it is.
  void enforce();

private:
  llvm::SetVector<mlir::Block *> getBlocks() const;

  mlir::func::FuncOp kernel;
  llvm::SetVector<mlir::Operation *> loads;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_AGREEMENT_H
