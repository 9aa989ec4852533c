//===- Launch.cpp - What a launch must leave in its buffers ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Block.h"

#include <algorithm>

using namespace reference;

/// As `Request` in expectation.py.
struct Launch {
  const char *ptx;
  std::array<uint32_t, 3> grid, block, cluster;
  /// A number, or the number of a buffer where `isPointer` says so.
  const uint64_t *arguments;
  const bool *isPointer;
  /// What each buffer repeats at first.
  const char *const *patterns;
  uint32_t argumentCount, bufferCount, patternBytes;
  /// The most instructions that the threads may run between them.
  int64_t fuel;
  bool isExact;
  /// Is set if the launch must fault.
  bool isMisaligned;
};

static std::array<uint32_t, 3> getPosition(uint32_t number,
                                           std::array<uint32_t, 3> shape) {
  return {number % shape[0], number / shape[0] % shape[1],
          number / shape[0] / shape[1]};
}

static std::vector<Object> run(Launch &launch, bool backwards) {
  Machine machine;
  machine.skew = backwards ? 0x5A70 : 0;
  machine.fuel = launch.fuel;
  machine.program = parse(launch.ptx, machine.skew);
  for (Function &function : machine.program.functions)
    for (Instruction &inst : function.code)
      inst.isExact = launch.isExact;
  for (uint32_t i = 0; i < launch.bufferCount; ++i)
    machine.buffers.emplace_back(
        std::string_view(launch.patterns[i], launch.patternBytes));
  for (uint32_t i = 0; i < launch.argumentCount; ++i) {
    uint64_t bits = launch.arguments[i];
    if (launch.isPointer[i])
      bits = getWindow(Space::Global) + getObjectAddress(bits, machine.skew);
    machine.arguments.push_back({bits, true});
  }

  auto getVolume = [](auto shape) { return shape[0] * shape[1] * shape[2]; };
  std::array<uint32_t, 3> clusters = {};
  for (unsigned axis = 0; axis < clusters.size(); ++axis) {
    if (launch.grid[axis] % launch.cluster[axis])
      throw Invalid("the clusters do not divide the grid");
    clusters[axis] = launch.grid[axis] / launch.cluster[axis];
  }
  uint32_t size = getVolume(launch.block), ranks = getVolume(launch.cluster);
  std::vector<Thread> threads(size_t(size) * ranks, Thread(machine));
  std::array<uint32_t, kSpecials> specials = {};
  auto set = [&](Special first, std::array<uint32_t, 3> values) {
    std::ranges::copy(values, &specials[first]);
  };
  set(kNtid, launch.block);
  set(kNctaid, launch.grid);
  specials[kRanks] = ranks;
  for (uint32_t i = 0, count = getVolume(clusters); i < count; ++i) {
    uint32_t cluster = backwards ? count - 1 - i : i;
    set(kClusterId, getPosition(cluster, clusters));
    machine.shared.assign(ranks,
                          {createVariables(machine.program, Space::Shared)});
    machine.mbarriers.clear();
    for (uint32_t member = 0; member < threads.size(); ++member) {
      uint32_t rank = member / size, number = member % size;
      set(kClusterCtaid, getPosition(rank, launch.cluster));
      for (unsigned axis = 0; axis < clusters.size(); ++axis)
        specials[kCtaid + axis] =
            specials[kClusterId + axis] * launch.cluster[axis] +
            specials[kClusterCtaid + axis];
      set(kTid, getPosition(number, launch.block));
      specials[kLaneId] = number % kWarpSize;
      specials[kRank] = rank;
      threads[member].accessor = {cluster, uint16_t(rank), uint16_t(number),
                                  uint16_t(member)};
      threads[member].start(specials);
    }
    runCluster(machine, threads, backwards);
  }
  launch.isMisaligned = machine.isMisaligned;
  return std::move(machine.buffers);
}

/// Passes each buffer, up to the last byte that is accessed, to `receive`.
/// Returns null, or else why the launch has no one right result.
extern "C" [[gnu::visibility("default")]] const char *
evaluate(Launch *launch, void (*receive)(const char *, size_t)) {
  static std::string reason;
  try {
    std::vector<Object> first = run(*launch, false);
    std::vector<Object> second = run(*launch, true);
    for (size_t i = 0; i < first.size(); ++i) {
      const std::string &bytes = first[i].getBytes();
      if (bytes != second[i].getBytes())
        throw Invalid("the result depends on the order of threads, on an "
                      "address or on the bits of a NaN");
      receive(bytes.data(), bytes.size());
    }
    return nullptr;
  } catch (const std::exception &error) {
    return (reason = error.what()).c_str();
  }
}
