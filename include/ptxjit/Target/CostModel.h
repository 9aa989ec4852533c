//===- CostModel.h - What vector code costs on a CPU ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TARGET_COSTMODEL_H
#define PTXJIT_TARGET_COSTMODEL_H

#include <cstdint>

namespace llvm {
class LLVMContext;
class TargetTransformInfo;
} // namespace llvm

namespace ptxjit {

/// All that passes know of a CPU. It decides how fast their code is, and never
/// what it computes. Times are rough cycles.
struct CostModel {
  /// Asks LLVM for all that has no default here.
  CostModel(const llvm::TargetTransformInfo &tti, llvm::LLVMContext &context);

  /// 32-bit lanes in the widest vector that is no slower than a narrow one.
  unsigned vectorLanes;
  /// How many vectors a loop can hold without spilling.
  unsigned vectorRegisters;
  /// Without them, a mask is a vector of 32-bit lanes.
  bool hasMaskRegisters;

  /// Whether a masked load of elements of `bytes` is no branch for each lane.
  bool hasMaskedLoad(unsigned bytes) const {
    return bytes >= 4 ? hasWideMaskedLoads : hasNarrowMaskedLoads;
  }
  bool hasWideMaskedLoads, hasNarrowMaskedLoads;
  /// Whether a masked store is as quick as a plain one.
  bool hasQuickMaskedStores;
  /// Whether any choice of lanes from two vectors is one instruction.
  bool hasQuickShuffles;
  /// Whether one instruction does it, for elements of 4 and 8 bytes.
  bool hasGather, hasScatter;

  /// For each lane, with the instruction or without.
  double gatherCycles = 3;
  double scalarOpCycles = 0.33;
  double vectorOpCycles = 0.7;
  double mispredictionCycles = 15;

  /// The CPU's own prefetcher follows shorter strides, in bytes.
  int64_t minPrefetchStride = 2048;
  /// How far ahead of a walk through memory a prefetch must be, in bytes.
  int64_t prefetchDistance = 2048;
};

} // namespace ptxjit

#endif // PTXJIT_TARGET_COSTMODEL_H
