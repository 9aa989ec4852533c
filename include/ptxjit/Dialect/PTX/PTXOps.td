//===- PTXOps.td - Operations of the ptx dialect --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_PTXOPS_TD
#define PTXJIT_DIALECT_PTX_PTXOPS_TD

include "ptxjit/Dialect/PTX/PTXBase.td"
include "ptxjit/Dialect/PTX/PTXInterfaces.td"


def PTX_UntilLowerCalls : PTX_Until<"Lowering", "ptx-lower-calls">;
def PTX_UntilSpecialize : PTX_Until<"Lowering", "ptx-specialize">;
def PTX_UntilSplitBarriers : PTX_Until<"Gang", "ptx-split-barriers">;

include "ptxjit/Dialect/PTX/PTXThreadOps.td"
include "ptxjit/Dialect/PTX/PTXMemoryOps.td"
include "ptxjit/Dialect/PTX/PTXSyncOps.td"
include "ptxjit/Dialect/PTX/PTXMbarrierOps.td"
include "ptxjit/Dialect/PTX/PTXGangOps.td"

#endif // PTXJIT_DIALECT_PTX_PTXOPS_TD
