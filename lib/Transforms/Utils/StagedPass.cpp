//===- StagedPass.cpp - A pass with a contract ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Transforms/StagedPass.h"
#include "ptxjit/Dialect/PTX/Stages.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Stage;

static SmallVector<func::FuncOp, 1> getFunctions(Operation *root) {
  if (auto function = dyn_cast<func::FuncOp>(root))
    return {function};
  return llvm::to_vector<1>(cast<ModuleOp>(root).getOps<func::FuncOp>());
}

LogicalResult Contract::check(Operation *root, StringRef pass) const {
  for (func::FuncOp function : getFunctions(root)) {
    auto refuse = [&] {
      return emitError(function.getLoc()) << "'" << pass << "' needs ";
    };
    if (function.isExternal())
      return refuse() << "the body of '" << function.getName() << "'";
    Stage stage = ptx::getStage(function);
    if (stage < first || stage > last) {
      InFlightDiagnostic error = refuse();
      error << "stage '" << stringifyStage(first);
      if (last != first)
        error << "' to '" << stringifyStage(last);
      return error << "', but '" << function.getName() << "' is at stage '"
                   << stringifyStage(stage) << "'";
    }
    if (leaves > stage && failed(ptx::verifyLowered(function, leaves, pass)))
      return failure();
  }
  return success();
}

void Contract::advance(Operation *root) const {
  for (func::FuncOp function : getFunctions(root))
    if (leaves > ptx::getStage(function))
      ptx::setFact<ptx::StageAttr>(function, leaves);
}
