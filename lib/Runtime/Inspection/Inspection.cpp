//===- Inspection.cpp - The profiler and the checks, for a launch ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"

#include "Findings.h"
#include "GlobalHistory.h"
#include "Runtime/Launch/Faults.h"
#include "Runtime/Launch/HostFunctions.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

namespace ptxjit::runtime {

using abi::KnownRange;

static uint32_t getSharedBytes(const GridLaunch &launch) {
  const KernelInfo &info = launch.kernel->getInfo();
  uint32_t dynamic = launch.config.dynamicSharedBytes;
  // A gap this large is no padding, but what is reserved for the system.
  bool hasReserve = info.dynamicSharedOffset - info.staticSharedBytes >=
                    abi::kWindowAlignment;
  return dynamic || hasReserve ? info.dynamicSharedOffset + dynamic
                               : info.staticSharedBytes;
}

Inspection::Inspection(const GridLaunch &launch, HostServices &services)
    : launch(launch), services(services),
      device(launch.kernel->getModule().getDevice()),
      threads(getVolume(launch.config.block)),
      sharedBytes(getSharedBytes(launch)),
      params(launch.params.begin(), launch.params.end()) {
  if (launch.variant.options.checks.race)
    globalHistory = std::make_unique<GlobalHistory>();
  size_t paramBytes = params.size(), words = paramBytes / sizeof(void *);
  params.resize(
      KnownRange::getOffset(paramBytes, KnownRange::FirstParameter + words));
  auto set = [&](uint32_t index, KnownRange range) {
    std::memcpy(&params[KnownRange::getOffset(paramBytes, index)], &range,
                sizeof(range));
  };
  auto setAround = [&](uint32_t index, const void *address) {
    if (std::optional<Allocation> found = device.getMemory().find(address))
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

void Inspection::attach(ObservedBlock &block) {
  const CompileOptions &options = launch.variant.options;
  // The memory check comes first, since the others take addresses as valid.
  for (auto [wanted, create] :
       {std::pair(options.checks.memory, &createMemoryCheck),
        std::pair(options.checks.init, &createInitCheck),
        std::pair(options.checks.race, &createRaceCheck),
        std::pair(options.checks.sync, &createSyncCheck),
        std::pair(options.profile && launch.config.profile, &createProfiler)})
    if (wanted)
      block.observers.push_back(create(*this));
  block.debugStates.clear();
}

void Inspection::report(const Observation &probe, unsigned lane,
                        std::string_view what, uint32_t otherLine,
                        llvm::function_ref<std::string()> explain) const {
  uint32_t line = probe.site.place;
  if (countFinding(what, launch.kernelName, std::minmax(line, otherLine)))
    printFinding(
        describeEvent(launch, probe.block, probe.getThread(lane), line, what) +
        "\n  " + explain());
}

static bool notifyObservers(ObservedBlock &block, const Observation &probe) {
  for (const std::unique_ptr<Observer> &observer : block.observers) {
    if (Error error = observer->observe(probe)) {
      block.failure = std::move(error);
      return false;
    }
  }
  return true;
}

uint64_t handleProbe(abi::BlockContext *block, uint32_t thread,
                     const uint64_t *inputs) {
  const auto &record = *reinterpret_cast<const abi::ProbeRecord *>(inputs);
  // A narrow gang may start inside its warp.
  unsigned first = thread % abi::kWarpSize;
  Observation probe = {{record.site, record.lanes << first, {}},
                       *block,
                       thread / abi::kWarpSize};
  // The kernel has just stored these one by one, so a wider load would stall.
  for (auto [row, given] : llvm::zip(probe.rows, record.rows))
    row = static_cast<const uint64_t *const volatile &>(given) - first;
  if (probe.lanes &&
      !notifyObservers(static_cast<ObservedBlock &>(*block), probe))
    FaultGuard::abandon();
  return 0;
}

static constexpr size_t kStateWords =
    sizeof(abi::DebugState) / sizeof(uint64_t);

static size_t countThreads(const abi::BlockContext &block) {
  return getVolume(std::to_array(block.ntid));
}

static uint64_t *getDebugState(abi::BlockContext &block, uint32_t thread) {
  std::vector<uint64_t> &states =
      static_cast<ObservedBlock &>(block).debugStates;
  return states.empty() ? nullptr
                        : &states[states.size() / countThreads(block) * thread];
}

uint64_t handleStep(abi::BlockContext *block, uint32_t thread,
                    const uint64_t *inputs) {
  static_cast<ObservedBlock *>(block)->debugStates.resize(
      countThreads(*block) * (kStateWords + inputs[0]));
  abi::DebugState state;
  std::ranges::copy(getThreadIndex(*block, thread), state.threadIdx);
  std::ranges::copy(block->ctaid, state.blockIdx);
  return reinterpret_cast<uintptr_t>(
      std::memcpy(getDebugState(*block, thread), &state, sizeof(state)));
}

uint64_t handleSet(abi::BlockContext *block, uint32_t thread,
                   const uint64_t *inputs) {
  uint64_t *state = getDebugState(*block, thread);
  if (state)
    state[kStateWords + inputs[0]] = inputs[1];
  return reinterpret_cast<uintptr_t>(state);
}

const Allocation *AllocationCache::search(const char *address, size_t bytes) {
  auto *found = std::ranges::find_if(recent, [&](const Allocation &known) {
    return known.contains(address, bytes);
  });
  if (found == recent.end()) {
    std::optional<Allocation> allocation = memory.find(address);
    if (!allocation || !allocation->contains(address, bytes))
      return nullptr;
    *--found = *allocation;
  }
  std::rotate(recent.begin(), found, found + 1);
  return recent.data();
}

std::string describeAllocation(const Allocation &allocation) {
  return llvm::formatv("the {0}-byte {1} at {2:x}", allocation.bytes,
                       allocation.kind == MemoryKind::Module
                           ? "area of the module's variables"
                           : "allocation",
                       reinterpret_cast<uintptr_t>(allocation.base));
}

} // namespace ptxjit::runtime
