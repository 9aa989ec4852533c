//===- HostCallScope.h - Whether a stream's host function is running ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_STREAMS_HOSTCALLSCOPE_H
#define PTXJIT_LIB_RUNTIME_STREAMS_HOSTCALLSCOPE_H

#include "ptxjit/Runtime/Error.h"

namespace ptxjit::runtime {

/// A host function that waits for the device would wait for itself.
class HostCallScope {
public:
  HostCallScope() { active = true; }
  ~HostCallScope() { active = false; }

  static bool isActive() { return active; }
  static Error checkMayWait() {
    if (active)
      return {ErrorCode::NotPermitted, "a host function cannot wait for work"};
    return Error::success();
  }

private:
  static inline thread_local bool active = false;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_STREAMS_HOSTCALLSCOPE_H
