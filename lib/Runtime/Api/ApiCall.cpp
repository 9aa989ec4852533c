//===- ApiCall.cpp - What the CUDA libraries know of a call ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Api/ApiCall.h"

#include "Runtime/Streams/HostCallScope.h"
#include "ptxjit/Runtime/Settings/Options.h"
#include "ptxjit/Runtime/Support/Log.h"

#include "llvm/ADT/StringExtras.h"

namespace ptxjit::runtime {

static thread_local bool perThreadDefault = false;
static thread_local unsigned tracedDepth = 0;

PerThreadDefault::PerThreadDefault()
    : wasActive(std::exchange(perThreadDefault, true)) {}

PerThreadDefault::~PerThreadDefault() { perThreadDefault = wasActive; }

bool PerThreadDefault::isActive() { return perThreadDefault; }

bool isInHostFunction() { return HostCallScope::isActive(); }

bool TracedCall::isWanted() {
  Result<Options> options = readOptionsFromEnvironment();
  return options && options->log;
}

static std::string toString(TracedCall::Argument argument) {
  using enum TracedCall::Argument::Kind;
  auto [kind, bits] = argument;
  if (kind == Text && bits)
    return '"' + std::string(std::bit_cast<const char *>(bits)) + '"';
  if (kind == Signed)
    return std::to_string(static_cast<int64_t>(bits));
  if (kind == Other)
    return "...";
  return kind == Address && bits ? "0x" + llvm::utohexstr(bits, true)
                                 : std::to_string(bits);
}

TracedCall::TracedCall(const char *function,
                       std::initializer_list<Argument> arguments) {
  if (tracedDepth++ == 0)
    text = function +
           ("(" + llvm::join(llvm::map_range(arguments, toString), ", ") + ")");
}

TracedCall::~TracedCall() {
  if (--tracedDepth == 0)
    log(result ? text + " = " + result : text);
}

} // namespace ptxjit::runtime
