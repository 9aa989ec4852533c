//===- EmitCommand.cpp - ptx-jit FILE --emit ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "ptxjit/Runtime/Settings/DeviceLimits.h"

namespace ptxjit::cli {

static Result<Stage> getStage(const CommandLine &line) {
  std::optional<StringRef> name = line.get("--emit");
  if (!name)
    return fail(
        "nothing to do with '{0}': give a command or --emit; see --help",
        line.getFile());
  Result<Stage> stage = runtime::parseStage(*name);
  if (!stage)
    return fail("--emit must be obj or {0}", stage.takeError().message);
  return stage;
}

static Result<BlockShape> getBlockShape(const CommandLine &line,
                                        BlockShape fallback) {
  if (!line.has("--block"))
    return fallback;
  Result<BlockShape> block = line.getExtents("--block");
  if (block && (llvm::max_element(*block)[0] > abi::kMaxThreadsPerBlock ||
                runtime::getVolume(*block) > abi::kMaxThreadsPerBlock))
    return fail("a block can have at most {0} threads",
                abi::kMaxThreadsPerBlock);
  return block;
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
  Result<BlockShape> block = getBlockShape(line, BlockShape{});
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
  Result<Stage> stage = getStage(line);
  if (!stage)
    return stage.takeError();
  Result<runtime::Program> program = readProgram(line);
  if (!program)
    return program.takeError();
  Result<const KernelInfo *> kernel = selectKernel(line, program->getInfo());
  if (!kernel)
    return kernel.takeError();
  Result<BlockShape> block =
      getBlockShape(line, (*kernel)->requiredThreads.value_or(BlockShape{}));
  if (!block)
    return block.takeError();
  Result<std::string> text =
      program->emit(**kernel, *block, line.getOptions().compile, *stage);
  if (!text)
    return text.takeError();
  return writeFile(line.get("-o").value_or("-"),
                   [&](llvm::raw_ostream &os) { os << *text; });
}

Command getEmitCommand() {
  return {
      "",
      "FILE --emit=STAGE [-o OUT] [--kernel NAME] [--block X[,Y,Z]]",
      "Shows a kernel as it stands after a stage of the compiler.",
      {{"--emit", "STAGE",
        "ptx-dialect, unrolled, masked, vector, llvm, asm or obj"},
       {"-o", "OUT", "the file to write (default: standard output)"},
       kKernelFlag,
       {"--block", "X[,Y,Z]", "the block shape to compile for (default: any)"}},
      R"(
  --emit=obj compiles all kernels ahead of time, to a file for cuModuleLoad.

  Example:
    ptx-jit examples/saxpy.ptx --emit=asm --block 256 --mcpu haswell
)",
      emit};
}

} // namespace ptxjit::cli
