//===- PrintShapes.cpp - Report lane shapes as remarks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/Support/ScopedPrinter.h"

namespace ptxjit {
#define GEN_PASS_DEF_PRINTSHAPES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {
struct PrintShapesPass : ptxjit::impl::PrintShapesBase<PrintShapesPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    for (Operation &op : kernel.getOps())
      if (op.hasAttr("show") && op.getNumResults())
        emitRemark(op.getLoc(), llvm::to_string(shapes.get(op.getResult(0))));
  }
};
} // namespace
