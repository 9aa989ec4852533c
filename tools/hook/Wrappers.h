//===- Wrappers.h - Putting a function in front of an exported one --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_TOOLS_HOOK_WRAPPERS_H
#define PTXJIT_TOOLS_HOOK_WRAPPERS_H

#include "ElfFile.h"

namespace ptxjit::hook {

/// Gives what is to stand for the function `name` at `original`, which may be
/// that itself.
using Wrap = void *(string_view name, void *original);

/// Changes the addresses that `object` exports. That reaches every reference
/// that is yet to be bound, where `la_symbind64` misses those that bypass the
/// procedure linkage table.
void wrapExports(const link_map &object, const ElfFile &file, Wrap wrap);

/// Changes the references of `object` that were bound before their function
/// was wrapped.
void rebindImports(const link_map &object, const ElfFile &file);

} // namespace ptxjit::hook

#endif // PTXJIT_TOOLS_HOOK_WRAPPERS_H
