//===- TargetInfo.cpp - The one description of a CPU ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Target/TargetInfo.h"
#include "Target/X86/X86.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace llvm;
using namespace ptxjit;

static std::unique_ptr<Architecture> createArchitecture(const Triple &triple) {
  switch (triple.getArch()) {
  case Triple::x86_64:
    return std::make_unique<X86>();
  default:
    return std::make_unique<Architecture>();
  }
}

namespace {
struct HostCpu {
  HostCpu() {
    SubtargetFeatures list;
    for (const auto &[name, present] : features)
      list.AddFeature(name, present);
    featureList = list.getString();
    description = (cpu + "," + featureList).str();
  }

  Triple triple{sys::getProcessTriple()};
  StringRef cpu = sys::getHostCPUName();
  StringMap<bool> features = sys::getHostCPUFeatures();
  std::string featureList, description;
  std::unique_ptr<Architecture> architecture = createArchitecture(triple);
};
} // namespace

static const HostCpu &getHost() {
  static const HostCpu &host = *new HostCpu; // Kernels may compile during exit.
  return host;
}

const std::string &ptxjit::describeHost() { return getHost().description; }

static const Target *getBackend() {
  static const Target *backend = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    std::string error;
    return TargetRegistry::lookupTarget(getHost().triple, error);
  }();
  return backend;
}

static bool isKnownCpu(StringRef cpu) {
  const Triple &triple = getHost().triple;
  auto describe = [&](StringRef name) {
    return std::unique_ptr<MCSubtargetInfo>(
        getBackend()->createMCSubtargetInfo(triple, name, ""));
  };
  return describe("")->isCPUStringValid(cpu) &&
         getHost().architecture->supports(*describe(cpu));
}

TargetInfo::TargetInfo(StringRef name)
    : architecture(*getHost().architecture),
      cpu(name == kNativeCpu ? getHost().cpu : name) {
  SubtargetFeatures requested(name == kNativeCpu ? getHost().featureList : "");
  architecture.addFeatures(requested);
  requestedFeatures = requested.getString();

  auto machine = borrowMachine(CodeGenOptLevel::Less);
  const MCSubtargetInfo &info = *machine->getMCSubtargetInfo();
  for (const SubtargetFeatureKV &feature : info.getEnabledProcessorFeatures())
    features.emplace_back(feature.Key);
  shortcuts = architecture.createMathShortcuts(info);

  // LLVM gives costs only for a function.
  LLVMContext context;
  Module module("", context);
  module.setDataLayout(machine->createDataLayout());
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                       Function::ExternalLinkage, "", module);
  architecture.tune(
      costs.emplace(machine->getTargetTransformInfo(*function), context));
}

TargetInfo::~TargetInfo() = default;

Expected<const TargetInfo &> TargetInfo::get(StringRef cpu) {
  static std::mutex mutex;
  static auto &targets = *new StringMap<const TargetInfo *>;
  if (cpu.empty())
    cpu = kNativeCpu;
  std::scoped_lock lock(mutex);
  if (const TargetInfo *known = targets.lookup(cpu))
    return *known;
  if (cpu != kNativeCpu && !isKnownCpu(cpu))
    return createStringError("'" + cpu + "' is not a CPU that LLVM knows for " +
                             getHost().triple.getArchName());
  return *(targets[cpu] = new TargetInfo(cpu));
}

const TargetInfo *TargetInfo::lookup(mlir::Operation *op) {
  mlir::Operation *module =
      isa<mlir::ModuleOp>(op) ? op : op->getParentOfType<mlir::ModuleOp>();
  auto attribute = ptx::getFact<ptx::TargetAttr>(module);
  Expected<const TargetInfo &> target =
      get(attribute ? attribute.getCpu() : "");
  if (target)
    return &*target;
  mlir::emitError(module->getLoc(), toString(target.takeError()));
  return nullptr;
}

Error TargetInfo::checkRunsOnHost() const {
  for (StringRef feature : features)
    if (!getHost().features.lookup(feature) &&
        getHost().features.contains(feature) && architecture.mayUse(feature))
      return createStringError("code for '" + cpu + "' needs " + feature +
                               ", which this CPU lacks");
  return Error::success();
}

Pool<TargetMachine>::Loan
TargetInfo::borrowMachine(CodeGenOptLevel level) const {
  auto machine = machines.borrow([&] {
    return std::unique_ptr<TargetMachine>(getBackend()->createTargetMachine(
        getHost().triple, cpu, requestedFeatures, TargetOptions(), Reloc::PIC_,
        CodeModel::Small, level));
  });
  machine->setOptLevel(level);
  // Generating code without optimisation turns this on for good.
  machine->setFastISel(false);
  return machine;
}

void TargetInfo::addMachinePasses(legacy::PassManagerBase &passes) const {
  architecture.addMachinePasses(passes);
}
