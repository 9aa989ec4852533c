//===- Backend.h - From LLVM IR to machine code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_BACKEND_H
#define PTXJIT_LIB_JIT_BACKEND_H

#include "Target.h"

#include "llvm/IR/Module.h"

namespace ptxjit {

llvm::Error optimize(llvm::Module &module, const Target &target, unsigned level,
                     bool verify);

/// The bytes of an object file, or assembly text.
std::string generateCode(llvm::Module &module, const Target &target,
                         llvm::CodeGenFileType type, bool verify);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_BACKEND_H
