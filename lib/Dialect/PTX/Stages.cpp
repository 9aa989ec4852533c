//===- Stages.cpp - What a function may hold at each stage ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Stages.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Lifetime;
using ptx::Stage;

/// Nothing for an op that is still there when LLVM takes over.
static std::optional<Lifetime> getLifetime(Operation *op, Stage now) {
  if (auto transient = dyn_cast<ptx::TransientOpInterface>(op))
    return transient.getLifetime();
  // Vector code calls routines of its own.
  if (isa<func::CallOp>(op) && now < Stage::Vector)
    return Lifetime{Stage::Lowering, "ptx-lower-calls"};
  if (isa_and_present<ptx::PTXDialect>(op->getDialect()))
    return Lifetime{Stage::Masked, "ptx-vectorize"};
  return std::nullopt;
}

LogicalResult ptx::verifyLowered(func::FuncOp function, Stage stage,
                                 StringRef pass) {
  Stage now = getStage(function);
  for (Operation &op : function.getOps()) {
    std::optional<Lifetime> lifetime = getLifetime(&op, now);
    if (lifetime && lifetime->last < stage && lifetime->loweredBy != pass)
      return op.emitOpError()
             << "must be lowered by '" << lifetime->loweredBy
             << "' before stage '" << stringifyStage(stage) << "'";
  }
  return success();
}

LogicalResult ptx::verifyStage(func::FuncOp function) {
  Stage stage = getStage(function);
  auto refuse = [&] {
    return function.emitError()
           << "a function at stage '" << stringifyStage(stage) << "' ";
  };
  if (stage == Stage::LLVM)
    return refuse() << "must be an 'llvm.func'";
  if (stage >= Stage::Gang && stage < Stage::Vector) {
    if (!function->hasAttr(GangAttr::name))
      return refuse() << "needs '" << GangAttr::name << "'";
    if (function.isExternal() || function.getNumArguments() ||
        function.getNumResults())
      return refuse() << "needs a body, and has no arguments or results";
  }
  return verifyLowered(function, stage);
}
