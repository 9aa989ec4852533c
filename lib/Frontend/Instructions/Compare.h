//===- Compare.h - What all comparisons share -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_INSTRUCTIONS_COMPARE_H
#define PTXJIT_LIB_FRONTEND_INSTRUCTIONS_COMPARE_H

#include "Frontend/Import/Emitter.h"

namespace ptxjit {

/// The outcome of integer comparison `op`, such as "lt" or "hs".
mlir::Value compareIntegers(Emitter &e, llvm::StringRef op, mlir::Value a,
                            mlir::Value b, bool isSigned);

/// Applies `.and`, `.or` or `.xor` with operand `c`, if there is one.
mlir::Value combineOutcome(Emitter &e, mlir::Value outcome);

/// Writes `p` and `q` of a `setp`. Without `second`, `q` gets the opposite.
void writePredicates(Emitter &e, mlir::Value first, mlir::Value second = {});

/// What `set` gives for an outcome in unpacked `type`: 1.0 or all ones, or 0.
mlir::Value encodeOutcome(Emitter &e, DataType type, mlir::Value outcome);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_COMPARE_H
