//===- IRContexts.h - What owns the IR ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_IRCONTEXTS_H
#define PTXJIT_LIB_JIT_IRCONTEXTS_H

#include "ptxjit/Support/Pool.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/IR/LLVMContext.h"

namespace ptxjit {

/// Kernels that share this can be joined into one module.
struct IRContexts {
  /// Only people need names, and they take time.
  explicit IRContexts(bool keepNames = false);
  ~IRContexts();
  /// Notes that so many PTX instructions leave their attributes in `forMLIR`.
  void addLoad(size_t instructions);
  bool keepsNames() const { return !forLLVM.shouldDiscardValueNames(); }

  /// Loading the dialects takes as long as the passes do for a small kernel, so
  /// a context serves one compilation after another.
  struct Reusable;
  Pool<Reusable>::Loan loan;
  mlir::MLIRContext &forMLIR;
  llvm::LLVMContext forLLVM;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_IRCONTEXTS_H
