//===- Emit.cpp - Kernels as text -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Emit/Emit.h"
#include "JIT/Compilation.h"
#include "Naming.h"
#include "Printers.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCAsmInfo.h"

using namespace mlir;
using namespace ptxjit;
using llvm::Error;
using llvm::Expected;

namespace {

/// Gathers kernels into one module.
class Gatherer {
public:
  Gatherer(const ParsedModule &parsed, EmitStage stage, LineMarks marks)
      : stage(stage), out(parsed, marks),
        module(ModuleOp::create(UnknownLoc::get(&contexts.forMLIR))),
        llvmModule(flatten(parsed.info.name), contexts.forLLVM) {}

  Error add(const CompileRequest &request);
  StageText finish();

private:
  void renameCopies(ModuleOp part, StringRef kernel);
  void addMLIR(ModuleOp part);

  EmitStage stage;
  TextBuilder out;
  IRContexts contexts{/*keepNames=*/true};
  /// Of the functions that are defined so far.
  llvm::StringSet<> symbols;
  // The stage decides which of these takes the kernels.
  OwningOpRef<ModuleOp> module;
  llvm::Module llvmModule;
  AssemblyPrinter assembly{out};
};

} // namespace

/// Calls `f` of `kernel` `f.kernel` if an earlier kernel has an `f` too.
void Gatherer::renameCopies(ModuleOp part, StringRef kernel) {
  DenseMap<StringAttr, StringAttr> renamed;
  for (auto function : part.getOps<func::FuncOp>()) {
    StringAttr name = function.getNameAttr();
    if (!symbols.insert(name).second)
      function.setName(renamed[name] = StringAttr::get(
                           part.getContext(), name.getValue() + "." + kernel));
  }
  part.walk([&](func::CallOp call) {
    if (StringAttr name = renamed.lookup(call.getCalleeAttr().getAttr()))
      call.setCallee(name);
  });
}

void Gatherer::addMLIR(ModuleOp part) {
  (*module)->setAttrs(part->getAttrDictionary());
  for (auto table : llvm::make_early_inc_range(part.getOps<LLVM::GlobalOp>()))
    if (!module->lookupSymbol(table.getName()))
      table->moveBefore(module->getBody(), module->end());
  for (auto function :
       llvm::make_early_inc_range(part.getOps<FunctionOpInterface>()))
    if (!function.isExternal() || !module->lookupSymbol(function.getName()))
      function->moveBefore(module->getBody(), module->end());
}

Error Gatherer::add(const CompileRequest &request) {
  Compilation compilation(request, contexts);
  if (Error error = compilation.transform(stage))
    return error;
  compilation.printReports();
  ModuleOp part = *compilation.module;
  renameCopies(part, request.kernel.name);
  settleNames(part);
  if (stage <= EmitStage::Vector) {
    addMLIR(part);
    return Error::success();
  }

  if (Error error =
          compilation.convert(LLVM::DIEmissionKind::DebugDirectivesOnly))
    return error;
  keepNamesInLLVM(part);
  if (Error error = compilation.translate())
    return error;
  finishNames(*compilation.llvmModule);
  if (stage == EmitStage::LLVM) {
    if (llvm::Linker::linkModules(llvmModule,
                                  std::move(compilation.llvmModule)))
      return llvm::createStringError("the kernels cannot be linked");
    return Error::success();
  }

  const llvm::MCAsmInfo &syntax = compilation.getAssemblySyntax();
  out.addTitle(syntax.getCommentString(), request.kernel.name);
  assembly.print(compilation.generate(llvm::CodeGenFileType::AssemblyFile),
                 syntax, /*hasPtxLines=*/!request.options.debug);
  return Error::success();
}

StageText Gatherer::finish() {
  if (stage <= EmitStage::Vector)
    printMLIR(*module, out);
  else if (stage == EmitStage::LLVM)
    printLLVM(llvmModule, out);
  return out.take();
}

Expected<StageText> ptxjit::emitKernels(const ParsedModule &module,
                                        ArrayRef<CompileRequest> requests,
                                        EmitStage stage, LineMarks marks) {
  Gatherer gatherer(module, stage, marks);
  for (const CompileRequest &request : requests)
    if (Error error = gatherer.add(request))
      return llvm::createStringError(
          blameKernel(llvm::toString(std::move(error)), request.kernel));
  return gatherer.finish();
}

std::string ptxjit::blameKernel(StringRef message, const KernelInfo &kernel) {
  return llvm::formatv("{0}\nnote: in kernel '{1}'", message.rtrim(),
                       getDisplayName(kernel.name));
}
