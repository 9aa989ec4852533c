//===- X86.cpp - What is particular to x86-64 -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "X86.h"
#include "PinMaskedLoads.h"

using namespace llvm;
using ptxjit::X86;

bool X86::supports(const MCSubtargetInfo &cpu) const {
  return cpu.checkFeatures("+64bit");
}

void X86::addFeatures(SubtargetFeatures &features) const {
  // The oldest x86-64 CPUs lack only this, which 128-bit atomics need.
  features.AddFeature("cx16");
  // Even a slow gather beats the branch for each lane that would replace it.
  features.AddFeature("fast-gather");
}

bool X86::mayUse(StringRef feature) const {
  static constexpr std::array kPrefixes = {
      "sse",    "ssse",  "avx",  "fma", "f16c", "bmi", "lzcnt",
      "popcnt", "movbe", "gfni", "xop", "tbm",  "egpr"};
  return any_of(kPrefixes,
                [&](StringRef prefix) { return feature.starts_with(prefix); });
}

void X86::tune(CostModel &costs) const {
  bool isAVX512 = costs.vectorLanes == 16;
  if (costs.hasGather)
    costs.gatherCycles = isAVX512 ? 1.2 : 2;
  // The first CPUs with AVX-512 have these only for vectors that we do not use.
  costs.hasMaskRegisters &= isAVX512;
  costs.hasQuickMaskedStores &= isAVX512;
  costs.hasScatter &= isAVX512;
}

void X86::addMachinePasses(legacy::PassManagerBase &passes) const {
  passes.add(createPinMaskedLoadsPass());
}
