//===- Routines.h - A kernel's routines, compiled beside it ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_ROUTINES_H
#define PTXJIT_LIB_JIT_ROUTINES_H

#include "ptxjit/JIT/Compiler.h"
#include "ptxjit/Target/TargetInfo.h"

#include <future>

namespace llvm {
class Module;
} // namespace llvm

namespace ptxjit {

/// Takes the bodies of the internal functions out of `module`, and gives an
/// object file of them that is not optimised. It is empty if they are too
/// little to be worth one.
std::future<std::string> compileRoutines(llvm::Module &module,
                                         const TargetInfo &target,
                                         StartAside startAside);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_ROUTINES_H
