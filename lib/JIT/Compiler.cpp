//===- Compiler.cpp - From a parsed kernel to machine code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/JIT/Compiler.h"
#include "Compilation.h"
#include "DebugInfo.h"
#include "SideObjects.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Frontend/Fingerprint.h"
#include "ptxjit/Frontend/Import.h"
#include "ptxjit/Pipeline/Pipeline.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/FormatVariadic.h"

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
  if (request.plan.width)
    options.vectorWidth = request.plan.width;
  return options;
}

Compilation::Compilation(const CompileRequest &request, IRContexts &contexts)
    : request(request), options(getOptions(request)), contexts(contexts),
      handler(&contexts.forMLIR,
              [this](Diagnostic &diagnostic) { report(diagnostic); }) {
  contexts.addLoad(request.kernel.instructionCount);
  timing.setEnabled(options.timePasses);
  timer = timing.getRootScope();
}

/// Such as "k.ptx:18:3: error: text".
static std::string describe(const CompileRequest &request, StringRef severity,
                            const Remark &what) {
  std::string place;
  if (what.line)
    place = llvm::formatv("{0}:{1}:{2}: ", request.module.info.name, what.line,
                          what.column);
  return llvm::formatv("{0}{1}: {2}", place, severity, what.text);
}

void Compilation::report(Diagnostic &diagnostic) {
  Remark what{.text = diagnostic.str()};
  if (auto at = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>()) {
    what.line = at.getLine();
    what.column = at.getColumn();
  }
  if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
    remarks.insert(what);
  else if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
           message.empty())
    message = describe(request, "error", what);
}

Error Compilation::run(PassManager &pm) {
  pm.enableTiming(timer);
  pm.enableVerifier(options.verify);
  if (failed(pm.run(*module)))
    return llvm::createStringError(message);
  return Error::success();
}

/// Tells `kernel` what `request` knows of its launches.
static void attachFacts(const CompileRequest &request, func::FuncOp kernel) {
  auto toAttr = [&](const auto &numbers) {
    return DenseI32ArrayAttr::get(kernel.getContext(),
                                  llvm::to_vector_of<int32_t>(numbers));
  };
  if (!request.multiples.empty() || !request.values.empty())
    ptx::setFact<ptx::KnownParamsAttr>(kernel, toAttr(request.multiples),
                                       toAttr(request.values));
  if (!request.constants.empty())
    ptx::setFact<ptx::KnownConstantsAttr>(
        kernel,
        toAttr(llvm::map_range(request.constants,
                               std::mem_fn(&KnownConstant::offset))),
        toAttr(llvm::map_range(request.constants,
                               std::mem_fn(&KnownConstant::value))));
  if (!request.textures.empty())
    ptx::setFact<ptx::KnownTexturesAttr>(
        kernel,
        llvm::map_to_vector(request.textures, [&](const KnownTexture &known) {
          return ptx::KnownTextureAttr::get(kernel.getContext(),
                                            known.isReference, known.offset,
                                            toAttr(known.format));
        }));
}

static Choices getChoices(const CompileRequest &request, func::FuncOp kernel) {
  Choices choices;
  choices.plan.width = ptx::Kernel(kernel).getGang().width;
  if (std::optional<unsigned> threads = ptx::Kernel(kernel).getThreads())
    choices.plan.parts = llvm::product_of(request.block) / *threads;
  if (auto others = ptx::getFact<ptx::AlternativesAttr>(kernel)) {
    if (!request.options.vectorWidth)
      llvm::append_range(choices.otherWidths, others.getWidths().asArrayRef());
    choices.isDivisible = others.getDivisible();
  }
  return choices;
}

Error Compilation::transform(EmitStage stage) {
  Expected<const TargetInfo &> target = TargetInfo::get(options.cpu);
  if (!target)
    return target.takeError();
  backend.emplace(*target, options.optLevel, options.verify);
  if (request.kernel.unsupported)
    return llvm::createStringError(*request.kernel.unsupported);
  MLIRContext &context = contexts.forMLIR;
  {
    TimingScope scope = timer.nest("Import");
    module = importKernel(request.module, request.kernel, context,
                          {.truncatesMad = options.truncatesMad,
                           .exact = options.exact,
                           .profile = options.profile,
                           .namesInstructions = options.hasProbes(),
                           .tracksCopies = options.checks.race,
                           .debug = options.debug,
                           .names = contexts.keepsNames()});
  }
  if (!module)
    return llvm::createStringError(message);
  StringRef cpu = options.cpu;
  ptx::setFact<ptx::TargetAttr>(*module,
                                cpu.empty() ? StringRef(kNativeCpu) : cpu);
  attachFacts(request, getKernel());
  ptx::Kernel kernel(getKernel());
  if (options.remarks)
    kernel.requestRemarks();
  if (options.statistics)
    ptx::requestStatistics(getKernel());
  if (options.verify && failed(verify(*module)))
    return llvm::createStringError(message);

  PassManager pm(&context);
  buildPipeline(pm,
                {options, request.block, request.kernel.paramBytes,
                 request.plan.parts, request.wantsAlternatives},
                std::min(stage, EmitStage::Vector));
  if (Error error = run(pm))
    return error;
  if (stage >= EmitStage::Vector) {
    layout = kernel.getLayout();
    hasWideChunks = kernel.getGang().chunk > target->getCosts().vectorLanes;
    choices = getChoices(request, getKernel());
  }
  return Error::success();
}

