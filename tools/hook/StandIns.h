//===- StandIns.h - Finding our libraries by NVIDIA's names ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_HOOK_STANDINS_H
#define PTXJIT_TOOLS_HOOK_STANDINS_H

#include "System.h"

namespace ptxjit::hook {

/// `libcudart.so.12.9.79` has the stem `libcudart` and the major version 12.
struct LibraryName {
  explicit LibraryName(string_view path);

  string_view stem;
  /// -1 if it has none.
  int major = -1;
};

/// Takes each library of `folder` as a stand-in.
void listStandIns(string_view folder);

/// Their paths, each ended by a null character.
string_view getStandIns();

/// The path of our library of that name, or null. Without a version, it is the
/// newest.
const char *findStandIn(const LibraryName &name);

/// What to open when a program asks for `name`, which may be a path.
const char *substitute(const char *name);

/// Whether the library at `path` is a stand-in, or was found from one.
bool isOurs(string_view path);

} // namespace ptxjit::hook

#endif // PTXJIT_TOOLS_HOOK_STANDINS_H
