//===- IRContexts.cpp - What owns the IR ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IRContexts.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace ptxjit;

struct IRContexts::Reusable {
  /// A context never frees an attribute, so after this many it is replaced.
  static constexpr size_t kMaxInstructions = 20'000;

  MLIRContext &getContext() {
    if (!context) {
      context.emplace(MLIRContext::Threading::DISABLED);
      registerBuiltinDialectTranslation(*context);
      registerLLVMDialectTranslation(*context);
    }
    return *context;
  }

  std::optional<MLIRContext> context;
  size_t instructions = 0;
};

static Pool<IRContexts::Reusable> &getContextPool() {
  // Kernels may compile during exit.
  static auto &pool = *new Pool<IRContexts::Reusable>;
  return pool;
}

IRContexts::IRContexts(bool keepNames)
    : loan(getContextPool().borrow(std::make_unique<Reusable>)),
      forMLIR(loan->getContext()) {
  forLLVM.setDiscardValueNames(!keepNames);
}

IRContexts::~IRContexts() {
  if (loan->instructions > Reusable::kMaxInstructions) {
    loan->context.reset();
    loan->instructions = 0;
  }
}

void IRContexts::addLoad(size_t instructions) {
  loan->instructions += instructions;
}
