//===- Profiler.cpp - Counts what a GPU would do for each line ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessCosts.h"
#include "Inspection.h"

#include "Runtime/Launch/LaneSets.h"
#include "Runtime/Support/Fork.h"
#include "ptxjit/Frontend/Listing.h"
#include "ptxjit/Frontend/Parse.h"
#include "ptxjit/Runtime/Inspection/Profile.h"

#include "llvm/ADT/DenseMap.h"

namespace ptxjit::runtime {

using Space = Observation::Target::Space;

namespace {

class Profiler final : public Observer {
public:
  explicit Profiler(Inspection &inspection) : inspection(inspection) {}
  /// Adds its counts to the launch's.
  ~Profiler() override;

  Error observe(const Observation &probe) override;

private:
  void countAccess(const Observation &probe);

  Inspection &inspection;
  /// By their first instruction and their size.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, ProfileCounts> runs;
  llvm::DenseMap<uint32_t, ProfileCounts> lines;
};

} // namespace

void Profiler::countAccess(const Observation &probe) {
  uint64_t addresses[abi::kWarpSize];
  uint32_t global = 0, shared = 0;
  forEachMember(probe.lanes, [&](unsigned lane) {
    Observation::Target target = probe.getTarget(lane);
    addresses[lane] = target.address;
    if (target.space != Space::Other)
      (target.space == Space::Shared ? shared : global) |= 1U << lane;
  });
  const DeviceLimits &limits = inspection.limits;
  ProfileCounts &counts = lines[probe.site.place];
  counts.transactions +=
      countTransactions(limits.coalescing, addresses, global, probe.site.size);
  counts.bankConflicts += countBankConflicts(limits.sharedBanks, addresses,
                                             shared, probe.site.size);
}

Error Profiler::observe(const Observation &probe) {
  const abi::ProbeSite &site = probe.site;
  if (site.kind == abi::Probe::Run) {
    ProfileCounts &counts = runs[{site.place, site.size}];
    ++counts.instructions;
    counts.lanes += std::popcount(probe.lanes);
  } else if (site.kind == abi::Probe::Branch) {
    const uint64_t *ways = probe.rows[0];
    bool diverges = false;
    forEachMember(probe.lanes, [&](unsigned lane) {
      diverges |= ways[lane] != ways[getFirst(probe.lanes)];
    });
    lines[site.place].divergentBranches += diverges;
  } else if (site.kind == abi::Probe::Access && !probe.block.copyLine) {
    countAccess(probe);
  }
  return Error::success();
}

Profiler::~Profiler() {
  const ParsedModule &module = inspection.launch.source->module;
  std::vector<InstructionPlace> places = listInstructions(module);
  // The launches of a kernel add to its profile too.
  static std::mutex mutex;
  ForkSafeLock lock(mutex);
  Profile &profile = *inspection.launch.config.profile;
  profile.text = module.source;
  for (const auto &[run, counts] : runs) {
    for (const InstructionPlace &place :
         std::span(places).subspan(run.first, run.second)) {
      Profile::Line &line = profile.lines[place.line];
      line.sourceFile = place.sourceFile;
      line.sourceLine = place.sourceLine;
      line.counts += counts;
    }
  }
  for (const auto &[line, counts] : lines)
    profile.lines[line].counts += counts;
}

std::unique_ptr<Observer> createProfiler(Inspection &inspection) {
  return std::make_unique<Profiler>(inspection);
}

} // namespace ptxjit::runtime
