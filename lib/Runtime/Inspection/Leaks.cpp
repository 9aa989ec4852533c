//===- Leaks.cpp - Allocations that are never freed -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Leaks.h"

#include "Findings.h"
#include "Inspection.h"
#include "ptxjit/Runtime/Inspection/Clients.h"

#include "llvm/Support/FormatVariadic.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <map>
#include <set>

namespace ptxjit::runtime {

namespace {
struct Caches {
  std::mutex mutex;
  std::set<std::string> libraries;
  /// The addresses whose latest allocation was by one of those.
  std::set<const void *> bases;
};
} // namespace

/// Never destroyed, since it is read after static destructors have run.
static Caches &getCaches() {
  static auto *caches = new Caches;
  return *caches;
}

void ignoreLeaksOf(std::string part) {
  std::scoped_lock lock(getCaches().mutex);
  getCaches().libraries.insert(std::move(part));
}

/// The files of the innermost functions on this thread's stack.
static std::vector<llvm::StringRef> listCallers() {
  std::array<void *, 16> frames;
  std::vector<llvm::StringRef> files;
  for (void *frame :
       std::span(frames).first(backtrace(frames.data(), frames.size())))
    if (Dl_info info; dladdr(frame, &info))
      files.emplace_back(info.dli_fname);
  return files;
}

void noteCallers(const void *base) {
  std::vector<llvm::StringRef> callers = listCallers();
  Caches &caches = getCaches();
  std::scoped_lock lock(caches.mutex);
  caches.bases.erase(base);
  for (llvm::StringRef caller : callers)
    for (const std::string &part : caches.libraries)
      if (caller.contains(part))
        caches.bases.insert(base);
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
  std::unique_lock lock(getCaches().mutex);
  std::erase_if(left, [&](const Allocation &allocation) {
    return !allocation.owner || (owner && allocation.owner != owner) ||
           getCaches().bases.contains(allocation.base);
  });
  lock.unlock();
  reportLeaksOf(left, "");
  reportLeaksOf(inHeap, ", which a kernel made,");
}

} // namespace ptxjit::runtime
