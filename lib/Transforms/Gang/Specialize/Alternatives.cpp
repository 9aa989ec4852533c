//===- Alternatives.cpp - Widths that are worth timing --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace ptxjit;

static bool polls(func::FuncOp original) {
  OwningOpRef<func::FuncOp> kernel = original.clone();
  normalizeLoops(*kernel);
  return !findPollingLoops(FlowOrder(kernel->getBody())).empty();
}

std::optional<SmallVector<int32_t>>
ptxjit::findOtherWidths(func::FuncOp function, const CostModel &costs) {
  bool hasLoop = !findLoopHeaders(function.getBody()).empty();
  if (hasLoop && polls(function))
    return std::nullopt;
  if (seesWarp(function))
    return SmallVector<int32_t>();

  ptx::Kernel kernel(function);
  unsigned width = kernel.getGang().width;
  unsigned vector = costs.vectorLanes;
  // The cost model knows least about loops that lanes leave apart, which decide
  // between scalars and vectors. A winner has neighbours of its own.
  SmallVector<unsigned> widths;
  if (width == 1)
    widths = {vector};
  else if (width <= vector)
    widths = {2 * width};
  else
    widths = {width / 2, 2 * width};
  if (width > 1 && width <= 2 * vector && hasLoop &&
      llvm::none_of(llvm::make_pointer_range(function.getOps()),
                    ptx::isBarrier))
    widths.push_back(1);

  unsigned least = needsLockstep(function) ? abi::kWarpSize : 1;
  unsigned threads = kernel.getThreads().value_or(abi::kWarpSize);
  size_t ops = countOps(function.getBody());
  SmallVector<int32_t> others;
  for (unsigned other : widths)
    if (other >= least && other <= abi::kMaxGangWidth && threads % other == 0 &&
        (other < width || ops * (other / vector) <= 2 * budget::kTwoChunkOps))
      others.push_back(static_cast<int32_t>(other));
  return others;
}
