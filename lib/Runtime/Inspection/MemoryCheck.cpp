//===- MemoryCheck.cpp - Accesses that are out of bounds or misaligned ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"

#include "HostArrays.h"
#include "Runtime/Launch/DeviceCalls.h"
#include "Runtime/Launch/Faults.h"
#include "Runtime/Launch/HostFunctions.h"
#include "Runtime/Launch/LaneSets.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace ptxjit::runtime {

using abi::ProbeSite;
using llvm::formatv;
using Space = Observation::Target::Space;

namespace {

struct Violation {
  const char *kind;
  std::string explanation;
};

class MemoryCheck final : public Observer {
public:
  explicit MemoryCheck(Inspection &inspection)
      : inspection(inspection), allocations(inspection) {}

  Error observe(const Observation &probe) override;

private:
  std::optional<Violation> checkBounds(const Observation &probe, unsigned lane);
  std::optional<Violation> checkGlobal(const Observation &probe, char *address);
  bool mayBeCallers(const char *address) const;
  uint64_t getLocalBytes() const;

  Inspection &inspection;
  AllocationCache allocations;
};

} // namespace

/// Checks `size` bytes at `offset` in an object of `bytes`.
static std::optional<Violation>
checkOffset(int64_t offset, unsigned size, uint64_t bytes, const char *object) {
  if (offset >= 0 && static_cast<uint64_t>(offset) + size <= bytes)
    return std::nullopt;
  return Violation{"out-of-bounds",
                   formatv("it is at offset {0} of {1}, which has {2} bytes",
                           offset, object, bytes)};
}

/// Atomics on bytes are made from those on the words around them.
static bool mayBeWidened(const ProbeSite &site) {
  return site.has(ProbeSite::Strong) && site.size == 4;
}

uint64_t MemoryCheck::getLocalBytes() const {
  const abi::KernelLayout &layout = inspection.launch.code.layout;
  uint64_t threads = getVolume(inspection.launch.source->block);
  return layout.localBytes / (threads ? llvm::alignTo(threads, layout.gangWidth)
                                      : abi::kMaxThreadsPerBlock);
}

bool MemoryCheck::mayBeCallers(const char *address) const {
  const GridLaunch &launch = inspection.launch;
  if (!launch.config.hostArrays || inspection.findAllocation(address))
    return false;
  auto getWindow = [&](const char *start) {
    Allocation found = inspection.memory.find(start).value_or(Allocation());
    return std::as_bytes(std::span(found.base, found.bytes));
  };
  return launch.config.hostArrays->mayReach(address, inspection.memory,
                                            {std::as_bytes(launch.params),
                                             getWindow(launch.globals),
                                             getWindow(launch.constants)});
}

std::optional<Violation> MemoryCheck::checkGlobal(const Observation &probe,
                                                  char *address) {
  unsigned size = probe.site.size;
  Allocation workspace = {
      reinterpret_cast<char *>(uint64_t{probe.block.workspaceHigh} << 32 |
                               probe.block.workspaceLow),
      inspection.launch.config.cooperative ? kWorkspaceBytes : 0};
  if (allocations.find(address, size) || workspace.contains(address, size))
    return std::nullopt;
  if (mayBeWidened(probe.site))
    for (unsigned byte = 0; byte < size; ++byte)
      if (allocations.find(address + byte, 1))
        return std::nullopt;
  if (DeviceRuntime *runtime = inspection.launch.config.deviceRuntime;
      runtime && runtime->hasLent(address, size))
    return std::nullopt;

  std::optional<Allocation> near = inspection.services.heap.find(address);
  if (near && near->freed)
    return Violation{"invalid",
                     formatv("address {0} is in a part of the kernels' heap "
                             "that is not allocated, or was freed",
                             static_cast<void *>(address))};
  if (near ? near->contains(address, size) : mayBeCallers(address))
    return std::nullopt;
  if (!near)
    near = findNearby(inspection.memory, address,
                      inspection.launch.config.hostArrays);
  if (!near)
    return Violation{"invalid", formatv("address {0:x} is in no allocation",
                                        reinterpret_cast<uintptr_t>(address))};
  return Violation{near->freed ? "use-after-free" : "out-of-bounds",
                   formatv("it is at offset {0} of {1}{2}",
                           address - near->base, describeAllocation(*near),
                           near->freed ? ", which was freed" : "")};
}

std::optional<Violation> MemoryCheck::checkBounds(const Observation &probe,
                                                  unsigned lane) {
  unsigned size = probe.site.size;
  Observation::Target target = probe.getTarget(lane);
  bool isLocal = probe.site.space == abi::ProbeSpace::Local;
  if (probe.site.has(ProbeSite::Exact)) {
    uint64_t offset = probe.rows[0][lane] - probe.rows[1][lane];
    return checkOffset(llvm::SignExtend64(offset, isLocal ? 32 : 64), size,
                       probe.rows[2][lane], "a local variable");
  }
  if (isLocal || abi::isInLocalWindow(target.address))
    return checkOffset(static_cast<int32_t>(target.address), size,
                       getLocalBytes(), "local memory");
  if (target.isInCluster())
    return checkOffset(static_cast<int32_t>(target.address),
                       mayBeWidened(probe.site) ? 1 : size,
                       inspection.sharedBytes, "shared memory");
  if (target.space == Space::Global)
    return checkGlobal(probe, target.getPointer());
  if (Allocation{probe.block.params, inspection.launch.params.size()}.contains(
          target.getPointer(), size))
    return std::nullopt;
  return Violation{
      "out-of-bounds",
      "it is near shared memory or the parameters, but outside both"};
}

Error MemoryCheck::observe(const Observation &probe) {
  const ProbeSite &site = probe.site;
  if (site.kind != abi::Probe::Bounds)
    return Error::success();
  for (uint32_t lanes = probe.lanes; lanes; lanes &= lanes - 1) {
    unsigned lane = getFirst(lanes);
    ErrorCode code = ErrorCode::IllegalAddress;
    std::optional<Violation> violation = checkBounds(probe, lane);
    if (uint64_t address = probe.rows[0][lane];
        !violation && (address & (site.size - 1))) {
      code = ErrorCode::MisalignedAddress;
      violation = {"misaligned",
                   formatv("address {0:x} is not a multiple of {1}", address,
                           unsigned{site.size})};
    }
    if (!violation)
      continue;
    std::string what = formatv("{0} {1} of {2} byte{3}", violation->kind,
                               site.has(ProbeSite::Writes) ? "write" : "read",
                               unsigned{site.size}, site.size == 1 ? "" : "s");
    return {code, describeEvent(inspection.launch, probe.block,
                                probe.getThread(lane), site.place, what) +
                      "\n  " + violation->explanation};
  }
  return Error::success();
}

std::unique_ptr<Observer> createMemoryCheck(Inspection &inspection) {
  return std::make_unique<MemoryCheck>(inspection);
}

} // namespace ptxjit::runtime
