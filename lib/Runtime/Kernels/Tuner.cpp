//===- Tuner.cpp - Timing a hot kernel's plans against each other ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tuner.h"

#include "ptxjit/ABI/Parts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace ptxjit::runtime {

using namespace std::chrono_literals;

/// The share of the workers' time that a grid should be able to use.
static constexpr double kFilled = 0.9;
/// The time of a shorter launch is mostly not its code's.
static constexpr Seconds kMinLaunchTime = 20us;
/// Workers wait for each other after a slice, which must therefore be long.
static constexpr Seconds kMinSliceTime = 200us;
static constexpr unsigned kMinSliceBlocksPerWorker = 4;
static constexpr unsigned kMaxPairsPerLaunch = 8;
/// A trial ends after `kPairs`, or after `kClearPairs` if all of them differ by
/// `kClearFactor` in the same direction. A challenger must win by `kMinFactor`.
static constexpr size_t kPairs = 16, kClearPairs = 8;
static constexpr double kMinFactor = 1.07, kClearFactor = 1.25;
static constexpr size_t kMaxPlans = 6;

unsigned getPartsToFill(const LaunchConfig &config, unsigned workers) {
  auto getFill = [&](unsigned parts) {
    uint64_t pieces = getVolume(config.grid) * parts;
    return static_cast<double>(pieces) /
           static_cast<double>(llvm::alignTo(pieces, workers));
  };
  unsigned chosen = 1, most = abi::getMostParts(config.block);
  for (unsigned parts = 2; parts <= most && getFill(chosen) < kFilled; ++parts)
    if (abi::canDivide(config.block, parts) && getFill(parts) > getFill(chosen))
      chosen = parts;
  return chosen;
}

static bool fillsWorkers(const Tuner::Launch &launch) {
  return getPartsToFill(launch.config, launch.workers) == 1;
}

/// The best code may have come from the cache, so its size must tell.
static Seconds estimateCompileTime(const KernelCode &code) {
  return 10ms + (4us * code.text.size());
}

std::optional<Plan> Tuner::findUntried(const Launch &launch) const {
  const auto &[plan, widths, isDivisible] = best.load()->choices;
  const LaunchConfig &config = launch.config;
  unsigned toFill = getPartsToFill(config, launch.workers);
  llvm::SmallVector<Plan> plans;
  if (isDivisible && toFill > plan.parts)
    plans.push_back({.parts = toFill});
  for (unsigned width : widths)
    plans.push_back({width, plan.parts});
  if (isDivisible && toFill == 1) {
    if (plan.parts > 1)
      plans.push_back({.parts = 1});
    else if (abi::getDividedAxis(config.block) > 0 && config.grid[0] > 1)
      plans.push_back({.parts = abi::getMostParts(config.block)});
  }
  // A plan without a width is about its parts alone.
  for (const Plan &other : plans)
    if (llvm::none_of(tried, [&](const Plan &old) {
          return old.parts == other.parts &&
                 (!other.width || old.width == other.width);
        }))
      return other;
  return std::nullopt;
}

void Tuner::startTrial(const Launch &launch) {
  if (tried.size() >= kMaxPlans ||
      runTime < kRunTimeFactor * (compileTime + estimateCompileTime(*best)))
    return;
  std::optional<Plan> plan = findUntried(launch);
  if (!plan)
    return;
  std::optional<Compiled> compiled = launch.compile(*plan);
  if (!compiled)
    return;
  compileTime += compiled->time;
  if (compiled->code)
    trial = {compiled->code, *plan, fillsWorkers(launch)};
  else
    tried.push_back(*plan);
}

/// Gives the logarithm of the time for a block, negated for the best code.
Result<double> Tuner::measure(const Launch &launch, bool challenger,
                              BlockRange range) {
  Result<Seconds> time =
      launch.run(challenger ? *trial->challenger : *best, range);
  if (!time)
    return time.takeError();
  if (*time >= kMinLaunchTime)
    runTime += *time;
  blockTime = std::max<Seconds>(*time, 1ns) / range.count;
  return std::log(blockTime.count()) * (challenger ? 1 : -1);
}

