//===- Pipeline.h - The passes, in their order ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_PIPELINE_PIPELINE_H
#define PTXJIT_PIPELINE_PIPELINE_H

#include "ptxjit/Pipeline/CompileOptions.h"

#include "mlir/Pass/PassManager.h"

namespace ptxjit {

struct PipelineRequest {
  const CompileOptions &options;
  /// As `ptx-specialize` takes it.
  llvm::ArrayRef<unsigned> block;
  /// The size of the kernel's parameters, which only probes need.
  unsigned paramBytes = 0;
  /// As `ptx-specialize` takes them.
  unsigned parts = 1;
  bool alternatives = false;
};

/// Adds the passes that lead to `stage` from the one before it. There are none
/// for the first, which is what the frontend gives, nor for `Assembly`.
void addStage(mlir::OpPassManager &pm, const PipelineRequest &request,
              EmitStage stage);

/// Adds all passes up to `last`.
void buildPipeline(mlir::OpPassManager &pm, const PipelineRequest &request,
                   EmitStage last);

/// Makes every pass, and `ptx-pipeline`, known by name.
void registerPasses();

} // namespace ptxjit

#endif // PTXJIT_PIPELINE_PIPELINE_H
