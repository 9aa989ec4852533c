//===- Stops.h - Where direct code leaves threads behind ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STOPS_H
#define PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STOPS_H

#include "Agreement.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

namespace ptxjit {

/// What threads wait for in front of a block. Its only predecessor goes nowhere
/// else.
using WaitMap = llvm::DenseMap<mlir::Block *, abi::Wait>;

inline bool isWarpOperation(abi::Wait wait) {
  return wait >= abi::Wait::WarpSync;
}

inline bool isMeeting(abi::Wait wait) {
  return wait == abi::Wait::Converge || isWarpOperation(wait);
}

/// A place at which a direct kernel tests whether threads can go on.
struct Stop {
  /// Builds the test, which all lanes that make it answer alike. `lookup` gives
  /// what a value of the kernel is at the builder.
  mlir::Value
  buildTest(ptx::IntBuilder &b, const ShapeAnalysis &shapes,
            llvm::function_ref<mlir::Value(mlir::Value)> lookup) const;

  /// Either the warp operation, or how often a polling loop has gone round.
  /// With neither, threads always stop.
  mlir::Operation *meeting = nullptr;
  mlir::Value rounds;
};

struct Stops {
  /// By the block that each stands in front of.
  llvm::DenseMap<mlir::Block *, Stop> places;
  /// What threads may run from a stop on, before they come to a barrier.
  BlockSet scheduled;
};

/// Finds the stops that let `kernel` be direct, if there are such. `waits` has
/// all that the scheduler would see to. It may change them, and if it succeeds
/// it enforces `agreement` and brings `shapes` up to date.
std::optional<Stops> placeStops(mlir::func::FuncOp kernel, WaitMap &waits,
                                Agreement &agreement, ShapeAnalysis &shapes);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_GANG_SPLITBARRIERS_STOPS_H
