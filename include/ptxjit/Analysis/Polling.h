//===- Polling.h - Loops that wait for other threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ANALYSIS_POLLING_H
#define PTXJIT_ANALYSIS_POLLING_H

#include "ptxjit/Analysis/FlowOrder.h"

namespace ptxjit {

/// The loops that may go round until another thread writes memory.
llvm::SmallVector<FlowOrder::Loop *> findPollingLoops(const FlowOrder &order);

/// Whether all that a polling `loop` can see of other threads is in shared
/// memory.
bool pollsInCluster(FlowOrder::Loop *loop);

} // namespace ptxjit

#endif // PTXJIT_ANALYSIS_POLLING_H
