//===- Stages.h - What a function may hold at each stage ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_STAGES_H
#define PTXJIT_DIALECT_PTX_STAGES_H

#include "ptxjit/Dialect/PTX/PTXAttrs.h"

namespace ptxjit::ptx {

inline Stage getStage(mlir::func::FuncOp function) {
  auto stage = getFact<StageAttr>(function);
  return stage ? stage.getValue() : Stage::Thread;
}

/// Checks that `function` has all that its stage needs, and no op that should
/// be gone by then.
mlir::LogicalResult verifyStage(mlir::func::FuncOp function);

/// Checks that `function` holds no op that must be gone by `stage`, apart from
/// those that `pass` is about to lower.
mlir::LogicalResult verifyLowered(mlir::func::FuncOp function, Stage stage,
                                  llvm::StringRef pass = {});

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_STAGES_H
