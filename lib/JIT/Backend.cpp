//===- Backend.cpp - From LLVM IR to machine code -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The IR arrives in SSA form and vectorised, so a handful of LLVM's passes do
// all that its default pipeline would, in a fraction of the time. None of them
// unrolls.
//
//===----------------------------------------------------------------------===//

#include "Backend.h"
#include "CombineInstructions.h"
#include "ExtractRegions.h"
#include "OutlineVectorOps.h"
#include "SplitLongBlocks.h"
#include "WidenMasks.h"
#include "ptxjit/Target/Budgets.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LastRunTrackingAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/CodeGenTargetMachineImpl.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/StackProtector.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace ptxjit;

namespace {
/// The analyses that the pipeline needs. `PassBuilder` would register these
/// too, but links in every pass that LLVM has.
struct Analyses {
  Analyses(const TargetMachine &machine,
           PassInstrumentationCallbacks *callbacks) {
    add<PassInstrumentationAnalysis>(loops);
    functions.registerPass(
        [&] { return PassInstrumentationAnalysis(callbacks); });
    add<AssumptionAnalysis, BasicAA, DominatorTreeAnalysis,
        LastRunTrackingAnalysis, LoopAnalysis, MemorySSAAnalysis,
        OptimizationRemarkEmitterAnalysis, ScalarEvolutionAnalysis,
        TargetLibraryAnalysis, BlockFrequencyAnalysis,
        BranchProbabilityAnalysis, PostDominatorTreeAnalysis>(functions);
    add<PassInstrumentationAnalysis, ProfileSummaryAnalysis>(modules);
    functions.registerPass([&] { return machine.getTargetIRAnalysis(); });
    functions.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    modules.registerPass(
        [&] { return FunctionAnalysisManagerModuleProxy(functions); });
    functions.registerPass(
        [&] { return ModuleAnalysisManagerFunctionProxy(modules); });
    functions.registerPass(
        [&] { return LoopAnalysisManagerFunctionProxy(loops); });
    loops.registerPass(
        [&] { return FunctionAnalysisManagerLoopProxy(functions); });
  }

  template <typename... AnalysisTs>
  static void add(auto &manager) {
    (manager.registerPass([] { return AnalysisTs(); }), ...);
  }

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  ModuleAnalysisManager modules;
};

/// The code generator adds this pass in a way that `disablePass` cannot see.
struct SkipStrengthReduction final : OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef name, StringRef) const override {
    return name != "Loop Strength Reduction";
  }
};
} // namespace

static bool isHuge(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.size() > budget::kHoistingBlocks ||
           function.getInstructionCount() > budget::kHoistingInstructions;
  });
}

static bool hasTooMuchFlow(const Module &module) {
  return any_of(module, [](const Function &function) {
    size_t incoming = 0;
    for (const BasicBlock &block : function)
      for (const PHINode &phi : block.phis())
        incoming += phi.getNumIncomingValues();
    return function.size() > budget::kOptimizedBlocks ||
           incoming > budget::kOptimizedIncomingValues;
  });
}

static bool hasLongMaskChain(const Module &module) {
  DenseMap<const Value *, unsigned> lengths;
  for (const Function &function : module) {
    if (function.isDeclaration())
      continue;
    for (const BasicBlock *block : ReversePostOrderTraversal(&function)) {
      for (const Instruction &op : *block) {
        if (op.getOpcode() != Instruction::And ||
            !op.getType()->isIntOrIntVectorTy(1))
          continue;
        unsigned length = 1 + std::max(lengths.lookup(op.getOperand(0)),
                                       lengths.lookup(op.getOperand(1)));
        if (length > budget::kMaskChain)
          return true;
        lengths[&op] = length;
      }
    }
  }
  return false;
}

static bool hasBusyAlloca(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.size() > budget::kHoistingBlocks &&
           any_of(instructions(function), [](const Instruction &op) {
             return isa<AllocaInst>(op) &&
                    op.hasNUsesOrMore(budget::kAllocaUses);
           });
  });
}

