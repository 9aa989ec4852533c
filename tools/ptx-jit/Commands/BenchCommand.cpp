//===- BenchCommand.cpp - ptx-jit bench -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "Launch/Timing.h"
#include "ptxjit/Frontend/DisplayName.h"

#include "llvm/Support/JSON.h"

namespace ptxjit::cli {

/// Without --runs.
static constexpr std::chrono::milliseconds kSamplingTime(500);

namespace {
/// In milliseconds.
struct Times {
  double parse = 0;
  double compile = 0;
  RunTimes runs;
};
} // namespace

static void printText(llvm::raw_ostream &os, const Launch &launch,
                      const Times &times) {
  os << llvm::formatv(
      "kernel   {0}\n"
      "device   {1}, workers: {2}\n"
      "parse    {3:f3} ms\n"
      "compile  {4:f3} ms\n"
      "run      min {5:f4} ms, median {6:f4} ms, spread {7:f4} ms "
      "({8} runs)\n",
      getDisplayName(launch.getKernelInfo().name), launch.getDevice().getName(),
      launch.getDevice().getWorkerCount(), times.parse, times.compile,
      times.runs.getMin(), times.runs.getMedian(), times.runs.getSpread(),
      times.runs.size());
}

static void printJson(llvm::raw_ostream &os, const Launch &launch,
                      const Times &times) {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("kernel", launch.getKernelInfo().name);
    json.attribute("device", launch.getDevice().getName());
    json.attribute("threads", launch.getDevice().getWorkerCount());
    json.attribute("parse_ms", times.parse);
    json.attribute("compile_ms", times.compile);
    json.attribute("runs", times.runs.size());
    json.attribute("min_ms", times.runs.getMin());
    json.attribute("median_ms", times.runs.getMedian());
    json.attribute("spread_ms", times.runs.getSpread());
  });
  os << '\n';
}

static Error bench(const CommandLine &given) {
  CommandLine line = given.forTiming();
  Result<uint32_t> count = line.getNumber("--runs", 0);
  if (!count)
    return count.takeError();
  auto text = readPtx(line);
  if (!text)
    return text.takeError();

  Times times;
  auto program = measure(times.parse, [&] {
    return parsePtx(line, (*text)->getBuffer(), runtime::Parsing::WhenNeeded);
  });
  if (!program)
    return program.takeError();
  Result<std::unique_ptr<Launch>> created = Launch::create(line, *program);
  if (!created)
    return created.takeError();
  Launch &launch = **created;
  if (Error error = measure(times.compile, [&] { return launch.compile(); }))
    return error;
  if (Error error = times.runs.sample(launch, *count, kSamplingTime))
    return error;

  if (Error error = writeFile("-", [&](llvm::raw_ostream &os) {
        (line.has("--json") ? printJson : printText)(os, launch, times);
      }))
    return error;
  return launch.writeOutputs();
}

Command getBenchCommand() {
  std::vector<Flag> flags = Launch::getFlags();
  flags.insert(flags.end(), {kRunsFlag, kJsonFlag});
  return {"bench",
          "bench FILE (as for run) [--runs N] [--json]",
          "Times a kernel's compilation and its runs, each on fresh inputs.",
          flags,
          R"(
  Example:
    ptx-jit bench examples/saxpy.ptx --grid 4096 --block 256 --arg u32:1048576 \
        --arg f32:2 --arg 'f32[1048576]=random' --arg 'f32[1048576]=random'
)",
          bench};
}

} // namespace ptxjit::cli
