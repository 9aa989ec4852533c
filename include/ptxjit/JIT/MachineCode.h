//===- MachineCode.h - Where a loaded kernel's code lies ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_JIT_MACHINECODE_H
#define PTXJIT_JIT_MACHINECODE_H

#include <string_view>

namespace ptxjit {

/// The text sections of the files of a `KernelObject`.
struct MachineCode {
  std::string_view kernel, regions = {}, routines = {};

  size_t size() const {
    return kernel.size() + regions.size() + routines.size();
  }
  /// The section that `instruction` is in, or an empty one.
  std::string_view find(const char *instruction) const {
    for (std::string_view text : {kernel, regions, routines})
      if (instruction >= text.begin() && instruction < text.end())
        return text;
    return {};
  }
};

} // namespace ptxjit

#endif // PTXJIT_JIT_MACHINECODE_H
