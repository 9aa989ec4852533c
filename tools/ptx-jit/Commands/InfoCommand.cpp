//===- InfoCommand.cpp - ptx-jit info -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Frontend/Version.h"
#include "ptxjit/Runtime/Kernels/Module.h"

namespace ptxjit::cli {

static void printBound(llvm::raw_ostream &os, StringRef what,
                       const std::optional<BlockShape> &bound) {
  if (bound)
    os << llvm::formatv("  {0}: {1:$[,]}\n", what,
                        llvm::iterator_range(*bound));
}

static void printKernel(llvm::raw_ostream &os, const KernelInfo &kernel) {
  os << "\nkernel " << kernel.name << '\n';
  if (std::string source = getDisplayName(kernel.name); source != kernel.name)
    os << "  source name: " << source << '\n';
  for (auto [index, param] : llvm::enumerate(kernel.params))
    os << llvm::formatv("  argument {0}: {1} {2}\n", index, param.type,
                        param.name);
  os << llvm::formatv("  parameters: {0} bytes\n"
                      "  static shared memory: {1} bytes\n"
                      "  local memory: {2} bytes for each thread\n",
                      kernel.paramBytes, kernel.staticSharedBytes,
                      kernel.localBytes);
  printBound(os, "largest block", kernel.maxThreads);
  printBound(os, "required block", kernel.requiredThreads);
  printBound(os, "required cluster", kernel.cluster.shape);
  if (kernel.unsupported)
    os << "  cannot run: " << StringRef(*kernel.unsupported).split('\n').first
       << '\n';
}

static void printModule(llvm::raw_ostream &os, const ModuleInfo &module) {
  os << llvm::formatv("{0}: PTX {1} for sm_{2}\n"
                      "  global memory: {3} bytes\n"
                      "  constant memory: {4} bytes\n",
                      module.name, spellVersion(module.version), module.target,
                      module.globals.size, module.constants.size);
  for (const VariableInfo &variable : module.variables)
    os << llvm::formatv("  {0} {1}: {2} bytes\n",
                        variable.segment == Segment::Global ? ".global"
                                                            : ".const",
                        variable.name, variable.size);
}

static void printOccupancy(llvm::raw_ostream &os,
                           const runtime::Occupancy &occupancy,
                           const runtime::DeviceLimits &limits) {
  uint32_t warpSlots = limits.getWarpsPerMultiprocessor();
  os << llvm::formatv("  occupancy on {0}: {1:P0}, or {2} of {3} warps in {4} "
                      "block{5}\n",
                      limits.getName(),
                      double(occupancy.getWarps()) / warpSlots,
                      occupancy.getWarps(), warpSlots, occupancy.getBlocks(),
                      occupancy.getBlocks() == 1 ? "" : "s");
  const std::pair<StringRef, uint32_t> rooms[] = {
      {"block slots", occupancy.byBlockSlots},
      {"warp slots", occupancy.byWarpSlots},
      {"registers", occupancy.byRegisters},
      {"shared memory", occupancy.bySharedMemory}};
  for (auto [resource, blocks] : rooms)
    if (blocks != UINT32_MAX)
      os << llvm::formatv("    {0,-14} room for {1,3}{2}\n", resource, blocks,
                          blocks == occupancy.getBlocks() ? "  <- the limit"
                                                          : "");
}

/// The launch that --block and --shared describe, if they do.
static Result<std::optional<runtime::LaunchConfig>>
readConfig(const CommandLine &line) {
  std::optional<runtime::LaunchConfig> config;
  if (!line.has("--block") && !line.has("--shared"))
    return config;
  Result<runtime::Dim3> block = line.getExtents("--block");
  if (!block)
    return block.takeError();
  Result<uint32_t> shared = line.getNumber("--shared", 0);
  if (!shared)
    return shared.takeError();
  config = {.block = *block, .dynamicSharedBytes = *shared};
  return config;
}

static void printLaunch(llvm::raw_ostream &os, runtime::Kernel &kernel,
                        const runtime::LaunchConfig &config) {
  Error error = kernel.setMaxDynamicSharedBytes(config.dynamicSharedBytes);
  if (!error)
    error = kernel.check(config);
  if (error)
    os << "  cannot launch: " << error.message << '\n';
  else
    printOccupancy(os,
                   kernel.getOccupancy(runtime::getVolume(config.block),
                                       config.dynamicSharedBytes),
                   kernel.getModule().getDevice().getLimits());
}

static Error info(const CommandLine &line) {
  auto config = readConfig(line);
  if (!config)
    return config.takeError();
  Result<runtime::Program> program = readProgram(line);
  if (!program)
    return program.takeError();

  // Only a launch needs the module to fit the device.
  std::unique_ptr<runtime::Device> device;
  std::shared_ptr<runtime::Module> module;
  if (*config) {
    auto created = runtime::Device::create(line.getOptions());
    if (!created)
      return created.takeError();
    device = std::move(*created);
    auto loaded = runtime::Module::load(*device, *program);
    if (!loaded)
      return loaded.takeError();
    module = std::move(*loaded);
  }

  return writeFile("-", [&](llvm::raw_ostream &os) {
    printModule(os, program->getInfo());
    for (const KernelInfo &kernel : program->getInfo().kernels) {
      printKernel(os, kernel);
      if (kernel.unsupported)
        continue;
      os << llvm::formatv("  registers: an estimated {0} for each thread\n",
                          runtime::estimateRegisters(
                              line.getOptions().getLimits(), *program, kernel));
      if (const std::optional<runtime::LaunchConfig> &launch = *config)
        printLaunch(os, **module->getKernel(kernel.name), *launch);
    }
  });
}

Command getInfoCommand() {
  return {"info",
          "info FILE [--block X[,Y,Z] [--shared BYTES]]",
          "Lists the kernels, their parameters and what they use of a GPU.",
          {{"--block", "X[,Y,Z]", "give the occupancy of this block"},
           {"--shared", "BYTES", "dynamic shared memory for each block"}},
          R"(
  Example:
    ptx-jit info examples/saxpy.ptx --block 64 --device sm_86
)",
          info};
}

} // namespace ptxjit::cli
