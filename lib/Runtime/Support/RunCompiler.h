//===- RunCompiler.h - Shielding the compiler from its caller -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SUPPORT_RUNCOMPILER_H
#define PTXJIT_LIB_RUNTIME_SUPPORT_RUNCOMPILER_H

#include "FloatMode.h"
#include "Fork.h"
#include "HostStack.h"

#include <optional>

namespace ptxjit::runtime {

/// Nearly all of an ordinary thread's stack, so that such a thread keeps to it.
inline constexpr size_t kCompilerStackBytes = size_t{7} << 20;

/// Returns what `body` does. All parsing, linking and compiling goes through
/// here, so that none depends on the state of the program's thread.
template <typename Body>
auto runCompiler(Body body) {
  ForkDelay delay;
  // LLVM folds some constants with the host's arithmetic.
  DefaultFloatEnvironment environment;
  std::optional<decltype(body())> result;
  runWithStack(kCompilerStackBytes, [&] { result.emplace(body()); });
  return std::move(*result);
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SUPPORT_RUNCOMPILER_H
