//===- Collectives.h - Warp operations of resumable kernels ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_COLLECTIVES_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_COLLECTIVES_H

#include "ptxjit/ABI/Kernel.h"

namespace ptxjit::runtime {

/// Sets the `result` of each of `lanes`, which have met at a `kind` of
/// collective.
void computeCollective(abi::Wait kind, abi::WarpState &state, uint32_t lanes);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_COLLECTIVES_H
