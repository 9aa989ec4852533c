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

Result<KernelVariant *> Kernel::prepare(const LaunchConfig &config,
                                        std::span<const char> params,
                                        uint32_t stackBytes) {
  if (Error error = check(config))
    return error;

  std::scoped_lock lock(mutex);
  stackBytes = std::max(stackBytes * kStackFactor, compileOptions.stackBytes);
  // Code that was compiled ahead of time takes any parameters, and is ready.
  // Code that is not optimised would gain too little to be compiled again.
  bool isFinal =
      module.getProgram().getObjectFile() || isTooLargeToOptimize(info);
  const Specialization &wanted = specializer->choose(
      config, isFinal ? params.first(0) : params,
      !isFinal && compileOptions.optLevel == 2 && compileOptions.isCacheable());
  for (const std::unique_ptr<KernelVariant> &variant : variants)
    if (&variant->specialization == &wanted &&
        variant->options.stackBytes >= stackBytes)
      return variant.get();

  CompileOptions options = compileOptions;
  options.stackBytes = stackBytes;
  if (wanted.quick)
    options.optLevel = 1;
  auto variant = std::make_unique<KernelVariant>(
      module.getProgram().getParsed(), info, wanted, std::move(options));
  llvm::Expected<LoadedKernel> loaded =
      runCompiler([&] { return compile(*this, *variant); });
  if (!loaded)
    return Error{ErrorCode::InvalidPtx, llvm::toString(loaded.takeError())};
  variant->entry = loaded->entry;
  variant->layout = std::move(loaded->layout);
  variant->mapping = std::move(loaded->code);
  variant->text = loaded->text;
  return variants.emplace_back(std::move(variant)).get();
}

Error Kernel::run(KernelVariant &variant, const LaunchConfig &config,
                  std::span<const char> params, uint32_t id,
                  HostServices &services) const {
  const Device &device = module.getDevice();
  const Options &options = device.getOptions();
  GridLaunch launch = {.code = variant,
                       .config = config,
                       .params = params,
                       .globals = module.getWindow(Segment::Global),
                       .constants = module.getWindow(Segment::Const),
                       .id = id,
                       .kernelName = info.name,
                       .fileName = module.getProgram().getInfo().name,
                       .source = &variant.request,
                       .timeoutSeconds = options.timeoutSeconds,
                       .seed = options.scheduleSeed,
                       .serial = options.scheduleSeed || variant.options.debug};
  Host &host = device.getHost();
  Specialization::Timer timer(variant.specialization);
  if (variant.options.hasProbes() || variant.options.debug)
    return Inspection(launch, services, host.getMemory(), device.getLimits())
        .run(host.getWorkers());
  return runGrid(launch, host.getWorkers(), services);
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
