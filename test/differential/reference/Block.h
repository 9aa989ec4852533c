//===- Block.h - Threads that wait for each other -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TEST_DIFFERENTIAL_BLOCK_H
#define PTXJIT_TEST_DIFFERENTIAL_BLOCK_H

#include "Thread.h"

#include <span>

namespace reference {

/// Runs the started threads of a cluster, which lie block by block, until all
/// have exited. Of those that can run, the first always does, or the last if
/// `backwards`.
void runCluster(Machine &machine, std::span<Thread> threads, bool backwards);

} // namespace reference

#endif // PTXJIT_TEST_DIFFERENTIAL_BLOCK_H
