//===- Observer.cpp - What sees a kernel's probes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Observer.h"

#include "HostFunctions.h"
#include "Runtime/Signals/FaultGuard.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace ptxjit::runtime {

void ObservedBlock::notify(const Observation &probe) {
  for (const std::shared_ptr<Observer> &observer : observers) {
    if (Error error = observer->observe(probe))
      failure = std::move(error);
    if (failure)
      FaultGuard::abandon();
  }
}

uint64_t handleProbe(abi::BlockContext *block, uint32_t thread,
                     const uint64_t *inputs) {
  const auto &record = *reinterpret_cast<const abi::ProbeRecord *>(inputs);
  // A narrow gang may start inside its warp.
  unsigned first = thread % abi::kWarpSize;
  Observation probe = {{record.site, record.lanes << first, {}},
                       static_cast<ObservedBlock &>(*block),
                       thread / abi::kWarpSize};
  // The kernel has just stored these one by one, so a wider load would stall.
  for (auto [row, given] : llvm::zip(probe.rows, record.rows))
    row = static_cast<const uint64_t *const volatile &>(given) - first;
  if (probe.lanes)
    static_cast<ObservedBlock *>(block)->notify(probe);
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

} // namespace ptxjit::runtime
