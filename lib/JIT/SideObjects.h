//===- SideObjects.h - Code that is compiled beside a kernel --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_SIDEOBJECTS_H
#define PTXJIT_LIB_JIT_SIDEOBJECTS_H

#include "ptxjit/JIT/Compiler.h"
#include "ptxjit/Target/TargetInfo.h"

#include <future>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ptxjit {

/// Object files that are not optimised. Either may be empty.
struct SideObjects {
  std::future<std::string> regions, routines;
};

/// Takes the bodies of the internal functions out of `module`, unless they are
/// too little to be worth it, and compiles them. Those that are not `regions`
/// are routines.
SideObjects compileAside(llvm::Module &module,
                         llvm::ArrayRef<llvm::Function *> regions,
                         const TargetInfo &target, StartAside startAside);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_SIDEOBJECTS_H
