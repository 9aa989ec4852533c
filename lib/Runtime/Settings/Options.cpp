//===- Options.cpp - What users can set -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Settings/Options.h"

#include "Runtime/Support/MakeError.h"

#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <cstdlib>

namespace ptxjit::runtime {

static constexpr unsigned kMaxThreads = 1024;

static Error parseNumber(llvm::StringRef text, unsigned least, unsigned most,
                         unsigned &value) {
  if (text.getAsInteger(10, value) || value < least || value > most)
    return makeError(ErrorCode::InvalidValue, "a number from {0} to {1}", least,
                     most);
  return Error::success();
}

/// A flag without a value turns its option on.
static Error parseSwitch(std::string_view text, bool &value) {
  value = text != "0";
  if (text.empty() || text == "0" || text == "1")
    return Error::success();
  return makeError(ErrorCode::InvalidValue, "0 or 1");
}

static Error parseVectorWidth(std::string_view text, Options &options) {
  unsigned &width = options.compile.vectorWidth;
  if (parseNumber(text, 0, abi::kMaxGangWidth, width) ||
      std::popcount(width) > 1)
    return makeError(ErrorCode::InvalidValue, "a power of two up to {0}",
                     abi::kMaxGangWidth);
  return Error::success();
}

static Error parseDevice(std::string_view text, Options &options) {
  std::string names;
  options.chosenDevice = nullptr;
  for (const DeviceLimits &profile : getDeviceProfiles()) {
    if (text == profile.getName())
      options.chosenDevice = &profile;
    names += profile.getName() + ", ";
  }
  options.compile.truncatesMad = options.getLimits().capability < 20;
  if (options.chosenDevice || text == "default")
    return Error::success();
  return makeError(ErrorCode::InvalidValue, "one of {0}default", names);
}

static Error parseUnroll(std::string_view text, Options &options) {
  if (!UnrollMode::parse(text))
    return makeError(ErrorCode::InvalidValue,
                     "auto, off, full or a positive number");
  options.compile.unroll = text;
  return Error::success();
}

static Error parseUnrollStrategy(std::string_view text, Options &options) {
  if (text != "remainder" && text != "guarded")
    return makeError(ErrorCode::InvalidValue, "remainder or guarded");
  options.compile.unrollStrategy =
      text == "guarded" ? UnrollStrategy::Guarded : UnrollStrategy::Remainder;
  return Error::success();
}

static Error parseChecks(std::string_view text, Options &options) {
  static constexpr std::pair<llvm::StringRef, bool Checks::*> kNames[] = {
      {"memory", &Checks::memory},
      {"race", &Checks::race},
      {"sync", &Checks::sync},
      {"init", &Checks::init},
      {"leak", &Checks::leak}};
  Checks &checks = options.compile.checks = {};
  for (llvm::StringRef word : llvm::split(text, ',')) {
    bool known = word == "none";
    for (auto [name, check] : kNames)
      if (word == name)
        known = checks.*check = true;
    if (!known)
      return makeError(ErrorCode::InvalidValue,
                       "none, or a list of memory, race, sync, init and leak");
  }
  return Error::success();
}

static Error parseTimeout(std::string_view text, Options &options) {
  if (llvm::StringRef(text).getAsDouble(options.timeoutSeconds) ||
      !(options.timeoutSeconds >= 0))
    return makeError(ErrorCode::InvalidValue, "a number of seconds");
  return Error::success();
}

static constexpr OptionSpec kOptionSpecs[] = {
    {"--device", "PTXJIT_DEVICE", "NAME",
     "GPU to stand in for; see `devices` (default: a lenient sm_80)",
     parseDevice},
    {"--device-count", "PTXJIT_DEVICE_COUNT", "N",
     "devices that a CUDA program finds (default: 1)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 1, kMaxDevices, options.deviceCount);
     }},
    {"--exact", "PTXJIT_EXACT", "",
     "give a GPU's last bits, at some cost in speed",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.exact);
     }},
    {"-O", "PTXJIT_OPT", "LEVEL", "optimisation level, 0 to 3 (default: 2)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 0, 3, options.compile.optLevel);
     }},
    {"--full-after", "PTXJIT_FULL_AFTER", "BLOCKS",
     "when a kernel leaves the first tier (default: once that pays)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 0, UINT32_MAX, options.fullAfter.emplace());
     }},
    {"--mcpu", "PTXJIT_MCPU", "CPU",
     "CPU to compile for, such as haswell (default: native)",
     [](std::string_view text, Options &options) {
       options.compile.cpu = text == "native" ? "" : text;
       return Error::success();
     }},
    {"--vector-width", "PTXJIT_VECTOR_WIDTH", "N",
     "threads that run as one vector (default: chosen per kernel)",
     parseVectorWidth},
    {"--unroll", "PTXJIT_UNROLL", "MODE",
     "for loops without a pragma: auto (default), off, full or N", parseUnroll},
    {"--unroll-threshold", "PTXJIT_UNROLL_THRESHOLD", "OPS",
     "the most that auto unrolls a loop to (default: 128)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 0, UINT32_MAX, options.compile.unrollThreshold);
     }},
    {"--unroll-ignore-pragmas", "PTXJIT_UNROLL_IGNORE_PRAGMAS", "",
     "treat all loops as --unroll says",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.unrollIgnorePragmas);
     }},
    {"--unroll-strategy", "PTXJIT_UNROLL_STRATEGY", "S",
     "for run-time trip counts: remainder (default) or guarded",
     parseUnrollStrategy},
    {"--threads", "PTXJIT_THREADS", "N",
     "workers that run blocks (default: one for each CPU)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 1, kMaxThreads, options.threads);
     }},
    {"--timeout", "PTXJIT_TIMEOUT", "SECONDS",
     "stop a launch that runs for longer (default: never)", parseTimeout},
    {"--check", "PTXJIT_CHECK", "LIST",
     "bugs to look for: memory, race, sync, init, leak", parseChecks},
    {"--schedule-seed", "PTXJIT_SCHEDULE_SEED", "N",
     "run blocks, warps and streams in a random order",
     [](std::string_view text, Options &options) {
       options.compile.alwaysResumable = true;
       return parseNumber(text, 0, UINT32_MAX, options.scheduleSeed.emplace());
     }},
    {"-g", "PTXJIT_DEBUG", "", "let gdb step through kernels",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.debug);
     }},
    {"--remarks", "PTXJIT_REMARKS", "",
     "say what is unrolled, what gathers and what diverges",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.remarks);
     }},
    {"--verify", "PTXJIT_VERIFY", "", "verify the IR after every pass",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.verify);
     }},
    {"--stats", "PTXJIT_STATS", "", "count the optimisations that fire",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.statistics);
     }},
    {"--time-passes", "PTXJIT_TIME_PASSES", "", "show where compile time goes",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.compile.timePasses);
     }},
    {"--perf-map", "PTXJIT_PERF_MAP", "", "let perf name compiled kernels",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.perfMap);
     }},
    {"--log", "PTXJIT_LOG", "", "trace CUDA calls and compiles",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.log);
     }},
    {"--dump", "PTXJIT_DUMP", "DIR", "save each module's PTX and IR there",
     [](std::string_view text, Options &options) {
       options.dumpDirectory = text;
       return Error::success();
     }},
    {"--no-cache", "CUDA_CACHE_DISABLE", "",
     "do not keep compiled kernels on disk",
     [](std::string_view text, Options &options) {
       return parseSwitch(text, options.cache.disabled);
     }},
    {"--cache-dir", "PTXJIT_CACHE_DIR", "DIR",
     "where to keep them (default: ~/.cache/ptx-jit)",
     [](std::string_view text, Options &options) {
       options.cache.directory = text;
       return Error::success();
     }},
    {"--cache-size", "PTXJIT_CACHE_SIZE", "BYTES",
     "how much to keep (default: 256 MiB)",
     [](std::string_view text, Options &options) {
       return parseNumber(text, 1, UINT32_MAX, options.cache.maxBytes);
     }},
};

std::span<const OptionSpec> getOptionSpecs() { return kOptionSpecs; }

Error OptionSpec::set(Options &options, std::string_view text,
                      std::string_view source) const {
  if (Error error = parse(text, options))
    return makeError(error.code, "{0} must be {1}, not '{2}'", source,
                     error.message, text);
  return Error::success();
}

Result<Options> readOptionsFromEnvironment() {
  Options options;
  for (const OptionSpec &spec : kOptionSpecs) {
    const char *text = std::getenv(spec.variable);
    if (!text || !*text)
      continue;
    if (Error error = spec.set(options, text, spec.variable))
      return error;
  }
  return options;
}

} // namespace ptxjit::runtime
