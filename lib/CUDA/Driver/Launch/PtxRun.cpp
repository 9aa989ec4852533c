//===- PtxRun.cpp - The function that tinygrad's mock GPU calls -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// tinygrad's tests load the library that `OCELOT_PATH` names, and give it the
// text of a kernel with each launch.
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"
#include "ptxjit/Runtime/Kernels/Params.h"

#include <cstdlib>

using namespace ptxjit;
using namespace ptxjit::driver;

namespace {
class Runner {
public:
  explicit Runner(Device &device) : context(device) {}

  Error run(const char *ptx, std::span<void *> arguments,
            const LaunchConfig &config);

private:
  Result<Kernel *> findKernel(std::string_view ptx);

  Context context;
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Module>, std::less<>> modules;
};
} // namespace

Result<Kernel *> Runner::findKernel(std::string_view ptx) {
  std::scoped_lock lock(mutex);
  auto found = modules.find(ptx);
  if (found == modules.end()) {
    Device &device = context.getDevice();
    Result<Program> program =
        Program::read(ptx, "module.ptx", device.getOptions(), /*strict=*/false);
    if (!program)
      return program.takeError();
    Result<std::shared_ptr<Module>> module = Module::load(device, *program);
    if (!module)
      return module.takeError();
    found = modules.emplace(ptx, *module).first;
  }
  Module &module = *found->second;
  const std::vector<KernelInfo> &kernels =
      module.getProgram().getInfo().kernels;
  if (kernels.size() != 1)
    return Error{ErrorCode::InvalidValue, "ptx_run needs exactly one kernel"};
  return module.getKernel(kernels.front().name);
}

Error Runner::run(const char *ptx, std::span<void *> arguments,
                  const LaunchConfig &config) {
  Result<Kernel *> kernel = findKernel(ptx);
  if (!kernel)
    return kernel.takeError();
  const KernelInfo &info = (*kernel)->getInfo();
  // Each is in the low bytes of a pointer, and any extra ones are ignored.
  Result<std::vector<char>> window = packParams(
      info, std::min(arguments.size(), info.params.size()), [&](size_t index) {
        ArgumentBytes bytes = std::as_bytes(arguments.subspan(index, 1));
        return bytes.first(
            std::min<size_t>(bytes.size(), info.params[index].size));
      });
  if (!window)
    return window.takeError();
  Stream &stream = context.getLegacyStream();
  if (Error error = stream.launch(**kernel, config, *window))
    return error;
  return stream.synchronize();
}

/// Each of `arguments` is the value itself. There is no way to return an error,
/// and going on would give wrong results, so one ends the process.
// NOLINTNEXTLINE(readability-identifier-naming): the name is Ocelot's.
extern "C" PTXJIT_API void ptx_run(const char *ptx, int count, void **arguments,
                                   unsigned blockX, unsigned blockY,
                                   unsigned blockZ, unsigned gridX,
                                   unsigned gridY, unsigned gridZ,
                                   unsigned sharedBytes) {
  // Its callers may hide the devices, to keep clear of a real one.
  auto devices = getDevices();
  if (!devices) {
    report(devices.takeError());
    std::exit(EXIT_FAILURE);
  }
  static Runner &runner = *new Runner(*devices->front());
  if (Error error = runner.run(
          ptx, std::span(arguments, std::max(count, 0)),
          {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes})) {
    report(error);
    std::exit(EXIT_FAILURE);
  }
}
