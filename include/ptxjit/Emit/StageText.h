//===- StageText.h - A stage's code, and where it came from ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_EMIT_STAGETEXT_H
#define PTXJIT_EMIT_STAGETEXT_H

#include <cstdint>
#include <string>
#include <vector>

namespace ptxjit {

/// Whether LLVM IR and assembly have the comments and the debug data that give
/// their PTX lines.
enum class LineMarks : uint8_t { Shown, Hidden };

struct StageText {
  std::string text;
  /// For each line of `text`, the PTX line that it came from, or 0.
  std::vector<uint32_t> origins;
};

} // namespace ptxjit

#endif // PTXJIT_EMIT_STAGETEXT_H
