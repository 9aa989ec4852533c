//===- EmitCommand.cpp - ptx-jit FILE --emit ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "Reports/StagesPage.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"

namespace ptxjit::cli {

static constexpr Flag kKernelsFlag = {
    kKernelFlag.name, "NAME", "the kernel, mangled or not (default: all)"};

/// Nothing stands for the page with all stages.
static Result<std::optional<EmitStage>> getStage(const CommandLine &line) {
  std::optional<StringRef> name = line.get("--emit");
  if (!name)
    return fail(
        "nothing to do with '{0}': give a command or --emit; see --help",
        line.getFile());
  if (name == "html")
    return std::optional<EmitStage>();
  Result<EmitStage> stage = runtime::parseStage(*name);
  if (!stage)
    return fail("--emit must be html, obj or {0}", stage.takeError().message);
  return std::optional(*stage);
}

static Result<BlockShape> getBlockShape(const CommandLine &line) {
  if (!line.has("--block"))
    return BlockShape{};
  Result<BlockShape> block = line.getExtents("--block");
  if (block && (llvm::max_element(*block)[0] > abi::kMaxThreadsPerBlock ||
                runtime::getVolume(*block) > abi::kMaxThreadsPerBlock))
    return fail("a block can have at most {0} threads",
                abi::kMaxThreadsPerBlock);
  return block;
}

static Result<std::span<const KernelInfo>>
selectKernels(const CommandLine &line, const runtime::Program &program) {
  const ModuleInfo &module = program.getInfo();
  if (!line.has(kKernelsFlag.name)) {
    if (module.kernels.empty())
      report("warning", module.name + " has no kernel");
    return std::span(module.kernels);
  }
  Result<std::string_view> kernel = selectKernel(line, program);
  if (!kernel)
    return kernel.takeError();
  return std::span(program.findKernel(*kernel), 1);
}

static Error emitObjectFile(const CommandLine &line) {
  std::optional<StringRef> path = line.get("-o");
  if (!path)
    return fail("--emit=obj needs -o OUT");
  if (line.has(kKernelFlag.name))
    return fail("--emit=obj compiles every kernel, so it takes no --kernel");
  Result<runtime::Program> program = readProgram(line);
  if (!program)
    return program.takeError();
  Result<BlockShape> block = getBlockShape(line);
  if (!block)
    return block.takeError();
  Result<std::string> bytes =
      program->emitObjectFile(*block, line.getOptions().compile);
  if (!bytes)
    return bytes.takeError();
  return writeFile(*path, [&](llvm::raw_ostream &os) { os << *bytes; });
}

static Error emit(const CommandLine &line) {
  if (line.get("--emit") == "obj")
    return emitObjectFile(line);
  Result<std::optional<EmitStage>> stage = getStage(line);
  if (!stage)
    return stage.takeError();
  Result<runtime::Program> program = readProgram(line, /*needsLines=*/!*stage);
  if (!program)
    return program.takeError();
  auto kernels = selectKernels(line, *program);
  if (!kernels)
    return kernels.takeError();
  Result<BlockShape> block = getBlockShape(line);
  if (!block)
    return block.takeError();
  const CompileOptions &options = line.getOptions().compile;
  auto write = [&](StringRef text) {
    return writeFile(line.get("-o").value_or("-"),
                     [&](llvm::raw_ostream &os) { os << text; });
  };
  if (!*stage) {
    Result<std::string> page =
        buildStagesPage(*program, *kernels, *block, options);
    return page ? write(*page) : page.takeError();
  }
  Result<StageText> code = program->emit(*kernels, *block, options, **stage);
  return code ? write(code->text) : code.takeError();
}

Command getEmitCommand() {
  return {
      "",
      "FILE --emit=STAGE [-o OUT] [--kernel NAME] [--block X[,Y,Z]]",
      "Shows kernels as they stand after a stage of the compiler.",
      {{"--emit", "STAGE",
        "ptx-dialect, unrolled, masked, vector, llvm, asm, html or obj"},
       {"-o", "OUT", "the file to write (default: standard output)"},
       kKernelsFlag,
       {"--block", "X[,Y,Z]", "the block shape to compile for (default: any)"}},
      R"(
  --emit=html writes a web page with the source and all stages side by side.
  --emit=obj compiles all kernels ahead of time, to a file for cuModuleLoad.

  Examples:
    ptx-jit examples/saxpy.ptx --emit=asm --block 256 --mcpu haswell
    ptx-jit examples/block_sum.cu --emit=html --block 256 -o sum.html
)",
      emit};
}

} // namespace ptxjit::cli
