//===- Plan.h - How a block's threads are laid out ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_JIT_PLAN_H
#define PTXJIT_JIT_PLAN_H

#include <vector>

namespace ptxjit {

/// The choices that the runtime may make for the compiler. None changes a
/// result.
struct Plan {
  /// Threads in a gang; 0 leaves that to the options, and then to the compiler.
  unsigned width = 0;
  /// The parts that each block is run in; 0 leaves that to the compiler. A
  /// block that cannot be divided so stays whole.
  unsigned parts = 1;

  bool operator==(const Plan &) const = default;
};

/// The plan that code follows, and what others are worth trying.
struct Choices {
  Plan plan;
  /// The most promising first.
  std::vector<unsigned> otherWidths;
  /// Whether its blocks can be run in parts.
  bool isDivisible = false;
};

} // namespace ptxjit

#endif // PTXJIT_JIT_PLAN_H
