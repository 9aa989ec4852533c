//===- DebugInfo.h - Lines and registers in DWARF -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_DEBUGINFO_H
#define PTXJIT_LIB_JIT_DEBUGINFO_H

#include "ptxjit/JIT/Compiler.h"

namespace llvm {
class Function;
} // namespace llvm

namespace ptxjit {

/// Replaces the module's PTX lines by what a debugger needs: one place to stop
/// for each instruction, and variables for the registers. `kernel` must make
/// the calls that ABI/Probe.h describes.
void describeForDebugger(llvm::Function &kernel, const CompileRequest &request);

/// The line at `offset` in the code of the file `object`, or 0 if it has none,
/// or if the code is not `textBytes` long.
unsigned readLine(llvm::StringRef object, size_t textBytes, size_t offset);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_DEBUGINFO_H
