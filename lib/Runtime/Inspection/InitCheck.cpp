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

/// CUB and Thrust read whole tiles, and then drop what nothing has written.
static bool readsUnwrittenTiles(std::string_view kernel) {
  return kernel.starts_with("_ZN3cub") || kernel.starts_with("_ZN6thrust");
}

namespace {

class InitCheck final : public Observer {
public:
  InitCheck(Inspection &inspection, unsigned blocks)
      : inspection(inspection), allocations(inspection),
        shared(
            std::make_unique<bool[]>(size_t{blocks} * inspection.sharedBytes)) {
  }

  /// What is reserved for the system counts as written.
  void startBlock(const ObservedBlock &block) override {
    const KernelInfo &info = inspection.launch.source->kernel;
    bool *written = getShared(block.clusterRank);
    std::fill_n(written, inspection.sharedBytes,
                readsUnwrittenTiles(inspection.launch.kernelName));
    for (uint32_t at = info.staticSharedBytes;
         at < std::min(info.dynamicSharedOffset, inspection.sharedBytes); ++at)
      written[at] = true;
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
  bool *getShared(size_t rank) {
    return &shared[rank * inspection.sharedBytes];
  }
  /// Fails if the lanes of the run must be taken one by one.
  bool access(const Observation &probe, unsigned lane, unsigned count);

  Inspection &inspection;
  AllocationCache allocations;
  /// As `Allocation::written`, for each block of the cluster.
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
  if (target.isInCluster() && offset + size <= inspection.sharedBytes) {
    written = getShared(target.rank);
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

std::unique_ptr<Observer> createInitCheck(Inspection &inspection,
                                          Cluster &cluster) {
  return std::make_unique<InitCheck>(inspection, cluster.getBlocks().size());
}

} // namespace ptxjit::runtime
