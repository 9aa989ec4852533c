//===- Pipeline.cpp - The passes, in their order --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Pipeline/Pipeline.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Transforms/Passes.h"

using namespace mlir;
using namespace ptxjit;

/// The width of a gang, or 0 to have it chosen.
static unsigned getWidth(const CompileOptions &options) {
  if (options.profile)
    return abi::kWarpSize;
  if (options.debug)
    return 1;
  return options.alwaysResumable ? std::min(options.vectorWidth, abi::kWarpSize)
                                 : options.vectorWidth;
}

void ptxjit::addStage(OpPassManager &pm, const PipelineRequest &request,
                      EmitStage stage) {
  const CompileOptions &options = request.options;
  unsigned level = options.optLevel;
  auto onFunctions = [&](std::unique_ptr<Pass> pass) {
    pm.addNestedPass<func::FuncOp>(std::move(pass));
  };
  switch (stage) {
  case EmitStage::PtxDialect:
  case EmitStage::Assembly:
    return;

  case EmitStage::Unrolled:
    // Up to the choice of fused operations, only `exact` may matter.
    pm.addPass(createInline());
    onFunctions(createSimplify());
    onFunctions(createPromoteVariables());
    onFunctions(createFuseMultiplyAdd());
    if (options.exact)
      onFunctions(createLowerExact());
    onFunctions(createChooseApproximations({options.exact}));

    if (const Checks &checks = options.checks; options.hasProbes())
      onFunctions(
          createInsertProbes({.bounds = checks.memory,
                              .accesses = options.profile || checks.init,
                              .races = checks.race,
                              .synchronization = checks.race || checks.sync,
                              .paramBytes = request.paramBytes}));
    if (level == 0 && !options.hasProbes() && !options.debug)
      pm.addPass(createShareSamplers());
    onFunctions(createExpandTextures());
    onFunctions(createCheckAlignment());
    onFunctions(createUntangleFlow());
    pm.addPass(createLowerCalls({options.stackBytes}));
    onFunctions(createOrderWarpgroups());
    onFunctions(createLowerMbarriers());
    onFunctions(createSpecialize({llvm::to_vector(request.block),
                                  getWidth(options), /*jam=*/level >= 2,
                                  request.parts, request.alternatives,
                                  /*compact=*/level == 0}));
    onFunctions(createUnroll(
        {level == 0 && options.unroll == "auto" ? "off" : options.unroll,
         options.unrollThreshold, options.unrollIgnorePragmas,
         options.unrollStrategy}));
    return;

  case EmitStage::Masked:
    if (level >= 2) {
      onFunctions(createSerializeWalks());
      onFunctions(createScalarizeLanes());
      onFunctions(createVersionBlocks());
    }
    // The barriers that interleaving adds would stop it.
    onFunctions(createDeferReductions());
    if (level >= 2)
      onFunctions(createInterleaveLoops());
    if (level >= 1)
      onFunctions(createGroupRemainders());
    if (level >= 2) {
      onFunctions(createGroupRows());
      onFunctions(createMergeAccesses());
      onFunctions(createPrefetch());
      onFunctions(createDropFlushes());
    }
    onFunctions(createSplitBarriers({options.alwaysResumable}));
    if (level >= 2) {
      onFunctions(createSplitGangLoops());
      onFunctions(createVersionLoops());
    }
    onFunctions(createDivergenceToMask());
    return;

  case EmitStage::Vector:
    pm.addPass(createVectorize({/*compact=*/level == 0}));
    if (level >= 2)
      onFunctions(createSchedule());
    pm.addPass(createExpandMath());
    return;

  case EmitStage::LLVM:
    pm.addPass(createConvertToLLVM());
    return;
  }
}

void ptxjit::buildPipeline(OpPassManager &pm, const PipelineRequest &request,
                           EmitStage last) {
  for (EmitStage stage : {EmitStage::Unrolled, EmitStage::Masked,
                          EmitStage::Vector, EmitStage::LLVM})
    if (stage <= last)
      addStage(pm, request, stage);
}
