//===- StagedPass.td - A pass with a contract -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TRANSFORMS_STAGEDPASS_TD
#define PTXJIT_TRANSFORMS_STAGEDPASS_TD

include "mlir/Pass/PassBase.td"

/// A pass that `needs` a function at one of some consecutive stages. It
/// `leaves` it at a later one, or else where it was.
class PTX_Pass<string flag, list<string> needs, string leaves = "Thread",
               string operation = "::mlir::func::FuncOp">
    : PassBase<flag, "::ptxjit::StagedPass<" # operation #
          !foldl("", [needs[0], needs[!sub(!size(needs), 1)], leaves], text,
                 stage, text # ", ::ptxjit::ptx::Stage::" # stage) # ">"> {
  list<string> neededStages = needs;
  string leftStage = leaves;
  let dependentDialects = ["::ptxjit::ptx::PTXDialect"];
}

class PTX_ModulePass<string flag, list<string> needs, string leaves = "Thread">
    : PTX_Pass<flag, needs, leaves, "::mlir::ModuleOp">;

#endif // PTXJIT_TRANSFORMS_STAGEDPASS_TD