/// Who goes first changes from pair to pair and from launch to launch, so that
/// uneven work favours neither.
Error Tuner::compareSlices(const Launch &launch, uint64_t unit,
                           unsigned pairs) {
  uint64_t units = getVolume(launch.config.grid) / unit;
  auto getStart = [&](unsigned slice) {
    return units * slice / (2 * pairs) * unit;
  };
  for (unsigned pair = 0; pair < pairs; ++pair) {
    double ratio = 0;
    for (unsigned slice : {2 * pair, (2 * pair) + 1}) {
      Result<double> time =
          measure(launch, (slice + pair + trial->launches) % 2,
                  {getStart(slice), getStart(slice + 1) - getStart(slice)});
      if (!time)
        return time.takeError();
      ratio += *time;
    }
    trial->ratios.push_back(ratio);
  }
  ++trial->launches;
  return Error::success();
}

/// Who goes first follows no period, since a program's launches often do.
Error Tuner::compareLaunches(const Launch &launch) {
  const Dim3 &grid = launch.config.grid;
  auto first = std::exchange(trial->pending, std::nullopt);
  bool isSecond = first && first->first == grid;
  Result<double> time =
      measure(launch, (llvm::popcount(trial->ratios.size()) + isSecond) % 2,
              {0, getVolume(grid)});
  if (!time)
    return time.takeError();
  if (isSecond)
    trial->ratios.push_back(first->second + *time);
  else
    trial->pending = {grid, *time};
  return Error::success();
}

Error Tuner::continueTrial(const Launch &launch) {
  uint64_t blocks = getVolume(launch.config.grid), unit = 1;
  if (launch.config.cluster || best.load()->choices.plan.parts > 1 ||
      trial->challenger->choices.plan.parts > 1)
    unit = getSliceUnit(launch.config);
  uint64_t slices = std::min<uint64_t>(
      {blocks / unit, blocks / kMinSliceBlocksPerWorker / launch.workers,
       static_cast<uint64_t>(blockTime * blocks / kMinSliceTime),
       2 * kMaxPairsPerLaunch});
  if (!launch.mayBeSliced || !trial->fillsWorkers || slices < 2)
    return compareLaunches(launch);
  trial->pending.reset();
  return compareSlices(launch, unit, slices / 2);
}

void Tuner::decide(const Launch &launch) {
  std::vector<double> ratios = trial->ratios;
  llvm::sort(ratios);
  if (ratios.size() < kPairs && (ratios.size() < kClearPairs ||
                                 (ratios.front() < std::log(kClearFactor) &&
                                  ratios.back() > -std::log(kClearFactor))))
    return;
  // Whatever else the machine did shows at the two ends.
  auto middle = llvm::ArrayRef(ratios)
                    .drop_front(ratios.size() / 4)
                    .drop_back(ratios.size() / 4);
  double mean = llvm::sum_of(middle) / static_cast<double>(middle.size());
  // A challenger that often loses may only have been lucky with its work.
  if (mean < -std::log(kMinFactor) && middle.back() < std::log(kMinFactor)) {
    // The loser may have been compiled for a plan that left something open.
    tried.front() = best.load()->choices.plan;
    tried.insert(tried.begin(), trial->plan);
    best = trial->challenger;
  } else {
    tried.push_back(trial->plan);
  }
  trial.reset();
  launch.remember(tried);
}

Error Tuner::run(const Launch &launch) {
  BlockRange all = {0, getVolume(launch.config.grid)};
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock)
    return launch.run(*best, all).takeError();
  if (!trial)
    startTrial(launch);
  if (!trial || trial->fillsWorkers != fillsWorkers(launch))
    return measure(launch, /*challenger=*/false, all).takeError();
  if (Error error = continueTrial(launch))
    return error;
  decide(launch);
  return Error::success();
}

} // namespace ptxjit::runtime
