//===- KeepStatics.cpp - Static objects outlive the program's exit --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// While a program exits, its other threads and ours may be compiling, and its
// own destructors may launch a new kernel. The static and thread-local objects
// of LLVM and MLIR must still be there for them. So the linker sends the
// library's requests to destroy something later, `atexit` among them, here.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Support/PerThread.h"

#include <utility>
#include <vector>

using Destructor = void (*)(void *);

namespace {
struct ThreadLocals {
  ~ThreadLocals() {
    for (; !objects.empty(); objects.pop_back())
      objects.back().first(objects.back().second);
  }

  std::vector<std::pair<Destructor, void *>> objects;
};
} // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's names for them.
extern "C" int __wrap___cxa_atexit(Destructor, void *, void *) { return 0; }

extern "C" int __wrap___cxa_thread_atexit(Destructor destroy, void *object,
                                          void *) {
  ptxjit::runtime::getPerThread<ThreadLocals>().objects.emplace_back(destroy,
                                                                     object);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
