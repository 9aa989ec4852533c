//===- FaultGuard.cpp - Surviving a kernel's invalid accesses -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FaultGuard.h"

#include "Runtime/Support/Fork.h"
#include "Signals.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <bit>
#include <csetjmp>
#include <fpu_control.h>
#include <vector>

namespace ptxjit::runtime {

namespace {
struct RecoveryPoint {
  sigjmp_buf buffer;
  Cancellable code;
  Interruption cause;
  /// As a handler found it. Only a return from there would restore it.
  std::optional<stack_t> signalStack;
};

struct Registers {
  const char *instruction;
  uintptr_t stack;
  /// In a routine: the caller's, and then the return address.
  const char *const *frame;
};

struct GuardList {
  std::mutex mutex;
  std::vector<FaultGuard *> guards;
};
} // namespace

/// Programs ignore it unless they ask for it, and debuggers pass it on.
static constexpr int kCancelSignal = SIGURG;

/// Never destroyed, since threads may end after static destructors have run.
static GuardList &getGuardList() {
  static auto *list = new GuardList;
  return *list;
}

/// Holds the thread's `RecoveryPoint`. A handler cannot use `thread_local`,
/// which in a loaded library may allocate.
static const pthread_key_t recoveryKey = [] {
  pthread_key_t key;
  pthread_key_create(&key, nullptr);
  return key;
}();

static RecoveryPoint *getRecoveryPoint() {
  return static_cast<RecoveryPoint *>(pthread_getspecific(recoveryKey));
}

[[noreturn]] static void recover(Interruption cause) {
  RecoveryPoint *point = getRecoveryPoint();
  point->cause = cause;
  siglongjmp(point->buffer, 1);
}

static Registers getRegisters(const ucontext_t &context) {
  const mcontext_t &saved = context.uc_mcontext;
#if defined(__x86_64__)
  std::array values = {saved.gregs[REG_RIP], saved.gregs[REG_RSP],
                       saved.gregs[REG_RBP]};
#else
  std::array values = {saved.pc, saved.sp, saved.regs[29]};
#endif
  return std::bit_cast<Registers>(values);
}

static bool isInCode(const char *instruction) {
  return !getRecoveryPoint()->code.text.find(instruction).empty();
}

/// A routine serves many lines of the kernel, so there this gives its call.
static const char *findInstruction(const ucontext_t &context) {
  constexpr uintptr_t kMaxRoutineFrame = 32 << 10;
  auto [instruction, stack, frame] = getRegisters(context);
  const MachineCode &text = getRecoveryPoint()->code.text;
  if (!isInCode(instruction) ||
      text.find(instruction).data() == text.regions.data() ||
      reinterpret_cast<uintptr_t>(frame) - stack > kMaxRoutineFrame)
    return instruction;
  const char *returnAddress = frame[1];
  return isInCode(returnAddress) ? returnAddress - 1 : instruction;
}

/// Restores what a return would, as far as a handler can.
[[noreturn]] static void leaveHandler(const ucontext_t &context,
                                      Interruption::Kind kind,
                                      const void *address = nullptr) {
#if defined(__x86_64__)
  _FPU_SETCW(context.uc_mcontext.fpregs->cwd);
#endif
  pthread_sigmask(SIG_SETMASK, &context.uc_sigmask, nullptr);
  getRecoveryPoint()->signalStack = context.uc_stack;
  recover({kind, address, findInstruction(context)});
}

static bool filterFault(int number, siginfo_t *info, void *context) {
  if (getRecoveryPoint() && isFault(number, info))
    leaveHandler(*static_cast<ucontext_t *>(context),
                 number == SIGSEGV || number == SIGBUS
                     ? Interruption::Kind::InvalidAccess
                     : Interruption::Kind::IllegalInstruction,
                 info->si_addr);
  return false;
}

/// Its address marks the signals that we send.
static char cancelMark;

static bool filterCancel(int, siginfo_t *info, void *opaque) {
  if (info->si_code != SI_QUEUE || info->si_value.sival_ptr != &cancelMark)
    return false;
  RecoveryPoint *point = getRecoveryPoint();
  const auto &context = *static_cast<ucontext_t *>(opaque);
  if (point && *point->code.cancelled &&
      isInCode(getRegisters(context).instruction))
    leaveHandler(context, Interruption::Kind::Cancelled);
  return true;
}

void FaultGuard::catchFaults() {
  // Only a bug of ours leads to the others, so once will do for them.
  static std::once_flag once;
  std::call_once(once, [] {
    for (int number : kFaultSignals)
      interceptSignal(number, filterFault);
  });
  interceptSignal(SIGSEGV, filterFault);
  interceptSignal(SIGBUS, filterFault);
}

void FaultGuard::reviewSignals() {
  catchFaults();
  mayBlockSignals = true;
}

FaultGuard::FaultGuard() {
  ForkDelay delay;
  static const auto *hook [[maybe_unused]] = new ForkHook([] {
    std::erase_if(getGuardList().guards, [](const FaultGuard *guard) {
      return guard->thread != pthread_self();
    });
  });
  std::scoped_lock lock(getGuardList().mutex);
  getGuardList().guards.push_back(this);
}

FaultGuard::~FaultGuard() {
  ForkSafeLock lock(getGuardList().mutex);
  std::erase(getGuardList().guards, this);
}

/// A fault whose signal is blocked ends the process. Returns whether any of
/// ours was.
static bool unblockSignals(sigset_t &earlierMask) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, kCancelSignal);
  for (int number : kFaultSignals)
    sigaddset(&signals, number);
  pthread_sigmask(SIG_UNBLOCK, &signals, &earlierMask);
  auto wasBlocked = [&](int number) {
    return sigismember(&earlierMask, number) != 0;
  };
  return wasBlocked(kCancelSignal) || llvm::any_of(kFaultSignals, wasBlocked);
}

std::optional<Interruption> FaultGuard::run(llvm::function_ref<void()> body,
                                            Cancellable code) {
  sigset_t mask;
  mayBlockSignals = mayBlockSignals && unblockSignals(mask);
  RecoveryPoint point;
  point.code = code;
  bool interrupted = false;
  if (sigsetjmp(point.buffer, /*savemask=*/0) == 0) {
    pthread_setspecific(recoveryKey, &point);
    running.store(code.cancelled, std::memory_order_relaxed);
    body();
  } else {
    interrupted = true;
  }
  running.store(nullptr, std::memory_order_relaxed);
  pthread_setspecific(recoveryKey, nullptr);
  if (point.signalStack)
    sigaltstack(&*point.signalStack, nullptr);
  if (mayBlockSignals)
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return interrupted ? std::optional(point.cause) : std::nullopt;
}

void FaultGuard::raiseInvalidAccess(const void *address) {
  recover({Interruption::Kind::InvalidAccess, address});
}

void FaultGuard::abandon() { recover({Interruption::Kind::Abandoned}); }

void FaultGuard::interrupt(const std::atomic<uint32_t> &cancelled) {
  interceptSignal(kCancelSignal, filterCancel);
  ForkSafeLock lock(getGuardList().mutex);
  for (FaultGuard *guard : getGuardList().guards)
    if (guard->running.load(std::memory_order_relaxed) == &cancelled)
      pthread_sigqueue(guard->thread, kCancelSignal,
                       {.sival_ptr = &cancelMark});
}

} // namespace ptxjit::runtime
