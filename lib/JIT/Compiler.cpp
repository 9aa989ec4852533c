//===- Compiler.cpp - From a parsed kernel to machine code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/JIT/Compiler.h"
#include "Backend.h"
#include "DebugInfo.h"

#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Frontend/Import.h"
#include "ptxjit/Pipeline/Pipeline.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/ScopedPrinter.h"

#include <set>

using namespace mlir;
using namespace ptxjit;
using llvm::Error;
using llvm::Expected;

bool ptxjit::isTooLargeToOptimize(const KernelInfo &kernel) {
  return kernel.instructionCount > budget::kOptimizedInstructions;
}

/// Those of `request`, at the level that its kernel can afford.
static CompileOptions getOptions(const CompileRequest &request) {
  CompileOptions options = request.options;
  if (isTooLargeToOptimize(request.kernel))
    options.optLevel = 0;
  return options;
}

namespace {

/// One kernel on its way through the stages.
class Compilation {
public:
  Compilation(const CompileRequest &request, const TargetInfo &target)
      : request(request), options(getOptions(request)),
        backend(target, options.optLevel, options.verify),
        context(MLIRContext::Threading::DISABLED) {
    context.getDiagEngine().registerHandler(
        [this](Diagnostic &diagnostic) { report(diagnostic); });
    timing.setEnabled(options.timePasses);
    timer = timing.getRootScope();
  }

  /// Runs the MLIR passes up to `stage`.
  Error transform(Stage stage);
  /// Goes on from vector code to optimised LLVM IR.
  Error translate(bool withLines);

  std::string generate(llvm::CodeGenFileType type) {
    TimingScope scope = timer.nest("LLVM code generation");
    return backend.generateCode(*llvmModule, type);
  }

  const CompileRequest &request;
  const CompileOptions options;
  Backend backend;
  /// Prints its report when it is destroyed.
  DefaultTimingManager timing;
  TimingScope timer;
  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  abi::KernelLayout layout;
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> llvmModule;

  /// A kernel may have the name of a function that generated code calls.
  std::string getSymbol() const { return "ptx_" + request.kernel.name; }

private:
  void report(Diagnostic &diagnostic);
  Error run(PassManager &pm);
  func::FuncOp getKernel() {
    return module->lookupSymbol<func::FuncOp>(request.kernel.name);
  }

  /// The first error.
  std::string message;
  /// By line, and each once, though copies of the code repeat them.
  std::set<std::pair<unsigned, std::string>> remarks;
};

} // namespace

void Compilation::report(Diagnostic &diagnostic) {
  bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
  std::string text;
  llvm::raw_string_ostream os(text);
  if (auto at = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    os << at.getFilename().getValue() << ':' << at.getLine() << ':'
       << at.getColumn() << ": ";
  os << (isError ? "error: " : "remark: ") << diagnostic;
  if (isError && message.empty())
    message = text;
  else if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
    remarks.emplace(ptx::getLine(diagnostic.getLocation()), text);
}

Error Compilation::run(PassManager &pm) {
  pm.enableTiming(timer);
  pm.enableVerifier(options.verify);
  if (failed(pm.run(*module)))
    return llvm::createStringError(message);
  return Error::success();
}

Error Compilation::transform(Stage stage) {
  if (request.kernel.unsupported)
    return llvm::createStringError(*request.kernel.unsupported);
  context.loadDialect<ptx::PTXDialect>();
  {
    TimingScope scope = timer.nest("Import");
    module = importKernel(request.module, request.kernel, context,
                          {.truncatesMad = options.truncatesMad,
                           .profile = options.profile,
                           .namesInstructions = options.hasProbes(),
                           .tracksCopies = options.checks.race,
                           .debug = options.debug});
  }
  if (!module)
    return llvm::createStringError(message);
  ptx::setFact<ptx::TargetAttr>(*module, options.cpu.empty() ? kNativeCpu.str()
                                                             : options.cpu);
  if (!request.multiples.empty() || !request.values.empty())
    ptx::setFact<ptx::KnownParamsAttr>(
        getKernel(),
        DenseI32ArrayAttr::get(&context,
                               llvm::to_vector_of<int32_t>(request.multiples)),
        DenseI32ArrayAttr::get(&context, request.values));
  ptx::Kernel kernel(getKernel());
  if (options.remarks)
    kernel.requestRemarks();
  if (options.statistics)
    ptx::requestStatistics(getKernel());
  if (options.verify && failed(verify(*module)))
    return llvm::createStringError(message);

  PassManager pm(&context);
  buildPipeline(pm, {options, request.block, request.kernel.paramBytes},
                std::min(stage, Stage::Vector));
  if (Error error = run(pm))
    return error;
  for (const std::string &remark : llvm::make_second_range(remarks))
    llvm::errs() << remark << "\n";
  llvm::errs() << ptx::formatStatistics(getKernel());
  if (stage >= Stage::Vector)
    layout = kernel.getLayout();
  return Error::success();
}

/// Leaves each op of `kernel` its PTX position alone. A routine serves many
/// lines, so its ops get none.
static void simplifyLocations(ModuleOp module, func::FuncOp kernel) {
  module.walk([&](Operation *op) {
    auto position = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (position && !kernel->isAncestor(op))
      position = FileLineColLoc::get(position.getFilename(), 0, 0);
    if (position)
      op->setLoc(position);
  });
}

Error Compilation::translate(bool withLines) {
  func::FuncOp kernel = getKernel();
  kernel.setName(getSymbol());
  PassManager pm(&context);
  addStage(pm, {options, request.block}, Stage::LLVM);
  if (withLines || request.options.debug) {
    simplifyLocations(*module, kernel);
    pm.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  }
  if (Error error = run(pm))
    return error;

  TimingScope scope = timer.nest("Translation to LLVM IR");
  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);
  llvmContext.setDiscardValueNames(true);
  llvmModule =
      translateModuleToLLVMIR(*module, llvmContext, request.module.info.name,
                              /*disableVerification=*/!options.verify);
  if (!llvmModule)
    return llvm::createStringError(message);
  backend.adopt(*llvmModule);
  scope = timer.nest("LLVM passes");
  if (!request.options.debug)
    return backend.optimize(*llvmModule);
  describeForDebugger(*llvmModule->getFunction(getSymbol()), request);
  return Error::success();
}

