//===- OutlineVectorOps.h - Leave a kernel only scalar code ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_OUTLINEVECTOROPS_H
#define PTXJIT_LIB_JIT_OUTLINEVECTOROPS_H

namespace llvm {
class Function;
} // namespace llvm

namespace ptxjit {

/// Moves the vectors of `kernel` to its stack, and replaces each instruction on
/// vectors by a call of a routine, which all like instructions share. Every
/// block must be reachable. A vector's slot is an `alloca` of its type.
void outlineVectorOps(llvm::Function &kernel);

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_OUTLINEVECTOROPS_H
