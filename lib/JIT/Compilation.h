//===- Compilation.h - One kernel on its way through the stages -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_JIT_COMPILATION_H
#define PTXJIT_LIB_JIT_COMPILATION_H

#include "Backend.h"
#include "IRContexts.h"
#include "ptxjit/JIT/Compiler.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "llvm/IR/Module.h"

#include <set>

namespace ptxjit {

/// The steps are to be taken in the order in which they stand here.
class Compilation {
public:
  Compilation(const CompileRequest &request, IRContexts &contexts);

  /// Runs the MLIR passes up to `stage`.
  llvm::Error transform(EmitStage stage);
  /// Prints the remarks and the statistics that the options ask for.
  void printReports();
  /// Goes on from vector code to the LLVM dialect, with the PTX lines as debug
  /// data of the given kind.
  llvm::Error convert(mlir::LLVM::DIEmissionKind lines);
  /// Goes on to optimised LLVM IR.
  llvm::Error translate();
  std::string generate(llvm::CodeGenFileType type);

  const llvm::MCAsmInfo &getAssemblySyntax() const {
    return backend->getAssemblySyntax();
  }
  std::string getSymbol() const {
    return kKernelSymbolPrefix + request.kernel.name;
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::unique_ptr<llvm::Module> llvmModule;
  /// The functions of `llvmModule` that were cut out of the kernel.
  llvm::SmallVector<llvm::Function *> regions;
  abi::KernelLayout layout;
  Choices choices;
  /// By line, and each once, though copies of the code repeat them.
  std::set<Remark> remarks;

private:
  void report(mlir::Diagnostic &diagnostic);
  llvm::Error run(mlir::PassManager &pm);
  mlir::func::FuncOp getKernel() {
    return module->lookupSymbol<mlir::func::FuncOp>(request.kernel.name);
  }

  const CompileRequest &request;
  const CompileOptions options;
  /// From `transform` on, which finds the target.
  std::optional<Backend> backend;
  bool hasWideChunks = false;
  IRContexts &contexts;
  mlir::ScopedDiagnosticHandler handler;
  /// Prints its report when it is destroyed.
  mlir::DefaultTimingManager timing;
  mlir::TimingScope timer;
  /// The first error.
  std::string message;
};

} // namespace ptxjit

#endif // PTXJIT_LIB_JIT_COMPILATION_H