void Compilation::printReports() {
  std::string reports;
  for (const Remark &remark : remarks)
    reports += describe(request, "remark", remark) + "\n";
  reports += ptx::formatStatistics(getKernel());
  if (reports.empty())
    return;
  // The only kernel needs no heading, unless it goes by another name.
  if (std::string name = getDisplayName(request.kernel.name);
      name != request.kernel.name || request.module.info.kernels.size() > 1)
    reports.insert(0, "ptx-jit: compiling kernel '" + name + "'\n");
  llvm::errs() << reports;
}

/// Leaves each op of `kernel` its PTX position alone, and its name if it has
/// one. A routine serves many lines, so its ops get none.
static void simplifyLocations(ModuleOp module, func::FuncOp kernel) {
  module.walk([&](Operation *op) {
    auto position = op->getLoc()->findInstanceOf<FileLineColLoc>();
    if (!position)
      return;
    if (!kernel->isAncestor(op))
      position = FileLineColLoc::get(position.getFilename(), 0, 0);
    auto named = dyn_cast<NameLoc>(op->getLoc());
    op->setLoc(named ? NameLoc::get(named.getName(), position)
                     : Location(position));
  });
}

Error Compilation::convert(LLVM::DIEmissionKind lines) {
  MLIRContext &context = contexts.forMLIR;
  func::FuncOp kernel = getKernel();
  kernel.setName(getSymbol());
  PassManager pm(&context);
  addStage(pm, {options, request.block}, EmitStage::LLVM);
  if (lines != LLVM::DIEmissionKind::None) {
    simplifyLocations(*module, kernel);
    pm.addPass(LLVM::createDIScopeForLLVMFuncOpPass({lines}));
  }
  return run(pm);
}

Error Compilation::translate() {
  llvm::LLVMContext &llvmContext = contexts.forLLVM;
  TimingScope scope = timer.nest("Translation to LLVM IR");
  llvmModule =
      translateModuleToLLVMIR(*module, llvmContext, request.module.info.name,
                              /*disableVerification=*/!options.verify);
  if (!llvmModule)
    return llvm::createStringError(message);
  backend->adopt(*llvmModule);
  scope = timer.nest("LLVM passes");
  llvm::Function &kernel = *llvmModule->getFunction(getSymbol());
  if (request.options.debug) {
    describeForDebugger(kernel, request);
    return Error::success();
  }
  return hasWideChunks ? backend->outline(kernel).moveInto(regions)
                       : backend->optimize(*llvmModule);
}

std::string Compilation::generate(llvm::CodeGenFileType type) {
  TimingScope scope = timer.nest("LLVM code generation");
  return backend->generateCode(*llvmModule, type);
}

Error ptxjit::checkOptions(const CompileOptions &options, bool toRun) {
  if (options.optLevel > 3)
    return llvm::createStringError(
        "the optimisation level is %u, but must be from 0 to 3",
        options.optLevel);
  if (options.vectorWidth > abi::kMaxGangWidth ||
      (options.vectorWidth && !llvm::isPowerOf2_32(options.vectorWidth)))
    return llvm::createStringError(
        "the vector width is %u, but must be a power of two up to %u",
        options.vectorWidth, abi::kMaxGangWidth);
  if (options.cpu.empty())
    return Error::success();
  Expected<const TargetInfo &> target = TargetInfo::get(options.cpu);
  if (!target)
    return target.takeError();
  return toRun ? target->checkRunsOnHost() : Error::success();
}

static Expected<KernelObject> compile(const CompileRequest &request,
                                      bool withLines,
                                      StartAside startAside = nullptr) {
  IRContexts contexts;
  Compilation compilation(request, contexts);
  if (Error error = compilation.transform(EmitStage::Vector))
    return error;
  compilation.printReports();
  if (Error error =
          compilation.convert(withLines ? LLVM::DIEmissionKind::LineTablesOnly
                                        : LLVM::DIEmissionKind::None))
    return error;
  if (Error error = compilation.translate())
    return error;
  // LLVM's back end then reuses its memory, which is quicker than new pages.
  compilation.module = nullptr;
  std::optional<SideObjects> aside;
  if (getOptions(request).optLevel == 0 && !request.options.debug)
    aside = compileAside(*compilation.llvmModule, compilation.regions,
                         llvm::cantFail(TargetInfo::get(request.options.cpu)),
                         startAside);
  return KernelObject{compilation.generate(llvm::CodeGenFileType::ObjectFile),
                      compilation.getSymbol(),
                      compilation.layout,
                      compilation.choices,
                      findFunctionLines(request.module, request.kernel),
                      aside ? aside->regions.get() : "",
                      aside ? aside->routines.get() : ""};
}

Expected<KernelObject> ptxjit::compileKernel(const CompileRequest &request,
                                             StartAside startAside) {
  return compile(request, /*withLines=*/request.options.debug, startAside);
}

unsigned ptxjit::findLine(const CompileRequest &request,
                          const MachineCode &code, const char *address) {
  StringRef text = code.find(address);
  // A debugger's lines may be those of the CUDA source.
  if (request.options.debug || text.empty() ||
      text.data() == code.routines.data())
    return 0;
  CompileOptions options = request.options.withoutReports();
  std::optional<KernelObject> object = llvm::expectedToOptional(
      compile({request.module, request.kernel, request.block, options,
               request.multiples, request.values, request.constants,
               request.textures, request.plan},
              /*withLines=*/true));
  if (!object)
    return 0;
  return readLine(text.data() == code.kernel.data() ? object->bytes
                                                    : object->regions,
                  text.size(), address - text.begin());
}

Expected<std::vector<Remark>>
ptxjit::collectRemarks(const CompileRequest &request) {
  IRContexts contexts;
  Compilation compilation(request, contexts);
  if (Error error = compilation.transform(EmitStage::Vector))
    return error;
  return std::vector(compilation.remarks.begin(), compilation.remarks.end());
}
