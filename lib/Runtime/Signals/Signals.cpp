//===- Signals.cpp - Seeing signals before the program does ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each action gets a stand-in at an address of its own. With one for all, a
// handler that chains to the one before it would be led back to itself.
//
//===----------------------------------------------------------------------===//

#include "Signals.h"

#include "Runtime/Support/Fork.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <array>
#include <atomic>

namespace ptxjit::runtime {

using Action = struct sigaction;
using Handler = void (*)(int, siginfo_t *, void *);

/// A program that has more different actions than this loses its oldest.
static constexpr size_t kStandInCount = 128;
/// The stand-in for `SIG_DFL`.
static constexpr size_t kDefault = 0;

/// What each stand-in stands for.
static std::array<Action, kStandInCount> actions;
static size_t actionsSeen = 0;
static std::mutex mutex;
static std::array<std::atomic<SignalFilter>, NSIG> filters;

static void handle(size_t index, int number, siginfo_t *info, void *context);

static constexpr auto kStandIns =
    []<size_t... Indices>(std::index_sequence<Indices...>) {
      return std::array<Handler, kStandInCount>{
          [](int number, siginfo_t *info, void *context) {
            handle(Indices, number, info, context);
          }...};
    }(std::make_index_sequence<kStandInCount>());

static bool isFunction(const Action &action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

static bool areSame(const Action &left, const Action &right) {
  constexpr int kFlags =
      SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND;
  return left.sa_handler == right.sa_handler &&
         ((left.sa_flags ^ right.sa_flags) & kFlags) == 0 &&
         llvm::all_of(llvm::seq(1, NSIG), [&](int number) {
           return sigismember(&left.sa_mask, number) ==
                  sigismember(&right.sa_mask, number);
         });
}

/// It has the action's mask and flags, so the system does the rest for both.
static Action getStandIn(size_t index) {
  Action standIn = actions[index];
  if (!isFunction(standIn))
    standIn.sa_flags |= SA_RESTART;
  standIn.sa_flags = (standIn.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
  standIn.sa_sigaction = kStandIns[index];
  return standIn;
}

static std::optional<size_t> findStandIn(const Action &action) {
  const auto *found = llvm::find(kStandIns, action.sa_sigaction);
  if (found == kStandIns.end())
    return std::nullopt;
  return found - kStandIns.begin();
}

static size_t assignStandIn(const Action &action) {
  if (action.sa_handler == SIG_DFL)
    return kDefault;
  if (std::optional<size_t> index = findStandIn(action))
    return *index;
  for (size_t index = kDefault + 1; index < kStandInCount; ++index)
    if (areSame(actions[index], action))
      return index;
  size_t index = kDefault + 1 + actionsSeen++ % (kStandInCount - 1);
  actions[index] = action;
  return index;
}

bool isFault(int number, const siginfo_t *info) {
  return llvm::is_contained(kFaultSignals, number) && info->si_code > 0;
}

static void handle(size_t index, int number, siginfo_t *info, void *context) {
  if (SignalFilter filter = filters[number];
      filter && filter(number, info, context))
    return;
  const Action &action = actions[index];
  if (isFunction(action)) {
    if (action.sa_flags & SA_RESETHAND) {
      Action reset = getStandIn(kDefault);
      sigaction(number, &reset, nullptr);
    }
    return action.sa_flags & SA_SIGINFO
               ? action.sa_sigaction(number, info, context)
               : action.sa_handler(number);
  }
  // A fault happens again when we return, and cannot be ignored.
  if (isFault(number, info)) {
    signal(number, SIG_DFL);
  } else if (action.sa_handler == SIG_DFL && number != SIGURG) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

static Action getAction(int number) {
  Action action = {};
  sigaction(number, nullptr, &action);
  return action;
}

/// Replaces the signal's action by what `choose` makes of it, and does not lose
/// one that another thread sets meanwhile.
static void replaceAction(int number,
                          llvm::function_ref<Action(const Action &)> choose) {
  ForkSafeLock lock(mutex);
  Action expected = getAction(number), found = expected;
  while (true) {
    Action wanted = choose(found);
    sigaction(number, &wanted, &found);
    if (areSame(found, expected))
      return;
    expected = wanted;
  }
}

void interceptSignal(int number, SignalFilter filter) {
  if (filters[number] != filter)
    filters[number] = filter;
  // A stand-in that the program has restored with `signal` has lost its flags.
  Action action = getAction(number);
  if (!findStandIn(action) || !(action.sa_flags & SA_SIGINFO))
    replaceAction(number, [](const Action &found) {
      return getStandIn(assignStandIn(found));
    });
}

static Action getProgramAction(const Action &action) {
  std::optional<size_t> index = findStandIn(action);
  return index ? actions[*index] : action;
}

void releaseSignal(int number) {
  if (findStandIn(getAction(number)))
    replaceAction(number, getProgramAction);
}

bool isHandled(int number) {
  return isFunction(getProgramAction(getAction(number)));
}

} // namespace ptxjit::runtime
