//===- Hazards.h - Which reads could race with a write --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most reads are of data that nothing changes meanwhile: an allocation that the
// kernel only reads, or shared memory between two barriers with no store to it.
// The race check need not hear of those.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_PROBES_HAZARDS_H
#define PTXJIT_LIB_TRANSFORMS_PROBES_HAZARDS_H

#include "Origins.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace ptxjit {

class Hazards {
public:
  Hazards(mlir::func::FuncOp function, RangeTable ranges);

  /// Whether a weak write may race with the read that `op` makes. The answer is
  /// the same for the whole launch, and often a constant.
  mlir::Value mayRace(ptx::IntBuilder &b, mlir::Operation *op, ptx::Space space,
                      mlir::Value address);

private:
  void findPhases();
  void noteWrite(mlir::Operation *op, ptx::Space space, mlir::Value address);
  mlir::Value mayBeWritten(unsigned range);

  mlir::func::FuncOp function;
  RangeTable ranges;
  /// Whether `function` is all that the kernel runs.
  bool isWholeKernel;

  /// Ops that may run between the same two barriers are in one class.
  llvm::EquivalenceClasses<mlir::Operation *> phases;
  /// The leaders of those that write shared memory.
  llvm::DenseSet<mlir::Operation *> writingPhases;

  llvm::SetVector<unsigned> writtenRanges;
  /// A copy may be under way across any number of barriers.
  bool hasCopies = false;
  bool writesAnywhere = false;
  llvm::DenseMap<unsigned, mlir::Value> answers;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_PROBES_HAZARDS_H
