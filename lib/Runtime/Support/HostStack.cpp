//===- HostStack.cpp - Working from a thread with a small stack -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostStack.h"

#include "Mapping.h"
#include "ptxjit/Runtime/Support/PerThread.h"

#include <span>
#include <ucontext.h>

namespace ptxjit::runtime {

/// Empty if the system does not tell.
static std::span<char> findThreadStack() {
  pthread_attr_t attributes;
  void *start = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
  }
  return {static_cast<char *>(start), bytes};
}

namespace {
struct Stacks {
  std::span<char> current = findThreadStack();
  /// Kept from the last switch.
  Mapping spare;
  /// What the newest of our stacks is to run.
  llvm::function_ref<void()> body;
};
} // namespace

/// 0 on a stack that we do not know, such as a coroutine's.
static size_t measureRoom(std::span<char> stack) {
  size_t room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                reinterpret_cast<uintptr_t>(stack.data());
  return room <= stack.size() ? room : 0;
}

static void startBody() {
  llvm::function_ref<void()> body = getPerThread<Stacks>().body;
  body();
}

static void runOnOurStack(Stacks &stacks, size_t bytes,
                          llvm::function_ref<void()> body) {
  Mapping stack = std::exchange(stacks.spare, {});
  if (stack.size() < bytes) {
    // Twice as much, so that a nested call need not switch again.
    Result<Mapping> larger = Mapping::create(2 * bytes);
    if (!larger)
      return body();
    stack = std::move(*larger);
  }
  // These are large for a stack that may be nearly full.
  auto caller = std::make_unique<ucontext_t>();
  auto callee = std::make_unique<ucontext_t>();
  getcontext(callee.get());
  callee->uc_stack = {stack.data(), 0, stack.size()};
  callee->uc_link = caller.get();
  makecontext(callee.get(), startBody, 0);

  std::span<char> outer =
      std::exchange(stacks.current, {stack.data(), stack.size()});
  stacks.body = body;
  swapcontext(caller.get(), callee.get());
  stacks.current = outer;
  stacks.spare = std::move(stack);
}

void runWithStack(size_t bytes, llvm::function_ref<void()> body) {
  auto &stacks = getPerThread<Stacks>();
  if (measureRoom(stacks.current) >= bytes)
    return body();
  runOnOurStack(stacks, bytes, body);
}

} // namespace ptxjit::runtime
