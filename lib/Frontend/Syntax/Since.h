//===- Since.h - What a target and a version of PTX offer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_SYNTAX_SINCE_H
#define PTXJIT_LIB_FRONTEND_SYNTAX_SINCE_H

#include "AST.h"
#include "Diagnostics.h"

namespace ptxjit {

/// The least `.target` and `.version` that have something, numbered as in
/// `ast::Module`.
struct Since {
  /// Reads `@sm_90 @8.0`, in which either part may be missing.
  static std::optional<Since> parse(llvm::StringRef text);
  /// The same notation, with a blank in front of each part.
  std::string str() const;

  /// Asks for `other` too.
  void raiseTo(Since other);
  /// Reports `text` as a loose spelling if `module` is too old for it.
  llvm::ParseResult require(llvm::StringRef text, const ast::Module &module,
                            Diagnostics &diagnostics) const;

  unsigned target = 0;
  unsigned version = 0;
  /// Whether the target must end in a letter.
  bool isSpecific = false;
  /// Whether that letter is spelt `f`.
  bool isFamily = false;
};

/// Later versions of 9.x are taken on trust, and so are their targets.
inline constexpr unsigned kNewestKnownVersion = 95;

inline constexpr unsigned kLastCoveredVersion = 90;

/// Whether the table has a row for every instruction that `module` may use.
inline bool isCoveredByTable(const ast::Module &module) {
  return module.version <= kLastCoveredVersion && module.target <= 90;
}

bool isReleasedVersion(unsigned version);
/// The first version that has the target `sm_` + `name`, if any has.
std::optional<unsigned> findFirstVersion(llvm::StringRef name);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_SYNTAX_SINCE_H
