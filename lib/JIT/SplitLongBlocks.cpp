//===- SplitLongBlocks.cpp - Keep code generation linear in a block -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SplitLongBlocks.h"
#include "ptxjit/Target/Budgets.h"

#include "llvm/CodeGen/StackProtector.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace {
struct SplitLongBlocks final : FunctionPass {
  static inline char ID = 0;

  SplitLongBlocks() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.addPreserved<StackProtector>();
  }

  bool runOnFunction(Function &function) override {
    SmallVector<Instruction *> cuts;
    for (BasicBlock &block : function) {
      if (block.size() < ptxjit::budget::kWholeBlockInstructions)
        continue;
      // Phis, and the entry block's allocas, must stay where they are.
      size_t length = 0;
      for (Instruction &instruction : reverse(block)) {
        if (isa<PHINode, AllocaInst>(instruction))
          break;
        if (++length % ptxjit::budget::kPieceInstructions == 0)
          cuts.push_back(&instruction);
      }
    }
    // From the end, so that each instruction moves only once.
    for (Instruction *cut : cuts)
      cut->getParent()->splitBasicBlock(cut);
    return !cuts.empty();
  }
};
} // namespace

Pass *ptxjit::createSplitLongBlocksPass() { return new SplitLongBlocks; }
