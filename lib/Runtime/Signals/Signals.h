//===- Signals.h - Seeing signals before the program does -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The program owns its signals, and may change their actions at any time. So we
// put a stand-in in place of the action that we find, and must look again
// whenever it matters. Apart from the signals that our filter takes, a stand-in
// does what its action would have done, also when the program has saved it and
// calls or restores it later.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_SIGNALS_SIGNALS_H
#define PTXJIT_LIB_RUNTIME_SIGNALS_SIGNALS_H

#include <csignal>

namespace ptxjit::runtime {

/// Runs in a signal handler. Returns whether the signal was ours, and so is not
/// passed on.
using SignalFilter = bool (*)(int number, siginfo_t *info, void *context);

/// Has `filter` see the signal, until the program next changes its action. This
/// is one system call if it does already. A signal has only one filter.
void interceptSignal(int number, SignalFilter filter);
/// Puts the program's action back.
void releaseSignal(int number);
/// Whether the program has a function of its own for the signal.
bool isHandled(int number);

inline constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

/// Whether an instruction caused the signal, rather than someone sent it.
bool isFault(int number, const siginfo_t *info);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_SIGNALS_SIGNALS_H
