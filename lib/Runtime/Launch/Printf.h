//===- Printf.h - A kernel's printf ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_PRINTF_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_PRINTF_H

#include <string>

namespace ptxjit::runtime {

/// Appends to `text` what `format` gives with `arguments`, in which each value
/// has C's promoted type and is aligned to its size. Returns how many values it
/// used. A conversion that CUDA does not know, or that comes after its limit on
/// values, is copied as it stands. `local` is the thread's local memory.
unsigned formatDevicePrintf(const char *format, const char *arguments,
                            const char *local, std::string &text);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_PRINTF_H
