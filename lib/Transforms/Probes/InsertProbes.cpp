//===- InsertProbes.cpp - Report to the profiler and the checks -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InsertProbes.h"

namespace ptxjit {
#define GEN_PASS_DEF_INSERTPROBES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

StringRef ptxjit::getInstructionName(Operation *op) {
  auto named = op->getLoc()->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

namespace {
struct InsertProbesPass : ptxjit::impl::InsertProbesBase<InsertProbesPass> {
  using Base::Base;

  void transform() override {
    if (synchronization)
      probeWaits(getOperation());
    probeAccesses(getOperation(),
                  {bounds, accesses, races, synchronization, paramBytes});
  }
};
} // namespace
