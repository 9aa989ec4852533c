//===- Copies.h - NVIDIA's libraries inside other files -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_HOOK_COPIES_H
#define PTXJIT_TOOLS_HOOK_COPIES_H

#include "ElfFile.h"

namespace ptxjit::hook {

/// Redirects the libraries that are linked into `object` statically, or the one
/// that it is, under whatever name.
void redirectCopies(const link_map &object, const ElfFile &file);

} // namespace ptxjit::hook

#endif // PTXJIT_TOOLS_HOOK_COPIES_H
