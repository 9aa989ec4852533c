//===- Version.h - Versions of PTX ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_VERSION_H
#define PTXJIT_FRONTEND_VERSION_H

#include <string>

namespace ptxjit {

/// 78 is "7.8".
inline std::string spellVersion(unsigned version) {
  return std::to_string(version / 10) + "." + std::to_string(version % 10);
}

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_VERSION_H
