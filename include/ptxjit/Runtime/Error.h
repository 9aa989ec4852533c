//===- Error.h - How the runtime reports failure --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime's headers use only standard types, so that its users need no
// LLVM, and may have one of their own.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_ERROR_H
#define PTXJIT_RUNTIME_ERROR_H

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

/// Marks what libptxjit exports.
#define PTXJIT_API __attribute__((visibility("default")))

namespace ptxjit::runtime {

/// The numbers are CUDA's, which its driver and runtime APIs share.
enum class ErrorCode : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidImage = 200,
  NoPtx = 209,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  FileNotFound = 301,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  LaunchTimeout = 702,
  Assert = 710,
  AlreadyRegistered = 712,
  StackError = 714,
  IllegalInstruction = 715,
  MisalignedAddress = 716,
  InvalidProgramCounter = 718,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotPermitted = 800,
  NotSupported = 801,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureMerge = 902,
  CaptureUnmatched = 903,
  CaptureUnjoined = 904,
  CaptureIsolation = 905,
  CaptureImplicit = 906,
  CapturedEvent = 907,
  CaptureWrongThread = 908,
  InvalidClusterSize = 912
};

/// A failure, or none. Like `llvm::Error`, it is true if it is a failure.
struct [[nodiscard]] Error {
  ErrorCode code = ErrorCode::Success;
  std::string message;

  static Error success() { return {}; }
  explicit operator bool() const { return code != ErrorCode::Success; }
};

/// A value or a failure. Like `llvm::Expected`, it is true if it has a value.
template <typename T>
class [[nodiscard]] Result {
public:
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return *std::get_if<T>(&state); }
  T *operator->() { return std::get_if<T>(&state); }

  Error takeError() {
    Error *error = std::get_if<Error>(&state);
    return error ? std::move(*error) : Error::success();
  }

private:
  std::variant<T, Error> state;
};

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_ERROR_H
