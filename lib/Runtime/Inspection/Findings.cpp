//===- Findings.cpp - What the checks have found in this process ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Findings.h"

#include "Inspection.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstdio>
#include <map>
#include <set>
#include <unistd.h>

namespace ptxjit::runtime {

namespace {
struct Findings {
  std::mutex mutex;
  std::set<std::tuple<std::pair<uint32_t, uint32_t>, std::string, std::string>,
           std::less<>>
      distinct;
  uint64_t total = 0;
  std::vector<const Memory *> checkedAtExit;
};
} // namespace

/// Never destroyed, since it is read after static destructors have run.
static Findings &getFindings() {
  static auto *findings = new Findings;
  return *findings;
}

bool countFinding(std::string_view what, std::string_view kernel,
                  std::pair<uint32_t, uint32_t> lines) {
  Findings &findings = getFindings();
  std::scoped_lock lock(findings.mutex);
  ++findings.total;
  return !findings.distinct.contains(std::tuple(lines, what, kernel)) &&
         findings.distinct.emplace(lines, what, kernel).second;
}

void printFinding(const std::string &message) {
  std::fprintf(stderr, "ptx-jit: error: %s\n", message.c_str());
}

/// Allocations of one size are folded into one report.
static void reportLeaksOf(const std::vector<Allocation> &allocations,
                          const char *origin) {
  std::map<size_t, std::pair<Allocation, size_t>> bySize;
  for (const Allocation &allocation : allocations)
    ++bySize.try_emplace(allocation.bytes, allocation, 0).first->second.second;
  for (const auto &[allocation, count] : llvm::make_second_range(bySize)) {
    std::string message = llvm::formatv("leak: {0}{1} was never freed",
                                        describeAllocation(allocation), origin);
    if (count > 1)
      message += llvm::formatv(", nor {0} more of that size", count - 1);
    countFinding(message);
    printFinding(message);
  }
}

void reportLeaks(const Memory &memory, const Context *owner,
                 const std::vector<Allocation> &inHeap) {
  std::vector<Allocation> left = memory.list();
  std::erase_if(left, [&](const Allocation &allocation) {
    return !allocation.owner || (owner && allocation.owner != owner);
  });
  reportLeaksOf(left, "");
  reportLeaksOf(inHeap, ", which a kernel made,");
}

LeakCheckAtExit::LeakCheckAtExit(const Memory &memory) : memory(memory) {
  std::scoped_lock lock(getFindings().mutex);
  getFindings().checkedAtExit.push_back(&memory);
}

LeakCheckAtExit::~LeakCheckAtExit() {
  std::scoped_lock lock(getFindings().mutex);
  std::erase(getFindings().checkedAtExit, &memory);
}

static void failIfSuccessful(int status, void *) {
  if (status != 0)
    return;
  std::fflush(nullptr);
  _exit(1);
}

/// This runs after the program's own handlers and destructors, which may free
/// memory, and the handler that it adds runs after everything else.
[[gnu::destructor]] static void summarize() {
  Findings &findings = getFindings();
  std::unique_lock lock(findings.mutex);
  std::vector<const Memory *> memories = findings.checkedAtExit;
  lock.unlock();
  for (const Memory *memory : memories)
    reportLeaks(*memory, /*owner=*/nullptr, {});
  lock.lock();
  size_t count = findings.distinct.size();
  if (count == 0)
    return;
  std::string text = llvm::formatv("ptx-jit: the checks found {0} error{1}",
                                   count, count == 1 ? "" : "s");
  if (findings.total > count)
    text += llvm::formatv(", which happened {0} times", findings.total);
  std::fprintf(stderr, "%s\n", text.c_str());
  on_exit(failIfSuccessful, nullptr);
}

} // namespace ptxjit::runtime
