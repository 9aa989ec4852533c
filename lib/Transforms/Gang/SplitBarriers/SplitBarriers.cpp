//===- SplitBarriers.cpp - Cut a kernel where it waits --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Agreement.h"
#include "Counters.h"
#include "RegionBuilder.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SPLITBARRIERS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {
struct SplitBarriersPass : ptxjit::impl::SplitBarriersBase<SplitBarriersPass> {
  using Base::Base;

  void transform() override {
    func::FuncOp kernel = getOperation();
    shareCounters(kernel);
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    if (!resumable)
      agreeOnLoads(kernel, order, shapes);
    RegionPartition partition(kernel, order, shapes, resumable);
    if (ptx::Kernel(kernel).wantsRemarks())
      emitRemark(kernel.getLoc())
          << "threads run in gangs of " << ptx::Kernel(kernel).getGang().width
          << (partition.isResumable() ? ", under the scheduler, as they may "
                                        "wait for each other apart"
                                      : "");
    ptx::count(kernel, partition.isResumable()
                           ? ptx::Optimization::ResumableKernels
                           : ptx::Optimization::DirectKernels);
    if (partition.isResumable())
      buildResumableKernel(kernel, partition, shapes);
    else
      buildDirectKernel(kernel, partition, shapes);
    simplify(kernel);
  }
};
} // namespace
