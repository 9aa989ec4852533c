//===- KernelImporter.h - Builds the module of one kernel -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_IMPORT_KERNELIMPORTER_H
#define PTXJIT_LIB_FRONTEND_IMPORT_KERNELIMPORTER_H

#include "Frontend/Facts/Layout.h"
#include "ptxjit/Frontend/Import.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace ptxjit {

class KernelImporter {
public:
  KernelImporter(const ast::Module &syntax, const ast::Function &kernel,
                 mlir::MLIRContext &context, ImportOptions options);

  mlir::OwningOpRef<mlir::ModuleOp> run();

  const ast::Module &module() const { return syntax; }
  const KernelScope &scope() const { return kernelScope; }
  bool truncatesMad() const { return madIsTruncated; }
  const ImportOptions &getOptions() const { return options; }
  /// The op of `function`, whose body follows before `run` returns. It takes
  /// the address of each `.param` result, and then for each parameter its
  /// address, or the elements of a `.reg` one, and last the address of each of
  /// the scope's `threadVariables`. It returns the `.reg` results.
  mlir::func::FuncOp getFunction(const ast::Function &function);
  mlir::Location locate(ast::Position position) const;
  /// Its position in the PTX, fused with the one that `.loc` gives.
  mlir::Location locate(const ast::Instruction &instruction);

private:
  mlir::FunctionType getType(const ast::Function &function) const;

  const ast::Module &syntax;
  const ast::Function &kernel;
  KernelScope kernelScope;
  mlir::MLIRContext &context;
  mlir::StringAttr fileName;
  bool madIsTruncated;
  ImportOptions options;
  mlir::OwningOpRef<mlir::ModuleOp> result;
  llvm::MapVector<const ast::Function *, mlir::func::FuncOp> functions;
  llvm::DenseMap<uint64_t, mlir::StringAttr> sourceFiles;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_IMPORT_KERNELIMPORTER_H
