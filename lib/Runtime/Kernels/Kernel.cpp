//===- Kernel.cpp - Compiling a kernel for its launches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Kernel.h"

#include "KernelVariant.h"
#include "Runtime/Inspection/Inspection.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Support/MakeError.h"
#include "Runtime/Support/RunCompiler.h"
#include "Runtime/Threads/WorkerPool.h"
#include "ptxjit/Emit/Emit.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/JIT/KernelCache.h"
#include "ptxjit/JIT/ObjectFile.h"
#include "ptxjit/Runtime/Kernels/Module.h"
#include "ptxjit/Runtime/Support/Log.h"

namespace ptxjit::runtime {

/// Our frames hold more than a GPU's, which keeps values in registers.
static constexpr uint32_t kStackFactor = 4;

Kernel::Kernel(Module &module, const KernelInfo &info)
    : module(module), info(info),
      maxDynamicSharedBytes(module.getDevice().getLimits().sharedBytesPerBlock -
                            info.staticSharedBytes),
      compileOptions(module.getDevice().getOptions().compile),
      specializer(std::make_unique<Specializer>(info)) {}

Kernel::~Kernel() = default;

static llvm::Expected<KernelObject> findOrCompile(const Kernel &kernel,
                                                  const CompileRequest &request,
                                                  const CacheOptions &cache) {
  if (const ObjectFile *file = kernel.getModule().getProgram().getObjectFile())
    if (std::optional<KernelObject> object = file->find(request))
      return std::move(*object);
  return compileKernelCached(request, cache);
}

static void dump(const CompileRequest &request, std::string_view directory) {
  std::string stem = getDumpStem(directory, request.module.source);
  writeDump(stem + ".ptx", request.module.source);
  // Mangled names can be too long for a file, so a number tells them apart.
  auto [x, y, z] = request.block;
  stem += llvm::formatv(".{0}.{1}.{2}x{3}x{4}",
                        &request.kernel - request.module.info.kernels.data(),
                        request.kernel.name.substr(0, 100), x, y, z);
  for (auto [stage, extension] : {std::pair(EmitStage::PtxDialect, ".mlir"),
                                  std::pair(EmitStage::LLVM, ".ll")})
    if (auto text = llvm::expectedToOptional(
            emitKernels(request.module, request, stage)))
      writeDump(stem + extension, text->text);
}

static std::string describe(Plan plan) {
  auto spell = [](unsigned number) {
    return number ? std::to_string(number) : "auto";
  };
  return "width " + spell(plan.width) + " and parts " + spell(plan.parts);
}

static llvm::Expected<LoadedKernel> compile(const Kernel &kernel,
                                            KernelVariant &variant) {
  const Options &options = kernel.getModule().getDevice().getOptions();
  if (!options.dumpDirectory.empty())
    dump(variant.request, options.dumpDirectory);
  auto start = std::chrono::steady_clock::now();
  llvm::Expected<KernelObject> object =
      findOrCompile(kernel, variant.request, options.cache);
  std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;
  if (options.log)
    log(llvm::formatv("code for '{0}' with block {1} took {2:f1} ms",
                      getDisplayName(kernel.getInfo().name),
                      toString(variant.request.block), time.count())
            .str());
  if (!object)
    return object.takeError();
  variant.choices = object->choices;
  llvm::Expected<LoadedKernel> loaded =
      loadKernel(*object, [&](llvm::StringRef name) {
        if (name == "vprintf")
          variant.services |= llvm::to_underlying(KernelService::Printf);
        else if (name.ends_with("malloc") || name == "free")
          variant.services |= llvm::to_underlying(KernelService::Heap);
        return findHostFunction(name);
      });
  if (loaded && options.perfMap)
    announceToPerf(*object, *loaded);
  return loaded;
}

/// Gives `variant` its code.
static Error build(const Kernel &kernel, KernelVariant &variant) {
  llvm::Expected<LoadedKernel> loaded =
      runCompiler([&] { return compile(kernel, variant); });
  if (!loaded)
    return {ErrorCode::InvalidPtx, llvm::toString(loaded.takeError())};
  variant.entry = loaded->entry;
  variant.layout = std::move(loaded->layout);
  variant.mapping = std::move(loaded->code);
  variant.text = loaded->text;
  return Error::success();
}

/// Gives `variant` the code of the fastest plan that is known, and a tuner.
static Error buildTunable(const Kernel &kernel, KernelVariant &variant,
                          const LaunchConfig &config) {
  const Device &device = kernel.getModule().getDevice();
  unsigned workers = device.getHost().getWorkers().getSize();
  unsigned parts = getPartsToFill(config, workers);
  variant.request.plan = variant.firstPlan = {.parts = parts > 1 ? parts : 0};
  std::vector<Plan> tried = runCompiler([&] {
    return loadTimedPlans(variant.request, workers, device.getOptions().cache);
  });
  if (tried.empty())
    tried = {variant.firstPlan};
  variant.request.plan = tried.front();
  if (Error error = build(kernel, variant))
    return error;
  if (variant.choices.isDivisible || !variant.choices.otherWidths.empty())
    variant.tuner.emplace(variant, std::move(tried));
  return Error::success();
}

Result<KernelVariant *> Kernel::prepare(const LaunchConfig &config,
                                        std::span<const char> params,
                                        uint32_t stackBytes) {
  if (Error error = check(config))
    return error;
  return select(config, params, stackBytes * kStackFactor);
}

Result<KernelVariant *> Kernel::select(const LaunchConfig &config,
                                       std::span<const char> params,
                                       uint32_t stackBytes) {
  // This may be a thread of ours, of which a program that forks knows nothing.
  ForkSafeLock lock(mutex);
  stackBytes = std::max(stackBytes, compileOptions.stackBytes);
  // Code that was compiled ahead of time takes any parameters, and is ready.
  // Code that is not optimised would gain too little to be compiled again.
  bool isFinal =
      module.getProgram().getObjectFile() || isTooLargeToOptimize(info);
  bool mayRecompile = !isFinal && compileOptions.isCacheable();
  // The checks, the profiler and a seed all deal in the program's own blocks.
  bool mayBeTuned = mayRecompile && compileOptions.optLevel >= 2 &&
                    !compileOptions.hasProbes() &&
                    !compileOptions.alwaysResumable &&
                    getVolume(config.grid) <= Tuner::kMaxBlocks;
  const Specialization &wanted =
      specializer->choose(config, isFinal ? params.first(0) : params,
                          mayRecompile && compileOptions.optLevel == 2,
                          isFinal || compileOptions.optLevel == 0
                              ? MemoryFacts()
                              : readMemoryFacts(module, info, params),
                          mayBeTuned);
  for (const std::unique_ptr<KernelVariant> &variant : variants)
    if (&variant->specialization == &wanted &&
        variant->options.stackBytes >= stackBytes)
      return variant.get();

  CompileOptions options = compileOptions;
  options.stackBytes = stackBytes;
  Plan plan;
  if (wanted.quick)
    options.optLevel = 1;
  if (wanted.quick && mayBeTuned)
    plan.parts = getPartsToFill(
        config, module.getDevice().getHost().getWorkers().getSize());
  auto variant = std::make_unique<KernelVariant>(
      module.getProgram().getParsed(), info, wanted, std::move(options), plan);
  if (Error error = wanted.tunable ? buildTunable(*this, *variant, config)
                                   : build(*this, *variant))
    return error;
  return variants.emplace_back(std::move(variant)).get();
}

namespace {
/// One launch of a kernel.
struct Run {
  Error runBlocks(KernelVariant &variant, BlockRange range) const;
  Error runTuned(KernelVariant &variant) const;

