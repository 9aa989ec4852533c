//===- CostModel.cpp - What vector code costs on a CPU --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Target/CostModel.h"

#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

/// LLVM's own answer is the width that a CPU prefers for code with only a few
/// vector loops. Narrow elements are the last to get wide instructions.
static unsigned findVectorBits(const TargetTransformInfo &tti,
                               LLVMContext &context) {
  auto getCost = [&](unsigned bits) {
    return tti.getArithmeticInstrCost(
        Instruction::Add,
        FixedVectorType::get(Type::getInt16Ty(context), bits / 16));
  };
  unsigned bits = 128;
  while (getCost(2 * bits) <= getCost(bits))
    bits *= 2;
  return bits;
}

ptxjit::CostModel::CostModel(const TargetTransformInfo &tti,
                             LLVMContext &context)
    : vectorLanes(findVectorBits(tti, context) / 32) {
  auto getVector = [&](unsigned elementBits) {
    return FixedVectorType::get(Type::getIntNTy(context, elementBits),
                                vectorLanes);
  };
  FixedVectorType *words = getVector(32);
  const Align any(1);
  auto isQuick = [](InstructionCost cost) {
    return cost <= TargetTransformInfo::TCC_Basic;
  };

  vectorRegisters = tti.getNumberOfRegisters(
      tti.getRegisterClassForType(/*Vector=*/true, words));
  hasMaskRegisters = tti.isTypeLegal(getVector(1));
  hasWideMaskedLoads = tti.isLegalMaskedLoad(words, any, /*AddressSpace=*/0);
  hasNarrowMaskedLoads =
      tti.isLegalMaskedLoad(getVector(8), any, /*AddressSpace=*/0);
  hasQuickMaskedStores = isQuick(
      tti.getMemIntrinsicInstrCost({Intrinsic::masked_store, words, any},
                                   TargetTransformInfo::TCK_RecipThroughput));
  hasQuickShuffles = isQuick(
      tti.getShuffleCost(TargetTransformInfo::SK_PermuteTwoSrc, words, words));
  hasGather = tti.isLegalMaskedGather(words, any) &&
              !tti.forceScalarizeMaskedGather(words, any);
  hasScatter = tti.isLegalMaskedScatter(words, any) &&
               !tti.forceScalarizeMaskedScatter(words, any);
}
