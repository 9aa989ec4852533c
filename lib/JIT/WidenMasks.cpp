//===- WidenMasks.cpp - Keep masks in full vectors ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM holds a vector of `i1` in the narrowest lanes that fill a register, and
// packs and unpacks it wherever it crosses blocks; see
// llvm-patches/x86-mask-phi.ll.
//
//===----------------------------------------------------------------------===//

#include "WidenMasks.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

static bool isMask(const Value *value) {
  return value->getType()->isVectorTy() &&
         value->getType()->isIntOrIntVectorTy(1);
}

/// Whether `mask` only moves or combines other masks.
static bool isLogic(const Instruction &mask) {
  return isa<PHINode, SelectInst, ShuffleVectorInst, FreezeInst>(mask) ||
         mask.isBitwiseLogicOp();
}

namespace {

class Widener {
public:
  explicit Widener(Function &function) : b(function.getContext()) {}

  void run(ArrayRef<Instruction *> masks);

private:
  Type *widen(Type *type) { return type->getWithNewBitWidth(32); }
  Value *get(Value *mask);
  Value *build(Instruction &mask);

  IRBuilder<> b;
  DenseMap<Value *, Value *> wide;
};

} // namespace

Value *Widener::get(Value *mask) {
  if (Value *known = wide.lookup(mask))
    return known;
  return b.CreateSExt(mask, widen(mask->getType()));
}

Value *Widener::build(Instruction &mask) {
  Type *type = widen(mask.getType());
  b.SetInsertPoint(isa<PHINode>(mask) ? &mask : mask.getNextNode());
  // One flag for all lanes is best widened before it is a vector.
  if (Value *flag = getSplatValue(&mask))
    return b.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                               b.CreateSExt(flag, type->getScalarType()));
  if (!isLogic(mask))
    return b.CreateSExt(&mask, type);
  if (isa<PHINode>(mask))
    return b.CreatePHI(type, mask.getNumOperands());
  if (auto *select = dyn_cast<SelectInst>(&mask);
      select && isMask(select->getCondition())) {
    // Unlike a select, these would pass on poison from the side not taken.
    Value *condition = get(select->getCondition());
    return b.CreateOr(
        b.CreateAnd(b.CreateFreeze(get(select->getTrueValue())), condition),
        b.CreateAnd(b.CreateFreeze(get(select->getFalseValue())),
                    b.CreateNot(condition)));
  }
  Instruction *copy = mask.clone();
  copy->mutateType(type);
  for (Use &use : copy->operands())
    if (isMask(use))
      use = get(use);
  return b.Insert(copy);
}

void Widener::run(ArrayRef<Instruction *> masks) {
  for (Instruction *mask : masks)
    wide[mask] = build(*mask);

  SmallVector<WeakTrackingVH> maybeDead;
  for (Instruction *mask : masks) {
    if (auto *phi = dyn_cast<PHINode>(mask)) {
      for (auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        b.SetInsertPoint(block->getTerminator());
        cast<PHINode>(wide[mask])->addIncoming(get(value), block);
      }
    }
    for (Use &use : make_early_inc_range(mask->uses())) {
      auto *user = cast<Instruction>(use.getUser());
      if (user == wide[mask] || (isMask(user) && isLogic(*user)) ||
          (!isLogic(*mask) && user->getParent() == mask->getParent()))
        continue;
      // Blends and masked accesses read only the sign, so this costs nothing.
      b.SetInsertPoint(user);
      use = b.CreateIsNeg(wide[mask]);
    }
    maybeDead.push_back(wide[mask]);
  }
  for (Instruction *mask : masks) {
    if (isLogic(*mask)) {
      mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(maybeDead);
}

PreservedAnalyses ptxjit::WidenMasksPass::run(Function &function,
                                              FunctionAnalysisManager &) {
  SmallVector<Instruction *> masks;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &instruction : *block)
      if (isMask(&instruction))
        masks.push_back(&instruction);
  Widener(function).run(masks);
  return PreservedAnalyses::none();
}
