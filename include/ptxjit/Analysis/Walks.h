//===- Walks.h - Lists that only some threads walk ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_WALKS_H
#define PTXJIT_ANALYSIS_WALKS_H

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Target/CostModel.h"

namespace ptxjit {

/// Finds *walks*: code behind a test of each thread's data, with a loop that
/// gathers too much to gain from vectors. Each is the subtree of one of the
/// blocks that this gives. It has one exit, passes no value on, takes only
/// values that follow from indices, and lets lanes take turns.
llvm::SmallVector<mlir::Block *> findWalks(const FlowOrder &order,
                                           const ShapeAnalysis &shapes,
                                           const CostModel &costs);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_WALKS_H
