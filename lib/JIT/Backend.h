//===- Backend.h - From LLVM IR to machine code ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_BACKEND_H
#define PTXJIT_LIB_JIT_BACKEND_H

#include "ptxjit/Target/TargetInfo.h"

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ptxjit {

/// LLVM's part of one compilation.
class Backend {
public:
  Backend(const TargetInfo &target, unsigned level, bool verify);

  /// Tells a module that has just been translated what it is compiled for.
  void adopt(llvm::Module &module) const;

  llvm::Error optimize(llvm::Module &module) const;
  /// Takes the place of `optimize` for chunks wider than the CPU's vectors.
  /// Gives the functions that it has cut out of `kernel`.
  llvm::Expected<llvm::SmallVector<llvm::Function *>>
  outline(llvm::Function &kernel) const;

  /// The bytes of an object file, or assembly text with comments.
  std::string generateCode(llvm::Module &module, llvm::CodeGenFileType type);
  const llvm::MCAsmInfo &getAssemblySyntax() const {
    return *machine->getMCAsmInfo();
  }

private:
  const TargetInfo &target;
  unsigned level;
  bool verify;
  Pool<llvm::TargetMachine>::Loan machine;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_BACKEND_H
