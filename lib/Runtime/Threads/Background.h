//===- Background.h - Threads that compile while a program goes on --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing waits for these threads: not the program's exit, and not `fork`,
// whose child has neither them nor their jobs. So a job must own all that it
// uses.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_THREADS_BACKGROUND_H
#define PTXJIT_LIB_RUNTIME_THREADS_BACKGROUND_H

#include "llvm/ADT/FunctionExtras.h"

namespace ptxjit::runtime {

/// It may call the compiler without `runCompiler`.
using BackgroundJob = llvm::unique_function<void()>;

/// Runs `job` on a thread of its own, and says whether there was one.
bool startInBackground(BackgroundJob job);

/// Runs `job` after those that came before it, on up to half of the cores.
void queueInBackground(BackgroundJob job);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_THREADS_BACKGROUND_H
