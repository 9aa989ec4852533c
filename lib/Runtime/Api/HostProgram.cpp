//===- HostProgram.cpp - Stopping a program that cannot run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Api/HostProgram.h"

#include "ptxjit/Runtime/Loading/Image.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>
#include <cstdlib>

namespace ptxjit::runtime {

static Error checkThisProgram() {
  constexpr const char *kSelf = "/proc/self/exe";
  const char *path = std::getenv(kExecProgramVariable);
  if (!path || !llvm::sys::fs::equivalent(path, kSelf))
    return Error::success();
  auto file = llvm::MemoryBuffer::getFile(kSelf, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  return file ? checkHostProgram((*file)->getBuffer(), path) : Error::success();
}

void stopIfUnableToRun() {
  static const Error &error = *new Error(checkThisProgram());
  if (!error)
    return;
  std::fflush(nullptr);
  std::fprintf(stderr, "%s\n", error.message.c_str());
  // Handlers for `exit` would wait for the locks that the caller holds.
  std::_Exit(EXIT_FAILURE);
}

} // namespace ptxjit::runtime
