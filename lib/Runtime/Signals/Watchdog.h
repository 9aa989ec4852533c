//===- Watchdog.h - Stopping launches that do not end ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels poll nothing, so loops pay nothing for this. One thread looks at the
// running launches a few times a second, and signals the workers of any that
// has been cancelled. It also notices handlers that the program installs while
// a kernel runs.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SIGNALS_WATCHDOG_H
#define PTXJIT_LIB_RUNTIME_SIGNALS_WATCHDOG_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>
#include <chrono>

namespace ptxjit::runtime {

/// Has a launch watched for as long as this lives.
struct Watch {
  enum class Reason : uint8_t { Timeout, CtrlC };

  /// `stop` must set `cancelled`, and runs on the watchdog's thread. A
  /// `timeout` of 0 is none.
  Watch(const std::atomic<uint32_t> &cancelled,
        std::chrono::duration<double> timeout,
        llvm::function_ref<void(Reason)> stop);
  ~Watch();
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;

  const std::atomic<uint32_t> &cancelled;
  const std::chrono::duration<double> timeout;
  const llvm::function_ref<void(Reason)> stop;
  const std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SIGNALS_WATCHDOG_H
