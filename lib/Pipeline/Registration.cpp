//===- Registration.cpp - The passes and the pipeline, by name ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Pipeline/Pipeline.h"
#include "ptxjit/Transforms/Passes.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace ptxjit;
namespace cl = llvm::cl;

namespace {
struct Options : PassPipelineOptions<Options> {
  Option<EmitStage> until{
      *this, "until", cl::desc("The last stage, as `ptx-jit --emit` names it"),
      cl::init(EmitStage::LLVM),
      cl::values(
          clEnumValN(EmitStage::Unrolled, "unrolled", "One thread's program"),
          clEnumValN(EmitStage::Masked, "masked", "One gang's program"),
          clEnumValN(EmitStage::Vector, "vector", "Vector code"),
          clEnumValN(EmitStage::LLVM, "llvm", "The LLVM dialect"))};
  Option<unsigned> level{*this, "level", cl::desc("As `ptx-jit -O`"),
                         cl::init(CompileOptions().optLevel)};
  ListOption<unsigned> block{*this, "block", cl::desc("As for ptx-specialize")};
  Option<unsigned> width{*this, "width", cl::desc("As for ptx-specialize")};
  Option<std::string> unroll{*this, "unroll", cl::desc("As for ptx-unroll"),
                             cl::init(CompileOptions().unroll)};
  Option<bool> resumable{*this, "resumable",
                         cl::desc("As for ptx-split-barriers")};
  Option<bool> profile{*this, "profile", cl::desc("As `ptx-jit --profile`")};
};
} // namespace

void ptxjit::registerPasses() {
  registerTransformsPasses();
  registerConversionPasses();
  PassPipelineRegistration<Options>(
      "ptx-pipeline", "Run the passes that ptx-jit runs, in their order",
      [](OpPassManager &pm, const Options &given) {
        CompileOptions options;
        options.optLevel = given.level;
        options.vectorWidth = given.width;
        options.unroll = given.unroll;
        options.alwaysResumable = given.resumable;
        options.profile = given.profile;
        buildPipeline(pm, {options, llvm::to_vector(given.block)}, given.until);
      });
}
