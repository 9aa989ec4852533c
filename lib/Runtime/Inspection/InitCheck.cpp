//===- InitCheck.cpp - Reads of memory that nothing has written -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inspection.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

namespace ptxjit::runtime {

using abi::ProbeSite;
using Space = Observation::Target::Space;

namespace {

class InitCheck final : public Observer {
public:
  explicit InitCheck(Inspection &inspection)
      : inspection(inspection), allocations(inspection),
        shared(std::make_unique<bool[]>(inspection.sharedBytes)) {}

  /// What is reserved for the system counts as written.
  void startBlock(const abi::BlockContext &) override {
    const KernelInfo &info = inspection.launch.source->kernel;
    std::fill_n(shared.get(), inspection.sharedBytes, false);
    for (uint32_t at = info.staticSharedBytes;
         at < std::min(info.dynamicSharedOffset, inspection.sharedBytes); ++at)
      shared[at] = true;
  }
  Error observe(const Observation &probe) override {
    if (probe.site.kind == abi::Probe::Access)
      probe.forEachRun([&](unsigned first, unsigned count) {
        if (!access(probe, first, count) && count > 1)
          for (unsigned lane = first; lane < first + count; ++lane)
            access(probe, lane, 1);
      });
    return Error::success();
  }

private:
  /// Fails if the lanes of the run must be taken one by one.
  bool access(const Observation &probe, unsigned lane, unsigned count);

  Inspection &inspection;
  AllocationCache allocations;
  /// As `Allocation::written`.
  std::unique_ptr<bool[]> shared;
};

} // namespace

bool InitCheck::access(const Observation &probe, unsigned lane,
                       unsigned count) {
  unsigned size = probe.site.size * count;
  Observation::Target target = probe.getTarget(lane);
  const Allocation *allocation = nullptr;
  uint64_t offset = target.address;
  bool *written = nullptr;
  if (target.space == Space::Shared &&
      offset + size <= inspection.sharedBytes) {
    written = shared.get();
  } else if (target.space == Space::Global) {
    allocation = allocations.find(target.getPointer(), size);
    written = allocation ? allocation->written : nullptr;
    offset = written ? target.getPointer() - allocation->base : 0;
  }
  if (!written)
    return false;

  bool *first = written + offset;
  bool readsUnwritten =
      probe.site.has(ProbeSite::Reads) && std::memchr(first, false, size);
  if (readsUnwritten && count > 1)
    return false;
  // Atomics on bytes are made from those on the words around them.
  if (readsUnwritten &&
      !(probe.site.has(ProbeSite::Strong) && std::memchr(first, true, size)))
    inspection.report(probe, lane, "read of unwritten memory", 0, [&] {
      return llvm::formatv("it is at offset {0} of {1}", offset,
                           allocation ? describeAllocation(*allocation)
                                      : "shared memory")
          .str();
    });
  if (probe.site.has(ProbeSite::Writes))
    std::fill_n(first, size, true);
  return true;
}

std::unique_ptr<Observer> createInitCheck(Inspection &inspection) {
  return std::make_unique<InitCheck>(inspection);
}

} // namespace ptxjit::runtime
