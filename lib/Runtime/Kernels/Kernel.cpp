//===- Kernel.cpp - Running a launch with the best code there is ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Kernel.h"

#include "Build.h"
#include "Runtime/Inspection/Inspection.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/Fork.h"
#include "Runtime/Support/HostLimits.h"
#include "Runtime/Threads/WorkerPool.h"
#include "Variants.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/JIT/KernelCache.h"
#include "ptxjit/Runtime/Kernels/Module.h"
#include "ptxjit/Runtime/Support/Log.h"

#include "llvm/Support/FormatVariadic.h"

namespace ptxjit::runtime {

/// Our frames hold more than a GPU's, which keeps values in registers.
static constexpr uint32_t kStackFactor = 4;
/// How often a launch in the first tier looks for better code.
static constexpr std::chrono::microseconds kHandoverInterval(200);

Kernel::Kernel(Module &module, Program program, const KernelInfo &info,
               const Kernel *original)
    : module(module), program(std::move(program)), info(info),
      maxDynamicSharedBytes(module.getDevice().getLimits().sharedBytesPerBlock -
                            info.staticSharedBytes),
      variants(original ? original->variants
                        : std::make_shared<Variants>(*this)) {}

Kernel::~Kernel() = default;

static std::string describe(Plan plan) {
  auto spell = [](unsigned number) {
    return number ? std::to_string(number) : "auto";
  };
  return "width " + spell(plan.width) + " and parts " + spell(plan.parts);
}

Result<KernelVariant *> Kernel::prepare(const LaunchConfig &config,
                                        std::span<const char> params,
                                        uint32_t stackBytes) {
  if (Error error = check(config))
    return error;
  return variants->select(module, complete(config), params,
                          stackBytes * kStackFactor);
}

namespace {
/// One launch of a kernel.
struct Run {
  Error runBlocks(KernelVariant &variant, BlockRange range,
                  Handover *handover = nullptr) const;
  Error runFull(KernelVariant &variant) const;
  Error runTuned(KernelVariant &variant) const;
  Error runQuick(KernelVariant &quick) const;
  bool mayBeHandedOver(const KernelVariant &quick) const;

  const Kernel &kernel;
  Variants &variants;
  const LaunchConfig &config;
  std::span<const char> params;
  uint32_t id;
  HostServices &services;

