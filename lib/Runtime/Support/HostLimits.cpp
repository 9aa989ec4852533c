//===- HostLimits.cpp - How much of the machine the process may use -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostLimits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <oneapi/tbb/info.h>

#include <unistd.h>

namespace ptxjit::runtime {

using llvm::StringRef;
using Limit = std::optional<uint64_t>;

/// Empty if there is no such file.
static std::string readFile(const llvm::Twine &path) {
  auto file = llvm::MemoryBuffer::getFileAsStream(path);
  return file ? (*file)->getBuffer().trim().str() : "";
}

/// Nothing for "max" and "-1", which stand for no limit.
static Limit parseLimit(StringRef text) {
  uint64_t value = 0;
  return text.getAsInteger(10, value) || value == 0 ? Limit() : value;
}

/// The least that `read` finds in the folders of the process's groups for
/// `controller`, and in those of their ancestors.
static Limit
findTightest(const std::string &root, StringRef controller,
             llvm::function_ref<Limit(const std::string &folder)> read) {
  Limit tightest;
  std::string groups = readFile(root + "/proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controller.
  for (StringRef line : llvm::split(groups, '\n')) {
    auto [controllers, path] = line.split(':').second.split(':');
    std::string mount = root + "/sys/fs/cgroup";
    if (llvm::is_contained(llvm::split(controllers, ','), controller))
      mount += "/" + controller.str();
    else if (!controllers.empty())
      continue;
    // A container may have only its own part of the tree mounted.
    path = path.rtrim('/');
    while (!path.empty() && !llvm::sys::fs::is_directory(mount + path))
      path = path.substr(path.find('/', 1));
    for (;; path = path.take_front(path.rfind('/'))) {
      if (Limit limit = read(mount + path.str()))
        tightest = std::min(*limit, tightest.value_or(*limit));
      if (!path.contains('/'))
        break;
    }
  }
  return tightest;
}

static Limit divideQuota(StringRef quotaText, StringRef periodText) {
  Limit quota = parseLimit(quotaText), period = parseLimit(periodText);
  return quota && period ? llvm::divideCeil(*quota, *period) : Limit();
}

Limit readCoreQuota(const std::string &root) {
  return findTightest(root, "cpu", [](const std::string &folder) {
    if (std::string both = readFile(folder + "/cpu.max"); !both.empty())
      return std::apply(divideQuota, StringRef(both).split(' '));
    return divideQuota(readFile(folder + "/cpu.cfs_quota_us"),
                       readFile(folder + "/cpu.cfs_period_us"));
  });
}

Limit readMemoryLimit(const std::string &root) {
  return findTightest(root, "memory", [](const std::string &folder) {
    Limit limit = parseLimit(readFile(folder + "/memory.max"));
    return limit ? limit
                 : parseLimit(readFile(folder + "/memory.limit_in_bytes"));
  });
}

unsigned getUsableCores() {
  static const unsigned cores = std::min<uint64_t>(
      tbb::info::default_concurrency(), readCoreQuota().value_or(UINT64_MAX));
  return cores;
}

uint64_t getUsableMemoryBytes() {
  static const uint64_t bytes =
      std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * getpagesize(),
                         readMemoryLimit().value_or(UINT64_MAX));
  return bytes;
}

} // namespace ptxjit::runtime
