//===- GridLaunch.cpp - Indices and lines as the program knows them -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GridLaunch.h"

#include "HostFunctions.h"
#include "ptxjit/ABI/Parts.h"

#include <numeric>

namespace ptxjit::runtime {

uint32_t KernelCode::getCurrentLine(uint32_t line) const {
  auto next = functionLines.upper_bound(line);
  if (next == functionLines.begin())
    return line;
  auto [then, now] = *std::prev(next);
  return line - then + now;
}

uint64_t getSliceUnit(const LaunchConfig &config) {
  uint64_t unit = 1;
  for (unsigned axis = 0; axis < abi::getDividedAxis(config.block); ++axis)
    unit *= config.grid[axis];
  Dim3 cluster = config.cluster.value_or(Dim3{1, 1, 1});
  uint64_t layer = 1;
  for (unsigned axis = 0; axis < cluster.size(); layer *= config.grid[axis++])
    if (cluster[axis] > 1)
      unit = std::lcm(unit, layer * cluster[axis]);
  return unit;
}

void GridLaunch::groupClusters() {
  takesClusters = true;
  uint64_t blocks = getVolume(*config.cluster);
  if (slice)
    slice = {slice->first / blocks, slice->count / blocks};
}

void GridLaunch::divideBlocks(unsigned count) {
  parts = count;
  dividedAxis = abi::getDividedAxis(config.block);
  config.block[dividedAxis] /= parts;
  config.grid[dividedAxis] *= parts;
  if (slice)
    slice = {slice->first * parts, slice->count * parts};
}

Dim3 GridLaunch::countUnits() const {
  Dim3 units = config.grid;
  if (takesClusters)
    for (unsigned axis = 0; axis < units.size(); ++axis)
      units[axis] /= (*config.cluster)[axis];
  return units;
}

Dim3 GridLaunch::getProgramBlock(const abi::BlockContext &block) const {
  Dim3 index = std::to_array(block.ctaid);
  index[dividedAxis] /= parts;
  return index;
}

Dim3 GridLaunch::getProgramThread(const abi::BlockContext &block,
                                  uint32_t thread) const {
  Dim3 index = getThreadIndex(block, thread);
  index[dividedAxis] +=
      block.ctaid[dividedAxis] % parts * block.ntid[dividedAxis];
  return index;
}

} // namespace ptxjit::runtime