Error ptxjit::checkOptions(const CompileOptions &options, bool toRun) {
  if (options.optLevel > 3)
    return llvm::createStringError(
        "the optimisation level is %u, but must be from 0 to 3",
        options.optLevel);
  if (options.vectorWidth > CompileOptions::kMaxVectorWidth ||
      (options.vectorWidth && !llvm::isPowerOf2_32(options.vectorWidth)))
    return llvm::createStringError(
        "the vector width is %u, but must be a power of two up to %u",
        options.vectorWidth, CompileOptions::kMaxVectorWidth);
  if (options.cpu.empty())
    return Error::success();
  Expected<const TargetInfo &> target = TargetInfo::get(options.cpu);
  if (!target)
    return target.takeError();
  return toRun ? target->checkRunsOnHost() : Error::success();
}

static Expected<KernelObject> compile(const CompileRequest &request,
                                      bool withLines) {
  Expected<const TargetInfo &> target = TargetInfo::get(request.options.cpu);
  if (!target)
    return target.takeError();
  Compilation compilation(request, *target);
  if (Error error = compilation.transform(Stage::Vector))
    return error;
  if (Error error = compilation.translate(withLines))
    return error;
  return KernelObject{compilation.generate(llvm::CodeGenFileType::ObjectFile),
                      compilation.getSymbol(), compilation.layout};
}

Expected<KernelObject> ptxjit::compileKernel(const CompileRequest &request) {
  return compile(request, /*withLines=*/false);
}

unsigned ptxjit::findLine(const CompileRequest &request, StringRef text,
                          const char *address) {
  // A debugger's lines may be those of the CUDA source.
  if (request.options.debug || address < text.begin() || address >= text.end())
    return 0;
  CompileOptions options = request.options.withoutReports();
  std::optional<KernelObject> object = llvm::expectedToOptional(
      compile({request.module, request.kernel, request.block, options,
               request.multiples, request.values},
              /*withLines=*/true));
  return object ? readLine(*object, text.size(), address - text.begin()) : 0;
}

Expected<std::string> ptxjit::emitKernel(const CompileRequest &request,
                                         Stage stage) {
  Expected<const TargetInfo &> target = TargetInfo::get(request.options.cpu);
  if (!target)
    return target.takeError();
  Compilation compilation(request, *target);
  if (Error error = compilation.transform(stage))
    return error;
  if (stage <= Stage::Vector)
    return llvm::to_string(*compilation.module) + "\n";
  if (Error error = compilation.translate(/*withLines=*/true))
    return error;
  if (stage == Stage::LLVM)
    return llvm::to_string(*compilation.llvmModule);
  return compilation.generate(llvm::CodeGenFileType::AssemblyFile);
}