Backend::Backend(const TargetInfo &target, unsigned level, bool verify)
    : target(target), level(level), verify(verify),
      machine(target.borrowMachine(level ? CodeGenOptLevel::Less
                                         : CodeGenOptLevel::None)) {}

static void setAttributes(Function &function) {
  function.setDoesNotThrow();
  // A kernel's access through null must fault, not be optimised away.
  function.addFnAttr(Attribute::NullPointerIsValid);
  // That lets a fault in a routine be traced to its call.
  if (function.hasInternalLinkage())
    function.addFnAttr("frame-pointer", "all");
}

void Backend::adopt(Module &module) const {
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  for (Function &function : module) {
    setAttributes(function);
    // Spilt vectors would otherwise straddle cache lines in some processes.
    if (!function.isDeclaration())
      function.addFnAttr(Attribute::getWithStackAlignment(
          module.getContext(), Align(4 * target.getCosts().vectorLanes)));
  }
}

Expected<SmallVector<Function *>> Backend::outline(Function &kernel) const {
  EliminateUnreachableBlocks(kernel);
  outlineVectorOps(kernel);
  for (Function &function : *kernel.getParent())
    setAttributes(function);
  SmallVector<Function *> regions = extractRegions(kernel);
  std::string fault;
  raw_string_ostream os(fault);
  if (verify && verifyModule(*kernel.getParent(), &os))
    return createStringError(fault + "after outlining vector instructions");
  return regions;
}

Error Backend::optimize(Module &module) const {
  if (hasTooMuchFlow(module))
    return Error::success();
  FunctionPassManager passes;
  passes.addPass(SimplifyCFGPass());
  if (level >= 1)
    passes.addPass(EarlyCSEPass());
  if (level >= 2) {
    if (!hasLongMaskChain(module) && !hasBusyAlloca(module))
      passes.addPass(CombineInstructionsPass());
    if (!isHuge(module))
      passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                     /*UseMemorySSA=*/true));
    passes.addPass(SimplifyCFGPass());
  }
  if (!target.getCosts().hasMaskRegisters)
    passes.addPass(WidenMasksPass());

  std::string fault;
  PassInstrumentationCallbacks callbacks;
  callbacks.registerAfterPassCallback(
      [&](StringRef pass, const Any &unit, const PreservedAnalyses &) {
        const auto *function = any_cast<const Function *>(&unit);
        raw_string_ostream os(fault);
        if (function && fault.empty() && verifyFunction(**function, &os))
          os << "after LLVM's " << pass;
      });
  Analyses analyses(*machine, verify ? &callbacks : nullptr);
  createModuleToFunctionPassAdaptor(std::move(passes))
      .run(module, analyses.modules);
  return fault.empty() ? Error::success() : createStringError(fault);
}

std::string Backend::generateCode(Module &module, CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  // What `addPassesToEmitFile` does, but with a say in the passes.
  auto &generator = static_cast<CodeGenTargetMachineImpl &>(*machine);
  generator.Options.MCOptions.AsmVerbose =
      type == CodeGenFileType::AssemblyFile;
  if (hasTooMuchFlow(module))
    generator.setOptLevel(CodeGenOptLevel::None);
  auto *info = new MachineModuleInfoWrapperPass(&generator);
  TargetPassConfig *config = generator.createPassConfig(passes);
  config->setDisableVerify(!verify);
  // The scheduler would undo the interleaving of chunks, to save registers.
  config->disablePass(&MachineSchedulerID);
  SkipStrengthReduction gate;
  OptPassGate &usualGate = module.getContext().getOptPassGate();
  if (isHuge(module)) {
    config->disablePass(&EarlyMachineLICMID);
    config->disablePass(&MachineCombinerID);
    module.getContext().setOptPassGate(gate);
  }
  config->insertPass(&StackProtector::ID, createSplitLongBlocksPass());
  passes.add(config);
  passes.add(info);
  config->addISelPasses();
  target.addMachinePasses(passes);
  config->addMachinePasses();
  config->setInitialized();
  generator.addAsmPrinter(passes, stream, nullptr, type,
                          info->getMMI().getContext());
  passes.run(module);
  module.getContext().setOptPassGate(usualGate);
  return std::string(bytes);
}
