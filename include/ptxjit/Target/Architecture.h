//===- Architecture.h - What is particular to an instruction set ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each instruction set has a folder in lib/Target that derives from this
// class, and a case in `createArchitecture`.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TARGET_ARCHITECTURE_H
#define PTXJIT_TARGET_ARCHITECTURE_H

#include "ptxjit/Target/CostModel.h"
#include "ptxjit/Target/MathShortcuts.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/TargetParser/SubtargetFeature.h"

namespace ptxjit {

/// The defaults give right code wherever LLVM does.
class Architecture {
public:
  virtual ~Architecture() = default;

  /// Whether a CPU that LLVM knows can run kernels at all.
  virtual bool supports(const llvm::MCSubtargetInfo &cpu) const { return true; }

  /// Adds the features that code is compiled with, whatever the CPU.
  virtual void addFeatures(llvm::SubtargetFeatures &features) const {}

  /// Whether compiled code may fail on a host without `feature`. Virtual
  /// machines hide many that it never uses.
  virtual bool mayUse(llvm::StringRef feature) const { return true; }

  /// Corrects what LLVM says, and adds what it does not know.
  virtual void tune(CostModel &costs) const {}

  virtual std::unique_ptr<expand::MathShortcuts>
  createMathShortcuts(const llvm::MCSubtargetInfo &cpu) const {
    return std::make_unique<expand::MathShortcuts>();
  }

  /// Adds what must follow instruction selection.
  virtual void addMachinePasses(llvm::legacy::PassManagerBase &passes) const {}
};

} // namespace ptxjit

#endif // PTXJIT_TARGET_ARCHITECTURE_H