  const Kernel &kernel;
  const LaunchConfig &config;
  std::span<const char> params;
  uint32_t id;
  HostServices &services;
};
} // namespace

Error Run::runBlocks(KernelVariant &variant, BlockRange range) const {
  const Module &module = kernel.getModule();
  const Device &device = module.getDevice();
  const Options &options = device.getOptions();
  GridLaunch launch = {.code = variant,
                       .config = config,
                       .params = params,
                       .globals = module.getWindow(Segment::Global),
                       .constants = module.getWindow(Segment::Const),
                       .id = id,
                       .slice = range,
                       .kernelName = kernel.getInfo().name,
                       .fileName = module.getProgram().getInfo().name,
                       .source = &variant.request,
                       .timeoutSeconds = options.timeoutSeconds,
                       .seed = options.scheduleSeed,
                       .serial = options.scheduleSeed || variant.options.debug};
  launch.divideBlocks(variant.choices.plan.parts);
  Host &host = device.getHost();
  Specialization::Timer timer(variant.specialization);
  if (variant.options.hasProbes() || variant.options.debug)
    return Inspection(launch, services, host.getMemory(), device.getLimits())
        .run(host.getWorkers());
  return runGrid(launch, host.getWorkers(), services);
}

Error Run::runTuned(KernelVariant &variant) const {
  using Clock = std::chrono::steady_clock;
  const Device &device = kernel.getModule().getDevice();
  const Options &options = device.getOptions();
  unsigned workers = device.getHost().getWorkers().getSize();
  auto run = [&](PlannedCode &code,
                 BlockRange range) -> Result<Tuner::Seconds> {
    Clock::time_point start = Clock::now();
    if (Error error = runBlocks(static_cast<KernelVariant &>(code), range))
      return error;
    return Tuner::Seconds(Clock::now() - start);
  };
  auto compile = [&](Plan plan) -> std::pair<PlannedCode *, Tuner::Seconds> {
    Clock::time_point start = Clock::now();
    KernelVariant &other =
        *variant.challengers.emplace_back(std::make_unique<KernelVariant>(
            variant.request.module, kernel.getInfo(), variant.specialization,
            variant.options, plan));
    PlannedCode *code = build(kernel, other) ? nullptr : &other;
    return {code, Clock::now() - start};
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

Error Kernel::run(KernelVariant &variant, const LaunchConfig &config,
                  std::span<const char> params, uint32_t id,
                  HostServices &services) {
  KernelVariant *code = &variant;
  // Work that came earlier in the stream may have changed what was guessed.
  if (const MemoryFacts &facts = variant.specialization.memory;
      !facts.empty() &&
      !readMemoryFacts(module, info, params).includes(facts)) {
    Result<KernelVariant *> other =
        select(config, params, variant.options.stackBytes);
    if (!other)
      return other.takeError();
    code = *other;
  }
  Run launch = {*this, config, params, id, services};
  return code->tuner ? launch.runTuned(*code)
                     : launch.runBlocks(*code, {0, getVolume(config.grid)});
}

Result<size_t> Kernel::getCodeBytes(const LaunchConfig &config,
                                    std::span<const char> params) {
  Result<KernelVariant *> variant = prepare(config, params);
  if (!variant)
    return variant.takeError();
  return (*variant)->text.size();
}

void Kernel::setCompileOptions(const CompileOptions &options) {
  std::scoped_lock lock(mutex);
  compileOptions = options;
  std::ranges::move(variants, std::back_inserter(retired));
  variants.clear();
}

} // namespace ptxjit::runtime
