//===- RunCommand.cpp - ptx-jit run ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "Launch/Launch.h"
#include "Reports/ProfileReport.h"

namespace ptxjit::cli {

static Error run(const CommandLine &line) {
  Result<runtime::Program> program =
      readProgram(line, /*needsLines=*/wantsProfile(line),
                  wantsProfile(line) ? runtime::Parsing::AtOnce
                                     : runtime::Parsing::WhenNeeded);
  if (!program)
    return program.takeError();
  Result<std::unique_ptr<Launch>> launch = Launch::create(line, *program);
  if (!launch)
    return launch.takeError();
  runtime::Profile profile;
  if (wantsProfile(line))
    (*launch)->setProfile(profile);
  if (Error error = (*launch)->run())
    return error;
  if (Error error = (*launch)->writeOutputs())
    return error;
  return wantsProfile(line) ? reportProfile(line, **launch, *program, profile)
                            : Error::success();
}

Command getRunCommand() {
  std::vector<Flag> flags = Launch::getFlags();
  flags.insert(flags.end(), {kProfileFlag, kProfileHtmlFlag});
  return {"run",
          "run FILE --grid X[,Y,Z] --block X[,Y,Z] --arg A... [--print I]",
          "Launches a kernel once.",
          flags,
          R"(
  An argument is a scalar, such as u32:50, or a buffer:
    f32[50]=zeros   f32[50]=iota   f32[50]=random   f32[50]=1.5   f32[3]=1,2,3
    f32[50]=@x.npy  f32[50]=@x.csv  f32[]=@x.bin (as many as the file has)
  The types are u8 to u64, s8 to s64, b8 to b64, f16, bf16, f32 and f64.

  Example:
    ptx-jit run examples/saxpy.ptx --grid 1 --block 32 --arg u32:8 --arg f32:2 \
        --arg 'f32[8]=iota' --arg 'f32[8]=1' --print 3
)",
          run};
}

} // namespace ptxjit::cli
