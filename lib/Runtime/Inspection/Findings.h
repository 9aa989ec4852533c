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

#include "ptxjit/Runtime/Memory/Memory.h"

#include <string_view>

namespace ptxjit::runtime {

/// Returns whether this is the first with these arguments.
bool countFinding(std::string_view what, std::string_view kernel = {},
                  std::pair<uint32_t, uint32_t> lines = {});
void printFinding(const std::string &message);

/// Reports what `owner`, or any context if that is null, has not freed.
/// `inHeap` is what its kernels have not.
void reportLeaks(const Memory &memory, const Context *owner,
                 const std::vector<Allocation> &inHeap);
/// If it still lives when the process ends, reports what `memory` has left.
class LeakCheckAtExit {
public:
  explicit LeakCheckAtExit(const Memory &memory);
  LeakCheckAtExit(const LeakCheckAtExit &) = delete;
  ~LeakCheckAtExit();

private:
  const Memory &memory;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_INSPECTION_FINDINGS_H
