//===- Submit.h - Putting work in a stream's queue ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_STREAMS_SUBMIT_H
#define PTXJIT_LIB_RUNTIME_STREAMS_SUBMIT_H

#include "HostCallScope.h"
#include "Runtime/Threads/Dispatcher.h"
#include "ptxjit/Runtime/Streams/Stream.h"

namespace ptxjit::runtime {

template <typename Task>
Error Stream::submit(Task task, bool waits) {
  if (context.hasFaulted())
    return context.getFault();
  if (waits)
    if (Error error = HostCallScope::checkMayWait())
      return error;
  Operation operation;
  operation.work = [&context = context, task = std::move(task)] {
    if (!context.hasFaulted())
      task(context);
  };
  context.getHost().getDispatcher().submit(queue, std::move(operation), waits);
  return waits ? context.getFault() : Error::success();
}

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_STREAMS_SUBMIT_H
