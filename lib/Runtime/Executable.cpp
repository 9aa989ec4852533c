//===- Executable.cpp - The API for C++ programs --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Executable.h"

#include "Runtime/Inspection/HostArrays.h"
#include "Runtime/Support/Fork.h"
#include "Runtime/Support/MakeError.h"
#include "ptxjit/Runtime/Kernels/Params.h"
#include "ptxjit/Runtime/Streams/Stream.h"

namespace ptxjit::runtime {

using Flags = std::map<std::string, std::string>;

struct Executable::State {
  /// A fault is sticky in a context, so the next launch gets a new one.
  std::shared_ptr<Context> getContext() {
    ForkSafeLock lock(mutex);
    if (!context || context->hasFaulted())
      context = std::make_shared<Context>(module->getDevice());
    return context;
  }

  std::shared_ptr<Module> module;
  std::mutex mutex;
  std::shared_ptr<Context> context;
  /// Another thread's launch may have left the context in any state.
  ForkHook forkHook{[this] {
    if (context.use_count() > 1)
      context = nullptr;
  }};
};

static Result<Options> readOptions(const Flags &flags) {
  Result<Options> options = readOptionsFromEnvironment();
  if (!options)
    return options;
  std::span<const OptionSpec> specs = getOptionSpecs();
  for (const auto &[flag, value] : flags) {
    auto spec = std::ranges::find(specs, flag, &OptionSpec::flag);
    if (spec == specs.end())
      return makeError(ErrorCode::InvalidValue, "unknown option '{0}'", flag);
    if (Error error = spec->set(*options, value, flag))
      return error;
  }
  return options;
}

using Devices = std::map<Flags, std::unique_ptr<Device>>;

static Result<std::unique_ptr<Device>> createBeside(const Devices &others,
                                                    const Options &options) {
  for (const auto &[flags, other] : others)
    if (other && other->getHost().suits(options))
      return other->createSibling(options);
  return Device::create(options);
}

/// Executables with the same options share a device, and devices share a host
/// wherever their options let them.
static Result<Device *> getDevice(const Flags &flags) {
  Flags key = flags;
  for (const OptionSpec &spec : getOptionSpecs())
    if (const char *value = std::getenv(spec.variable))
      key.emplace(spec.variable, value);

  // Never destroyed, since programs may launch during exit.
  static auto &devices = *new Devices;
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::unique_ptr<Device> &device = devices[key];
  if (!device) {
    Result<Options> options = readOptions(flags);
    if (!options)
      return options.takeError();
    Result<std::unique_ptr<Device>> created = createBeside(devices, *options);
    if (!created)
      return created.takeError();
    device = std::move(*created);
  }
  return device.get();
}

Result<Executable> Executable::load(std::string_view image,
                                    const LoadOptions &options) {
  ForkDelay delay;
  Result<Device *> device = getDevice(options.flags);
  if (!device)
    return device.takeError();
  Result<Program> program = Program::read(
      image, options.name, (*device)->getOptions(), options.strict);
  if (!program)
    return program.takeError();
  Result<std::shared_ptr<Module>> module = Module::load(**device, *program);
  if (!module)
    return module.takeError();

  // Callers need not ask before they use all of the shared memory, or the
  // largest clusters.
  uint32_t sharedBytes = (*device)->getLimits().sharedBytesPerBlockOptIn;
  for (const KernelInfo &info : program->getInfo().kernels) {
    Kernel &kernel = **(*module)->getKernel(info.name);
    if (Error error = kernel.setMaxDynamicSharedBytes(sharedBytes -
                                                      info.staticSharedBytes))
      return error;
    if (Error error = kernel.setClusterSetting(ClusterSetting::MayBeLarge, 1,
                                               SettingScope::Function))
      return error;
  }
  auto state = std::make_shared<State>();
  state->module = std::move(*module);
  return Executable(std::move(state));
}

Module &Executable::getModule() const { return *state->module; }

const std::vector<std::string> &Executable::getWarnings() const {
  return getModule().getProgram().getWarnings();
}

Result<std::span<char>> Executable::getVariable(std::string_view name) const {
  return getModule().getVariable(name);
}

static Dim3 toDim3(const Extents &extents) {
  return {extents.x, extents.y, extents.z};
}

Error Executable::launchBytes(std::string_view kernel, const LaunchShape &shape,
                              std::span<const Bytes> arguments,
                              std::span<const Bytes> arrays) const {
  Result<Kernel *> found = getModule().getKernel(kernel);
  if (!found)
    return found.takeError();
  Result<std::vector<char>> window =
      packParams((*found)->getInfo(), arguments.size(),
                 [&](size_t index) { return arguments[index]; });
  if (!window)
    return window.takeError();
  HostArrays hostArrays(arrays);
  LaunchConfig config = {.grid = toDim3(shape.grid),
                         .block = toDim3(shape.block),
                         .dynamicSharedBytes = shape.sharedBytes,
                         .cooperative = shape.cooperative,
                         .hostArrays = &hostArrays};
  if (shape.cluster)
    config.cluster = toDim3(*shape.cluster);
  std::optional<ForkDelay> untilQueued(std::in_place);
  std::shared_ptr<Context> context = state->getContext();
  // A stream of its own, so that it may wait for another thread's launch.
  Stream stream(*context, StreamKind::NonBlocking);
  if (Error error = stream.launch(**found, config, *window))
    return error;
  untilQueued.reset();
  return stream.synchronize();
}

void Executable::cancel() const {
  state->getContext()->setFault(
      {ErrorCode::LaunchFailed, "the launch was cancelled"});
}

} // namespace ptxjit::runtime
