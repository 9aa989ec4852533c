//===- Findings.h - What the checks have found in this process ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A process with findings ends with a summary, and with a status of 1 where it
// would have been 0.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_INSPECTION_FINDINGS_H
#define PTXJIT_LIB_RUNTIME_INSPECTION_FINDINGS_H

#include "ptxjit/Pipeline/CompileOptions.h"
#include "ptxjit/Runtime/Error.h"

#include <memory>
#include <string_view>

namespace ptxjit::runtime {

class Dispatcher;
class Memory;

/// Returns whether this is the first with these arguments.
bool countFinding(std::string_view what, std::string_view kernel = {},
                  std::pair<uint32_t, uint32_t> lines = {});
void printFinding(const std::string &message);
/// A fault under the checks is a finding, which its context shows.
void noteFault(const Error &fault);

/// See `collectReports`.
bool isCollectingReports();
/// Reports `fault`, if it is one that the context is to outlive.
bool forgiveFault(const Error &fault, Checks checks);

/// Makes a host known to the functions of Clients.h, and to the leak check at
/// the end of the process.
struct CheckedHost {
  CheckedHost(Memory &memory, const std::unique_ptr<Dispatcher> &dispatcher,
              Checks checks);
  CheckedHost(const CheckedHost &) = delete;
  ~CheckedHost();

  Memory &memory;
  /// A forked child gets a new one.
  const std::unique_ptr<Dispatcher> &dispatcher;
  const Checks checks;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_FINDINGS_H
