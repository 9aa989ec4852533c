//===- TuneCommand.cpp - Search unroll factors and widths -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Input/Input.h"
#include "Launch/Timing.h"

#include "llvm/Support/JSON.h"

namespace ptxjit::cli {

namespace {
struct Trial {
  std::string getWidth() const {
    return options.vectorWidth ? std::to_string(options.vectorWidth) : "auto";
  }
  std::string getFlags() const {
    std::string flags = "--unroll=" + options.unroll;
    if (options.unrollThreshold != kUnrollThreshold)
      flags += " --unroll-threshold=" + std::to_string(options.unrollThreshold);
    if (options.unrollIgnorePragmas)
      flags += " --unroll-ignore-pragmas";
    if (options.unrollStrategy == UnrollStrategy::Guarded)
      flags += " --unroll-strategy=guarded";
    if (options.vectorWidth)
      flags += " --vector-width=" + getWidth();
    return flags;
  }

  CompileOptions options;
  size_t codeBytes = 0;
  RunTimes times;
  /// Whether it left the same results as the first trial.
  bool agrees = true;
};
} // namespace

/// What the user has chosen stays fixed. The defaults come first.
static std::vector<Trial> listTrials(const CommandLine &line) {
  const CompileOptions &given = line.getOptions().compile;
  std::vector<std::string> modes = {"auto", "off", "2", "4", "8", "full"};
  std::vector<unsigned> widths = {0, 1, 8, 16, 32, 64};
  if (line.has("--unroll") || given.unroll != modes.front())
    modes = {given.unroll};
  if (line.has("--vector-width") || given.vectorWidth)
    widths = {given.vectorWidth};

  std::vector<Trial> trials;
  for (unsigned width : widths) {
    for (const std::string &mode : modes) {
      CompileOptions &options = trials.emplace_back().options = given;
      options.unroll = mode;
      options.vectorWidth = width;
    }
  }
  return trials;
}

/// On a terminal, each call overwrites the last.
static void showProgress(StringRef text) {
  if (llvm::errs().is_displayed())
    llvm::errs() << "\r\033[K" << text;
  else if (!text.empty())
    llvm::errs() << text << "\n";
}

static Error runTrial(Launch &launch, Trial &trial, size_t runs) {
  constexpr std::chrono::milliseconds kSamplingTime(100);
  launch.setCompileOptions(trial.options);
  Result<size_t> bytes = launch.getCodeBytes();
  if (!bytes)
    return bytes.takeError();
  trial.codeBytes = *bytes;
  return trial.times.sample(launch, runs, kSamplingTime);
}

static Error runTrials(Launch &launch, std::vector<Trial> &trials,
                       size_t runs) {
  std::vector<Bytes> expected;
  for (auto [index, trial] : llvm::enumerate(trials)) {
    showProgress(llvm::formatv("[{0}/{1}] {2}", index + 1, trials.size(),
                               trial.getFlags())
                     .str());
    if (Error error = runTrial(launch, trial, runs))
      return error;
    if (index == 0)
      expected = launch.copyResults();
    trial.agrees = launch.hasResults(expected);
  }
  return Error::success();
}

static void printText(llvm::raw_ostream &os, llvm::ArrayRef<Trial> trials,
                      const Trial &best) {
  os << "unroll  width  code bytes   median ms   spread ms  speed-up\n";
  for (const Trial &trial : trials) {
    os << llvm::formatv("{0,6} {1,6} {2,11} {3,11:f4} {4,11:f4} {5,9:f2}",
                        trial.options.unroll, trial.getWidth(), trial.codeBytes,
                        trial.times.getMedian(), trial.times.getSpread(),
                        trials.front().times.getMedian() /
                            trial.times.getMedian());
    if (&trial == &best)
      os << "  best";
    os << (trial.agrees ? "\n" : "  other results\n");
  }
  os << "\nbest: " << best.getFlags() << "\n";
}

static void printJson(llvm::raw_ostream &os, llvm::ArrayRef<Trial> trials,
                      const Trial &best) {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  auto print = [&](const Trial &trial) {
    json.attribute("flags", trial.getFlags());
    json.attribute("unroll", trial.options.unroll);
    json.attribute("vector_width", trial.options.vectorWidth);
    json.attribute("code_bytes", trial.codeBytes);
    json.attribute("median_ms", trial.times.getMedian());
    json.attribute("spread_ms", trial.times.getSpread());
    json.attribute("agrees", trial.agrees);
  };
  json.object([&] {
    json.attributeArray("trials", [&] {
      for (const Trial &trial : trials)
        json.object([&] { print(trial); });
    });
    json.attributeObject("best", [&] { print(best); });
  });
  os << '\n';
}

static Error tune(const CommandLine &given) {
  CommandLine line = given.forTiming();
  Result<uint32_t> runs = line.getNumber(kRunsFlag.name, 0);
  if (!runs)
    return runs.takeError();
  Result<runtime::Program> program =
      readProgram(line, /*needsLines=*/false, runtime::Parsing::WhenNeeded);
  if (!program)
    return program.takeError();
  Result<std::unique_ptr<Launch>> launch = Launch::create(line, *program);
  if (!launch)
    return launch.takeError();
  std::vector<Trial> trials = listTrials(line);
  Error failure = runTrials(**launch, trials, *runs);
  showProgress("");
  if (failure)
    return failure;

  const Trial &best = *std::ranges::min_element(trials, {}, [](auto &trial) {
    return std::pair(!trial.agrees, trial.times.getMedian());
  });
  if (Error error = writeFile("-", [&](llvm::raw_ostream &os) {
        (line.has(kJsonFlag.name) ? printJson : printText)(os, trials, best);
      }))
    return error;
  if (auto odd = std::ranges::find(trials, false, &Trial::agrees);
      odd != trials.end())
    return fail("the results with '{0}' differ from those with '{1}'; they may "
                "depend on the order in which threads run",
                odd->getFlags(), trials.front().getFlags());
  return (*launch)->writeOutputs();
}

Command getTuneCommand() {
  std::vector<Flag> flags = Launch::getFlags();
  flags.insert(flags.end(), {kRunsFlag, kJsonFlag});
  return {"tune",
          "tune FILE (as for run) [--runs N] [--json]",
          "Times unroll factors and vector widths, and names the fastest.",
          flags,
          R"(
  Giving --unroll or --vector-width keeps that one fixed.

  Example:
    ptx-jit tune examples/horner.ptx --grid 256 --block 256 --arg u32:50 \
        --arg 'f32[50]=random' --arg 'f32[65536]=random'
)",
          tune};
}

} // namespace ptxjit::cli
