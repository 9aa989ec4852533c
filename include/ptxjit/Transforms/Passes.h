//===- Passes.h - Passes over the ptx dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TRANSFORMS_PASSES_H
#define PTXJIT_TRANSFORMS_PASSES_H

#include "ptxjit/Dialect/PTX/PTXDialect.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/StagedPass.h"
#include "ptxjit/Transforms/UnrollOptions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace ptxjit {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ptxjit/Transforms/Passes.h.inc"

} // namespace ptxjit

#endif // PTXJIT_TRANSFORMS_PASSES_H
