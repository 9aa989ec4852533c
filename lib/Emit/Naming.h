//===- Naming.h - Unique names for values and blocks ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_EMIT_NAMING_H
#define PTXJIT_LIB_EMIT_NAMING_H

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ptxjit {

/// Turns the notes of Dialect/PTX/Utils/Names.h into names that are unique in
/// their function. Afterwards a location is a PTX position, within a `NameLoc`
/// if it has a name. A block's name is that of its terminator.
void settleNames(mlir::ModuleOp module);

/// Empty if there is none.
llvm::StringRef getSettledName(mlir::Location loc);

/// Has the translation of `module` to LLVM IR pass those names on.
void keepNamesInLLVM(mlir::ModuleOp module);
/// Must follow that, once LLVM's passes have run.
void finishNames(llvm::Module &module);

} // namespace ptxjit

#endif // PTXJIT_LIB_EMIT_NAMING_H
