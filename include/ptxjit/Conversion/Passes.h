//===- Passes.h - Passes that leave the ptx dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_CONVERSION_PASSES_H
#define PTXJIT_CONVERSION_PASSES_H

#include "ptxjit/Transforms/StagedPass.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace ptxjit {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ptxjit/Conversion/Passes.h.inc"

} // namespace ptxjit

#endif // PTXJIT_CONVERSION_PASSES_H
