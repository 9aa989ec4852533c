//===- ShuffleNetwork.cpp - Several permutations at once ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShuffleNetwork.h"

#include <map>

using namespace mlir;
using namespace ptxjit;

ShuffleNetwork::ShuffleNetwork(unsigned sources, ArrayRef<Picks> results,
                               int64_t size)
    : sources(sources), results(results.size()),
      length(int64_t(results.front().size())),
      segment(std::clamp<int64_t>(kSegmentBytes / size, 1, length)),
      steps(results) {
  std::map<Inputs, size_t> unpaired;
  for (size_t step = 0; step < steps.size(); ++step) {
    Inputs inputs = getInputs(steps[step]);
    if (inputs.size() <= 2)
      continue;
    auto [other, isNew] = unpaired.try_emplace(inputs, step);
    if (!isNew && share(other->second, step, inputs[inputs.size() / 2]))
      unpaired.erase(other);
    else
      other->second = step;
  }
}

ShuffleNetwork::Inputs ShuffleNetwork::getInputs(const Picks &picks) const {
  Inputs inputs;
  for (int64_t pick : picks)
    if (pick >= 0 && !llvm::is_contained(inputs, pick / length))
      inputs.push_back(pick / length);
  llvm::sort(inputs);
  return inputs;
}

bool ShuffleNetwork::staysInSegments(const Picks &picks) const {
  return llvm::all_of(llvm::seq(length), [&](int64_t i) {
    return picks[i] < 0 || picks[i] % length / segment == i / segment;
  });
}

/// Lets two steps take all from two new ones: one with what both need of the
/// inputs below `middle`, and one with the rest. Fails if that does not fit.
bool ShuffleNetwork::share(size_t first, size_t second, int64_t middle) {
  std::array pair = {steps[first], steps[second]};
  int64_t reach =
      staysInSegments(pair[0]) && staysInSegments(pair[1]) ? segment : length;
  std::array halves = {Picks(length, -1), Picks(length, -1)};
  for (Picks &picks : pair) {
    for (auto [i, pick] : llvm::enumerate(picks)) {
      if (pick < 0)
        continue;
      unsigned side = pick / length >= middle;
      auto room = MutableArrayRef(halves[side]).slice(i - i % reach, reach);
      auto *place = llvm::find_if(
          room, [&](int64_t held) { return held == pick || held < 0; });
      if (place == room.end())
        return false;
      *place = pick;
      pick = int64_t(sources + steps.size() + side) * length +
             (place - halves[side].begin());
    }
  }
  steps[first] = pair[0];
  steps[second] = pair[1];
  llvm::append_range(steps, halves);
  return true;
}

double ShuffleNetwork::getCost(const CostModel &costs) const {
  double cost = 0;
  for (const Picks &picks : steps) {
    auto inputs = double(getInputs(picks).size());
    bool moves = llvm::any_of(llvm::seq(length), [&](int64_t i) {
      return picks[i] >= 0 && picks[i] % length != i;
    });
    if (!moves || costs.hasQuickShuffles || staysInSegments(picks))
      cost += std::max<double>(inputs - 1, moves);
    else
      cost += 2.5 * inputs - 1; // A slow shuffle of each, and blends.
  }
  return cost;
}

GangBuilder::Values ShuffleNetwork::build(GangBuilder &b,
                                          ArrayRef<Value> inputs) const {
  GangBuilder::Values vectors(inputs);
  // Steps take only from later ones, so the stand-ins are never picked.
  vectors.append(steps.size(), inputs.front());
  for (size_t step : llvm::reverse(llvm::seq(steps.size())))
    vectors[sources + step] = b.permute(vectors, steps[step]);
  return GangBuilder::Values(ArrayRef(vectors).slice(sources, results));
}
