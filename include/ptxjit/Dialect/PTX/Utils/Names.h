//===- Names.h - What people call values and blocks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Names are notes on locations, so they follow ops that are cloned, moved or
// lowered, and no pass decides anything by them. In a function that has not
// asked for names, giving one does nothing.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_DIALECT_PTX_UTILS_NAMES_H
#define PTXJIT_DIALECT_PTX_UTILS_NAMES_H

#include "mlir/IR/Block.h"

namespace ptxjit::ptx {

void requestNames(mlir::Operation *function);
bool wantsNames(mlir::Operation *function);

/// A value keeps the first name that it is given. Constants take none.
void nameValue(mlir::Value value, const llvm::Twine &name);
/// For a `value` that has only the location of a named one.
void forgetName(mlir::Value value);
/// For a `value` that is another form of `original`.
void nameAfter(mlir::Value value, mlir::Value original);
/// For the lanes that go to `target`.
void nameMask(mlir::Value mask, mlir::Block *target);
/// For the lanes that run `op`.
void nameMask(mlir::Value mask, mlir::Operation *op);

/// These name the ops that are in the blocks now, wherever they end up.
void nameBlock(mlir::Block *block, const llvm::Twine &label);
void nameRegion(llvm::ArrayRef<mlir::Block *> blocks, unsigned region);

/// Both may be empty, and neither is unique.
llvm::StringRef getValueName(mlir::Value value);
std::string getBlockName(mlir::Block *block);

} // namespace ptxjit::ptx

#endif // PTXJIT_DIALECT_PTX_UTILS_NAMES_H
