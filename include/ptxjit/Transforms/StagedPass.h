//===- StagedPass.h - A pass with a contract ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TRANSFORMS_STAGEDPASS_H
#define PTXJIT_TRANSFORMS_STAGEDPASS_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "mlir/Pass/Pass.h"

namespace ptxjit {

/// What a pass needs of each function that it runs on, and what it leaves.
struct Contract {
  /// Reports an error unless `root`, or each function in it, is at a stage from
  /// `first` to `last`, and is ready to be taken to `leaves`.
  mlir::LogicalResult check(mlir::Operation *root, llvm::StringRef pass) const;

  /// Records the stage that the functions have reached.
  void advance(mlir::Operation *root) const;

  ptx::Stage first, last;
  /// No pass takes a function back, so an early stage changes nothing.
  ptx::Stage leaves;
};

/// The base of every pass. StagedPass.td gives it the arguments.
template <typename OpT, ptx::Stage first, ptx::Stage last, ptx::Stage leaves>
class StagedPass : public mlir::OperationPass<OpT> {
protected:
  using mlir::OperationPass<OpT>::OperationPass;

  /// Stands for `runOnOperation`, and runs only where the contract holds.
  virtual void transform() = 0;

private:
  void runOnOperation() final {
    Contract contract{first, last, leaves};
    if (mlir::failed(contract.check(this->getOperation(), this->getArgument())))
      return this->signalPassFailure();
    transform();
    if (!this->getPassState().irAndPassFailed.getInt())
      contract.advance(this->getOperation());
  }
};

} // namespace ptxjit

#endif // PTXJIT_TRANSFORMS_STAGEDPASS_H
