//===- X86.h - What is particular to x86-64 -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TARGET_X86_X86_H
#define PTXJIT_LIB_TARGET_X86_X86_H

#include "ptxjit/Target/Architecture.h"

namespace ptxjit {

class X86 final : public Architecture {
public:
  bool supports(const llvm::MCSubtargetInfo &cpu) const override;
  void addFeatures(llvm::SubtargetFeatures &features) const override;
  bool mayUse(llvm::StringRef feature) const override;
  void tune(CostModel &costs) const override;
  std::unique_ptr<expand::MathShortcuts>
  createMathShortcuts(const llvm::MCSubtargetInfo &cpu) const override;
  void addMachinePasses(llvm::legacy::PassManagerBase &passes) const override;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TARGET_X86_X86_H
