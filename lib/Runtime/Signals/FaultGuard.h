//===- FaultGuard.h - Surviving a kernel's invalid accesses ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SIGNALS_FAULTGUARD_H
#define PTXJIT_LIB_RUNTIME_SIGNALS_FAULTGUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include "ptxjit/JIT/MachineCode.h"

#include <atomic>
#include <optional>
#include <pthread.h>
#include <string_view>

namespace ptxjit::runtime {

/// Why guarded code was cut short.
struct Interruption {
  enum class Kind : uint8_t {
    InvalidAccess,
    IllegalInstruction,
    Cancelled,
    Abandoned
  };

  Kind kind;
  /// What an invalid access was to.
  const void *address = nullptr;
  /// The instruction that was about to run, if that is known.
  const char *instruction = nullptr;
};

/// Code that may be left at any instruction once a flag is set.
struct Cancellable {
  const std::atomic<uint32_t> *cancelled = nullptr;
  MachineCode text;
};

/// Lets the thread that made it run code that may fault, whichever signals it
/// blocks. Signals raised anywhere else go to the program's handlers.
class FaultGuard {
public:
  FaultGuard();
  ~FaultGuard();
  FaultGuard(const FaultGuard &) = delete;
  FaultGuard &operator=(const FaultGuard &) = delete;

  /// Gets in front of the handlers that the program has now, for all threads.
  static void catchFaults();
  /// For the thread that starts a launch: catches up with the program's
  /// handlers and this thread's mask. Only system calls tell of them.
  void reviewSignals();

  /// A fault abandons the frames of `body`, so they should own nothing and must
  /// hold no lock.
  std::optional<Interruption> run(llvm::function_ref<void()> body,
                                  Cancellable code);

  /// From within `run`: acts as if an access to `address` had faulted.
  [[noreturn]] static void raiseInvalidAccess(const void *address);
  /// From within `run`: leaves it.
  [[noreturn]] static void abandon();

  /// Signals the threads that run code with this flag. One that is outside the
  /// code just then goes on, so this must be repeated.
  static void interrupt(const std::atomic<uint32_t> &cancelled);

private:
  const pthread_t thread = pthread_self();
  /// The flag of what it runs now, if anything.
  std::atomic<const void *> running = nullptr;
  bool mayBlockSignals = true;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SIGNALS_FAULTGUARD_H
