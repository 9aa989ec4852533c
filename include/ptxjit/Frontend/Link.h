//===- Link.h - Joining separately compiled PTX ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_LINK_H
#define PTXJIT_FRONTEND_LINK_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ptxjit {

struct LinkUnit {
  llvm::StringRef name;
  /// A NUL must follow it.
  llvm::StringRef text;
  /// A library gives only what the other units need and lack.
  bool isLibrary = false;
};

/// The text of one module that has the kernels and variables of all `units`,
/// and the functions that those reach. A name that stays undefined is left for
/// the parser to report. Fails with a `ParseError`.
llvm::Expected<std::string> linkModules(llvm::ArrayRef<LinkUnit> units);

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_LINK_H
