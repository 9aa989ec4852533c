//===- SplitLongBlocks.h - Keep code generation linear in a block ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_SPLITLONGBLOCKS_H
#define PTXJIT_LIB_JIT_SPLITLONGBLOCKS_H

#include "llvm/Pass.h"

namespace ptxjit {

/// Instruction selection and several machine passes take time that grows with
/// the square of a block's length. This pass cuts long blocks into pieces, and
/// must come after the last one that would merge them again.
llvm::Pass *createSplitLongBlocksPass();

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_SPLITLONGBLOCKS_H
