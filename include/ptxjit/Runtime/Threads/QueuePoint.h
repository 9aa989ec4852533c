//===- QueuePoint.h - How far a queue of work has got ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_THREADS_QUEUEPOINT_H
#define PTXJIT_RUNTIME_THREADS_QUEUEPOINT_H

#include <cstdint>
#include <memory>

namespace ptxjit::runtime {

struct Queue;

/// The point in a queue at which its first `count` operations have finished.
struct QueuePoint {
  std::shared_ptr<Queue> queue;
  uint64_t count = 0;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_THREADS_QUEUEPOINT_H
