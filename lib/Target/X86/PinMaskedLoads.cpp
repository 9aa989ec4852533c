//===- PinMaskedLoads.cpp - Keep masked loads apart from their users ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PinMaskedLoads.h"

#include "llvm/CodeGen/MachineFunctionPass.h"

using namespace llvm;

/// Of the loads that can be folded, only a masked one has no exact size.
static bool isFoldableMaskedLoad(const MachineInstr &instruction) {
  return instruction.canFoldAsLoad() &&
         any_of(instruction.memoperands(), [](const MachineMemOperand *access) {
           return !access->getSize().isPrecise();
         });
}

namespace {
struct PinMaskedLoads final : MachineFunctionPass {
  static inline char ID = 0;

  PinMaskedLoads() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  /// A load of which nothing is known counts as volatile.
  bool runOnMachineFunction(MachineFunction &function) override {
    for (MachineBasicBlock &block : function)
      for (MachineInstr &load : make_filter_range(block, isFoldableMaskedLoad))
        load.dropMemRefs(function);
    return true;
  }
};
} // namespace

Pass *ptxjit::createPinMaskedLoadsPass() { return new PinMaskedLoads; }
