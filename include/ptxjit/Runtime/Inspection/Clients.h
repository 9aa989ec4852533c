//===- Clients.h - What the checks do for a client or a test runner -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_INSPECTION_CLIENTS_H
#define PTXJIT_RUNTIME_INSPECTION_CLIENTS_H

#include "ptxjit/Runtime/Error.h"

#include <vector>

namespace ptxjit::runtime {

/// From now on, this process keeps its reports for `takeReports`. Since the
/// caller answers for them, a bad access that the memory check stops in a
/// stream ends only the launches that are under way, and is no fault.
PTXJIT_API void collectReports();

/// Waits for all work that is being checked, and gives the reports since the
/// last call. They no longer count against the process.
PTXJIT_API std::vector<std::string> takeReports();

/// Tells the init check that code on the host writes device memory.
PTXJIT_API void noteHostWrite(const void *address, size_t bytes);

/// What is allocated from now on, by way of a library whose path has `part` in
/// it, belongs to an allocator's cache and is no leak.
PTXJIT_API void ignoreLeaksOf(std::string part);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_INSPECTION_CLIENTS_H
