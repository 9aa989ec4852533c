//===- ApiCall.h - What the CUDA libraries know of a call -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One library calls the other, so this state is kept in neither.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_API_APICALL_H
#define PTXJIT_RUNTIME_API_APICALL_H

#include "ptxjit/Runtime/Error.h"

#include <initializer_list>

namespace ptxjit::runtime {

/// While one lives, the null stream is this thread's own and not the legacy
/// stream.
class PTXJIT_API PerThreadDefault {
public:
  PerThreadDefault();
  ~PerThreadDefault();

  static bool isActive();

private:
  bool wasActive;
};

/// Whether a stream's host function is making the call.
PTXJIT_API bool isInHostFunction();

/// Logs a call, unless another traced call made it.
class PTXJIT_API TracedCall {
public:
  struct Argument {
    enum class Kind : uint8_t { Signed, Unsigned, Address, Text, Other };
    Kind kind;
    uint64_t bits;
  };

  /// Whether `PTXJIT_LOG` asks for it.
  static bool isWanted();

  TracedCall(const char *function, std::initializer_list<Argument> arguments);
  ~TracedCall();

  void setResult(const char *name) { result = name; }

private:
  std::string text;
  const char *result = nullptr;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_API_APICALL_H
