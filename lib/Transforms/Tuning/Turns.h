//===- Turns.h - Code that lanes take turns at ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H
#define PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace ptxjit {

/// Gives values as scalars, as they are in the first lane that has yet to take
/// its turn.
class FirstLane {
public:
  /// Builds at `b`. Where `copies` has a value, that is used in its place.
  FirstLane(ptx::IntBuilder &b, const ShapeAnalysis &shapes,
            const mlir::IRMapping &copies)
      : b(b), shapes(shapes), copies(copies),
        lane(ptx::FirstLaneOp::create(b, /*guard=*/mlir::Value())) {}

  mlir::Value getIndex() const { return lane; }
  /// `value` must follow by elementwise ops from values with a lane stride.
  mlir::Value pick(mlir::Value value);

private:
  ptx::IntBuilder &b;
  const ShapeAnalysis &shapes;
  const mlir::IRMapping &copies;
  mlir::Value lane;
  mlir::IRMapping picked;
};

/// The first block that all ways from `block` lead to, or null.
mlir::Block *findJoin(mlir::Block *block,
                      mlir::PostDominanceInfo &postDominance);

/// Passes what `blocks` define to its users elsewhere through registers, which
/// are numbered from `registers` on. A lane may then skip the blocks in all
/// turns but its own.
void exportValues(const llvm::SetVector<mlir::Block *> &blocks,
                  unsigned &registers);

} // namespace ptxjit

#endif // PTXJIT_LIB_TRANSFORMS_TUNING_TURNS_H
