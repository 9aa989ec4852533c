//===- Inspection.cpp - The profiler and the checks, for a launch ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"

#include "Findings.h"
#include "GlobalHistory.h"
#include "HostArrays.h"
#include "Runtime/Launch/Faults.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

namespace ptxjit::runtime {

using abi::KnownRange;

static uint32_t getSharedBytes(const GridLaunch &launch) {
  const KernelInfo &info = launch.source->kernel;
  uint32_t dynamic = launch.config.dynamicSharedBytes;
  // A gap this large is no padding, but what is reserved for the system.
  bool hasReserve = info.dynamicSharedOffset - info.staticSharedBytes >=
                    abi::kWindowAlignment;
  return dynamic || hasReserve ? info.dynamicSharedOffset + dynamic
                               : info.staticSharedBytes;
}

Inspection::Inspection(const GridLaunch &launch, HostServices &services,
                       const Memory &memory, const DeviceLimits &limits)
    : launch(launch), services(services), memory(memory), limits(limits),
      threads(getVolume(launch.config.block)),
      sharedBytes(getSharedBytes(launch)),
      params(launch.params.begin(), launch.params.end()) {
  if (launch.source->options.checks.race)
    globalHistory = std::make_unique<GlobalHistory>();
  size_t paramBytes = params.size(), words = paramBytes / sizeof(void *);
  params.resize(
      KnownRange::getOffset(paramBytes, KnownRange::FirstParameter + words));
  auto set = [&](uint32_t index, KnownRange range) {
    std::memcpy(&params[KnownRange::getOffset(paramBytes, index)], &range,
                sizeof(range));
  };
  auto setAround = [&](uint32_t index, const void *address) {
    if (std::optional<Allocation> found = findAllocation(address))
      set(index, {reinterpret_cast<uintptr_t>(found->base), found->bytes});
  };
  set(KnownRange::Shared, {0, sharedBytes});
  setAround(KnownRange::Globals, launch.globals);
  for (size_t word = 0; word < words; ++word) {
    uintptr_t address = 0;
    std::memcpy(&address, &params[word * sizeof(address)], sizeof(address));
    setAround(KnownRange::FirstParameter + word,
              reinterpret_cast<void *>(address));
  }
}

Inspection::~Inspection() = default;

Error Inspection::run(WorkerPool &pool) {
  auto attachObservers = [this](Cluster &cluster) { attach(cluster); };
  GridLaunch observed = launch;
  observed.params = params;
  observed.attachObservers = attachObservers;
  return runGrid(observed, pool, services);
}

void Inspection::attach(Cluster &cluster) {
  const CompileOptions &options = launch.source->options;
  auto addToEach = [&](bool wanted, auto create) {
    if (wanted)
      for (Cluster::Block &block : cluster.getBlocks())
        block.context.observers.push_back(create(*this));
  };
  auto addToAll = [&](bool wanted, auto create) {
    std::shared_ptr<Observer> one = wanted ? create(*this, cluster) : nullptr;
    addToEach(wanted, [&](Inspection &) { return one; });
  };
  // The memory check comes first, since the others take addresses as valid.
  addToEach(options.checks.memory, createMemoryCheck);
  addToAll(options.checks.init, createInitCheck);
  addToEach(options.checks.race, createRaceCheck);
  addToAll(options.checks.race &&
               (launch.takesClusters || launch.source->kernel.usesAsyncProxy),
           createAsyncCheck);
  addToEach(options.checks.sync, createSyncCheck);
  addToAll(options.checks.sync, createStallCheck);
  addToEach(options.profile && launch.config.profile, createProfiler);
  for (Cluster::Block &block : cluster.getBlocks())
    block.context.debugStates.clear();
}

std::optional<Allocation>
Inspection::findAllocation(const void *address) const {
  std::optional<Allocation> found = memory.find(address);
  if (found || !launch.config.hostArrays)
    return found;
  const Allocation *array = launch.config.hostArrays->findNearest(address);
  return array && array->contains(address, 1) ? std::optional(*array)
                                              : std::nullopt;
}

void Inspection::report(const Observation &probe, unsigned lane,
                        std::string_view what, uint32_t otherLine,
                        llvm::function_ref<std::string()> explain) const {
  report(probe.block, probe.getThread(lane), probe.site.place, what, otherLine,
         explain);
}

void Inspection::report(const abi::BlockContext &block, uint32_t thread,
                        uint32_t line, std::string_view what,
                        uint32_t otherLine,
                        llvm::function_ref<std::string()> explain) const {
  if (countFinding(what, launch.kernelName, std::minmax(line, otherLine)))
    printFinding(describeEvent(launch, block, thread, line, what) + "\n  " +
                 explain());
}

const Allocation *AllocationCache::search(const char *address, size_t bytes) {
  auto *found = std::ranges::find_if(recent, [&](const Allocation &known) {
    return known.contains(address, bytes);
  });
  if (found == recent.end()) {
    std::optional<Allocation> allocation = inspection.findAllocation(address);
    if (!allocation || !allocation->contains(address, bytes))
      return nullptr;
    *--found = *allocation;
  }
  std::rotate(recent.begin(), found, found + 1);
  return recent.data();
}

std::optional<Allocation> findNearby(const Memory &memory, const void *address,
                                     const HostArrays *arrays) {
  constexpr size_t kNearby = size_t{1} << 20;
  std::optional<Allocation> near = memory.findNearest(address);
  if (const Allocation *array = arrays ? arrays->findNearest(address) : nullptr)
    if (!near || array->getDistance(address) < near->getDistance(address))
      near = *array;
  return near && near->getDistance(address) <= kNearby ? near : std::nullopt;
}

std::string describeAllocation(const Allocation &allocation) {
  const char *noun = "allocation";
  if (allocation.kind == MemoryKind::Module)
    noun = "area of the module's variables";
  else if (allocation.kind == MemoryKind::Registered)
    noun = "array";
  return llvm::formatv("the {0}-byte {1} at {2:x}", allocation.bytes, noun,
                       reinterpret_cast<uintptr_t>(allocation.base));
}

} // namespace ptxjit::runtime
