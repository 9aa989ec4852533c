//===- Explain.cpp - Why a value has no shape -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Explain.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Target/Budgets.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ptxjit;

/// The values that `value` is computed from or chosen among.
static SmallVector<Value> getSources(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return llvm::map_to_vector<6>(
        argument.getOwner()->getUses(), [&](BlockOperand &edge) {
          return getIncomingValue(edge, argument.getArgNumber());
        });
  Operation *op = value.getDefiningOp();
  if (!isMemoryEffectFree(op) || isa<ptx::BlendOp>(op))
    return {};
  return op->getOperands();
}

static StringRef describeOrigin(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || isa<ptx::BlendOp, arith::SelectOp>(op))
    return "on which way each thread went";
  if (auto load = dyn_cast<ptx::LoadOp>(op))
    return load.getSpace() == ptx::Space::Frame
               ? "on a value that each thread kept while it waited"
               : "on the value loaded";
  if (isa<arith::MulIOp>(op))
    return "on the thread index times a run-time value";
  if (isa<arith::CmpIOp>(op))
    return "on a comparison of the thread index";
  return isMemoryEffectFree(op) ? "on the thread index in a non-linear way"
                                : "on a result that differs for each thread";
}

std::string ptxjit::explainVariation(const ShapeAnalysis &shapes, Value value) {
  // The nearest value that lost its shape although its sources had one.
  SetVector<Value> seen;
  seen.insert(value);
  for (size_t i = 0; i < std::min(seen.size(), budget::kExplainedValues); ++i) {
    auto varying =
        llvm::filter_to_vector(getSources(seen[i]), [&](Value source) {
          return shapes.get(source).isVarying();
        });
    if (varying.empty())
      return llvm::formatv("depends {0}, at line {1}", describeOrigin(seen[i]),
                           ptx::getLine(seen[i].getLoc()));
    seen.insert_range(varying);
  }
  return "depends on which way each thread went";
}
