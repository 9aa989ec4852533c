//===- Worker.h - One thread's part in a launch ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_WORKER_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_WORKER_H

namespace ptxjit::runtime {

class Grid;

/// Runs blocks of `grid` on this thread, until there are no more for it.
void runWorker(Grid &grid, unsigned index);

/// Calls `FaultGuard::reviewSignals` for this thread's guard.
void reviewWorkerSignals();

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_WORKER_H