  const Module &module = kernel.getModule();
  const Device &device = module.getDevice();
  const Options &options = device.getOptions();
  const unsigned workers = device.getHost().getWorkers().getSize();
  const uint64_t blocks = getVolume(config.grid);
  const bool needsClusters = kernel.getInfo().usesCluster && config.cluster &&
                             getVolume(*config.cluster) > 1;
};
} // namespace

Error Run::runBlocks(KernelVariant &variant, BlockRange range,
                     Handover *handover) const {
  GridLaunch launch = {.code = variant,
                       .config = config,
                       .params = params,
                       .globals = module.getWindow(Segment::Global),
                       .constants = module.getWindow(Segment::Const),
                       .id = id,
                       .slice = range,
                       .handover = handover,
                       .kernelName = kernel.getInfo().name,
                       .fileName = module.getProgram().getInfo().name,
                       .source = &variant.request,
                       .timeoutSeconds = options.timeoutSeconds,
                       .seed = options.scheduleSeed,
                       .serial = options.scheduleSeed || variant.options.debug};
  // The sooner the compiler is done, the sooner all workers have faster code.
  launch.leavesCore = variant.specialization.quick && !config.cooperative &&
                      workers >= getUsableCores() && variants.isImproving();
  launch.divideBlocks(variant.choices.plan.parts);
  // A block is divided only if its code has no use for the cluster after all.
  if (needsClusters && launch.parts == 1)
    launch.groupClusters();
  std::optional<Stopwatch> watch;
  if (options.log)
    watch.emplace();
  Host &host = device.getHost();
  Error error =
      variant.options.hasProbes() || variant.options.debug
          ? Inspection(launch, services, host.getMemory(), device.getLimits())
                .run(host.getWorkers())
          : runGrid(launch, host.getWorkers(), services);
  if (watch)
    noteTime(variant.specialization.quick ? Activity::RunningQuickCode
                                          : Activity::RunningFullCode,
             watch->read());
  return error;
}

Error Run::runTuned(KernelVariant &variant) const {
  auto run = [&](PlannedCode &code, BlockRange range) -> Result<Seconds> {
    Stopwatch watch;
    if (Error error = runBlocks(static_cast<KernelVariant &>(code), range))
      return error;
    return watch.read();
  };
  auto compile = [&](Plan plan) -> std::optional<Tuner::Compiled> {
    auto &others = variant.challengers;
    auto other = llvm::find_if(others, [&](const auto &challenger) {
      return challenger->request.plan == plan;
    });
    if (other == others.end())
      other = others.insert(other,
                            std::make_shared<KernelVariant>(
                                variant.program, kernel.getInfo(),
                                variant.specialization, variant.options, plan));
    buildLater(*other, options);
    if ((*other)->state == KernelVariant::State::Unbuilt)
      return std::nullopt;
    return Tuner::Compiled{(*other)->isReady() ? other->get() : nullptr,
                           (*other)->buildTime};
  };
  auto remember = [&](llvm::ArrayRef<Plan> plans) {
    // A launch that was cut short has spoilt the times.
    if (services.cancelled)
      return;
    if (options.log)
      log(llvm::formatv("the fastest of {0} plans for '{1}' has {2}",
                        plans.size(), getDisplayName(kernel.getInfo().name),
                        describe(plans.front()))
              .str());
    CompileRequest first = variant.request;
    first.plan = variant.firstPlan;
    ForkDelay delay;
    storeTimedPlans(first, workers, plans, options.cache);
  };
  // The time limit is for a whole launch.
  return variant.tuner->run({config, workers,
                             /*mayBeSliced=*/options.timeoutSeconds == 0, run,
                             compile, remember});
}

Error Run::runFull(KernelVariant &variant) const {
  return variant.tuner ? runTuned(variant) : runBlocks(variant, {0, blocks});
}

/// A block that polls global memory may wait for a later one.
bool Run::mayBeHandedOver(const KernelVariant &quick) const {
  return blocks > 1 && !config.cooperative &&
         allowsHandover(options, quick.options) &&
         llvm::none_of(quick.layout.resumePoints, [](abi::ResumePoint point) {
           return point.wait == abi::Wait::Poll;
         });
}

Error Run::runQuick(KernelVariant &quick) const {
  uint32_t stackBytes = quick.options.stackBytes;
  variants.noteQuickLaunch(config);
  // The launch may have been queued for long.
  if (KernelVariant *full = variants.improve(module, quick, config, params))
    return runFull(*full);

  Stopwatch watch;
  Seconds noted{};
  auto note = [&](uint64_t finished) {
    Seconds before = std::exchange(noted, watch.read());
    variants.noteQuickRun(finished, (noted - before) *
                                        std::min<uint64_t>(workers, blocks));
  };
  KernelVariant *full = nullptr;
  auto ask = [&](uint64_t started) -> uint64_t {
    if (variants.isOverdue(started))
      return getSliceUnit(config);
    if (watch.read() - noted < kHandoverInterval)
      return 0;
    note(/*finished=*/0);
    full = variants.improve(module, quick, config, params);
    if (!full)
      return 0;
    return needsClusters || quick.choices.plan.parts > 1 ||
                   full->choices.plan.parts > 1
               ? getSliceUnit(config)
               : 1;
  };
  Handover handover{ask};
  if (Error error = runBlocks(quick, {0, blocks},
                              mayBeHandedOver(quick) ? &handover : nullptr))
    return error;
  uint64_t first = handover.firstLeft.value_or(blocks);
  note(first);
  if (first == blocks) {
    // Better code is then under way before the next launch comes.
    variants.improve(module, quick, config, params);
    return Error::success();
  }
  if (!full) {
    Result<KernelVariant *> due =
        variants.select(module, config, params, stackBytes);
    if (!due)
      return due.takeError();
    full = *due;
  }
  return runBlocks(*full, {first, blocks - first});
}

Error Kernel::run(KernelVariant &variant, const LaunchConfig &config,
                  std::span<const char> params, uint32_t id,
                  HostServices &services) {
  KernelVariant *code = &variant;
  // Work that came earlier in the stream may have changed what was guessed.
  if (const MemoryFacts &facts = variant.specialization.memory;
      (!facts.empty() &&
       !readMemoryFacts(module, info, params).includes(facts)) ||
      (variant.specialization.quick && variants->isOverdue())) {
    Result<KernelVariant *> other =
        variants->select(module, config, params, variant.options.stackBytes);
    if (!other)
      return other.takeError();
    code = *other;
  }
  Run launch = {*this, *variants, config, params, id, services};
  return code->specialization.quick ? launch.runQuick(*code)
                                    : launch.runFull(*code);
}

Result<size_t> Kernel::getCodeBytes(const LaunchConfig &config,
                                    std::span<const char> params) {
  Result<KernelVariant *> variant = prepare(config, params);
  if (!variant)
    return variant.takeError();
  return (*variant)->text.size();
}

void Kernel::setCompileOptions(const CompileOptions &options) {
  variants->setOptions(options);
  if (!info.callsDeviceRuntime)
    return;
  // So that a profile, for one, covers the kernels that it may launch.
  for (const KernelInfo &other : program.getInfo().kernels)
    if (other.address)
      if (Result<Kernel *> child = module.getKernel(other.name))
        (*child)->variants->setOptions(options);
}

} // namespace ptxjit::runtime
