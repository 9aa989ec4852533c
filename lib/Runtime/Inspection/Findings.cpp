//===- Findings.cpp - What the checks have found in this process ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Findings.h"

#include "Leaks.h"
#include "Runtime/Threads/Dispatcher.h"
#include "ptxjit/Runtime/Inspection/Clients.h"
#include "ptxjit/Runtime/Memory/Memory.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstdio>
#include <set>
#include <shared_mutex>
#include <unistd.h>

namespace ptxjit::runtime {

namespace {
struct Findings {
  std::mutex mutex;
  std::set<std::tuple<std::pair<uint32_t, uint32_t>, std::string, std::string>,
           std::less<>>
      distinct;
  uint64_t total = 0;
  std::vector<std::string> reports;

  std::shared_mutex hostsMutex;
  std::vector<const CheckedHost *> hosts;
};
} // namespace

/// Nothing would take the reports of a forked child.
static std::atomic<pid_t> collector = 0;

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

static void keepReport(const std::string &message) {
  std::scoped_lock lock(getFindings().mutex);
  if (isCollectingReports())
    getFindings().reports.push_back(message);
}

void printFinding(const std::string &message) {
  keepReport(message);
  std::fprintf(stderr, "ptx-jit: error: %s\n", message.c_str());
}

void noteFault(const Error &fault) {
  if (countFinding(fault.message))
    keepReport(fault.message);
}

bool isCollectingReports() { return collector != 0 && collector == getpid(); }

bool forgiveFault(const Error &fault, Checks checks) {
  if (!checks.memory || !isCollectingReports() ||
      (fault.code != ErrorCode::IllegalAddress &&
       fault.code != ErrorCode::MisalignedAddress))
    return false;
  // A loop may launch the kernel again and again, with other addresses.
  if (countFinding(llvm::StringRef(fault.message).split(", block (").first))
    printFinding(fault.message);
  return true;
}

CheckedHost::CheckedHost(Memory &memory,
                         const std::unique_ptr<Dispatcher> &dispatcher,
                         Checks checks)
    : memory(memory), dispatcher(dispatcher), checks(checks) {
  std::scoped_lock lock(getFindings().hostsMutex);
  getFindings().hosts.push_back(this);
}

CheckedHost::~CheckedHost() {
  std::scoped_lock lock(getFindings().hostsMutex);
  std::erase(getFindings().hosts, this);
}

static void forEachHost(llvm::function_ref<void(const CheckedHost &)> visit) {
  std::shared_lock lock(getFindings().hostsMutex);
  for (const CheckedHost *each : getFindings().hosts)
    visit(*each);
}

void noteHostWrite(const void *address, size_t bytes) {
  forEachHost([&](const CheckedHost &host) {
    host.memory.markWritten(address, bytes);
  });
}

void collectReports() { collector = getpid(); }

std::vector<std::string> takeReports() {
  forEachHost([](const CheckedHost &host) {
    host.dispatcher->wait(host.dispatcher->getBacklog());
  });
  Findings &findings = getFindings();
  std::scoped_lock lock(findings.mutex);
  if (!findings.reports.empty()) {
    findings.distinct.clear();
    findings.total = 0;
  }
  return std::exchange(findings.reports, {});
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
  forEachHost([](const CheckedHost &host) {
    if (host.checks.leak)
      reportLeaks(host.memory, /*owner=*/nullptr, {});
  });
  Findings &findings = getFindings();
  std::scoped_lock lock(findings.mutex);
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
