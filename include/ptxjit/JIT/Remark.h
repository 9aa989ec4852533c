//===- Remark.h - A pass's word on a line of PTX --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_JIT_REMARK_H
#define PTXJIT_JIT_REMARK_H

#include <compare>
#include <cstdint>
#include <string>

namespace ptxjit {

struct Remark {
  /// In the PTX, or 0.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string text;

  auto operator<=>(const Remark &) const = default;
};

} // namespace ptxjit

#endif // PTXJIT_JIT_REMARK_H
