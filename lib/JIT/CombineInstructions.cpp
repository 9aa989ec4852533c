//===- CombineInstructions.cpp - LLVM's InstCombine, made safe ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CombineInstructions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"

using namespace llvm;
using namespace ptxjit;

static SmallVector<Instruction *> findCalls(Function &function,
                                            Intrinsic::ID id) {
  SmallVector<Instruction *> calls;
  for (Instruction &op : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&op);
        call && call->getIntrinsicID() == id)
      calls.push_back(call);
  return calls;
}

PreservedAnalyses
CombineInstructionsPass::run(Function &function,
                             FunctionAnalysisManager &analyses) {
  // The faulty fold needs a load with one use.
  for (Instruction *load : findCalls(function, Intrinsic::masked_load))
    IRBuilder<>(load->getNextNode())
        .CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Value *>{load});
  PreservedAnalyses preserved = InstCombinePass().run(function, analyses);
  for (Instruction *use : findCalls(function, Intrinsic::fake_use))
    use->eraseFromParent();
  return preserved;
}
