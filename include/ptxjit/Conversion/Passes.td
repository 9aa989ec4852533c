//===- Passes.td - Passes that leave the ptx dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_CONVERSION_PASSES_TD
#define PTXJIT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def Vectorize : Pass<"ptx-vectorize", "::mlir::ModuleOp"> {
  let summary = "Turn a gang's masked program into vector code";
  let description = [{
    A value with a lane shape stays scalar, and any other becomes one vector for
    each chunk. An access becomes a scalar, a run of plain vectors or a gather,
    by the shape of its address. The kernel gets the signature of
    `abi::KernelEntry`.
  }];
  let options = [
    Option<"gather", "gather", "bool", "true",
           "Whether the target's masked gather beats a loop over lanes">,
    Option<"scatter", "scatter", "bool", "true",
           "Whether the target's masked scatter beats a loop over lanes">,
    Option<"masks", "masks", "bool", "true",
           "Whether the target has mask registers, and so cheap masked stores">,
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect",
    "::ptxjit::ptx::PTXDialect"
  ];
}

def ExpandMath : Pass<"ptx-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Expand the dialect's arithmetic into inline code";
  let options = [
    Option<"features", "features", "std::string", "",
           "The target's features as LLVM lists them, such as +avx2,+fma">,
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def ConvertToLLVM : Pass<"ptx-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert vectorised kernels to the LLVM dialect";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // PTXJIT_CONVERSION_PASSES_TD
