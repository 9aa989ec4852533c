//===- Faults.cpp - Why a launch ended early ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Faults.h"

#include "Runtime/Support/MakeError.h"
#include "Runtime/Support/RunCompiler.h"
#include "ptxjit/Frontend/DisplayName.h"
#include "ptxjit/Frontend/Listing.h"
#include "ptxjit/JIT/Compiler.h"

namespace ptxjit::runtime {

std::string describeLine(const GridLaunch &launch, uint32_t line) {
  if (launch.source)
    return describeLine(launch.source->module, line);
  return llvm::formatv("{0}:{1}", launch.fileName, line);
}

std::string describeBlock(const GridLaunch &launch,
                          const abi::BlockContext &block) {
  return llvm::formatv("kernel '{0}', block {1}",
                       getDisplayName(launch.kernelName),
                       toString(launch.getProgramBlock(block)));
}

std::string describeEvent(const GridLaunch &launch,
                          const abi::BlockContext &block, uint32_t thread,
                          uint32_t line, std::string_view what) {
  return llvm::formatv("{0}: {1} in {2}, thread {3}",
                       describeLine(launch, line), what,
                       describeBlock(launch, block),
                       toString(launch.getProgramThread(block, thread)));
}

Error describeStatus(const GridLaunch &launch, const abi::BlockContext &block,
                     abi::Status status) {
  auto report = [&](ErrorCode code, const char *what) {
    return Error{
        code, describeEvent(launch, block, block.faultThread,
                            launch.code.getCurrentLine(block.faultLine), what)};
  };
  switch (status) {
  case abi::Status::Trap:
    return report(ErrorCode::LaunchFailed, "trap");
  case abi::Status::Assert:
    return report(ErrorCode::Assert, "failed assertion");
  case abi::Status::StackOverflow:
    return report(ErrorCode::StackError, "stack overflow");
  case abi::Status::InvalidCall:
    return report(ErrorCode::InvalidProgramCounter, "invalid call target");
  case abi::Status::OutsideSurface:
    return report(ErrorCode::IllegalAddress, "access outside a surface");
  case abi::Status::Misaligned:
    return report(ErrorCode::MisalignedAddress, "misaligned access");
  case abi::Status::Ok:
  case abi::Status::Cancelled:
    break;
  }
  return Error::success();
}

Error describeSignal(const GridLaunch &launch, const abi::BlockContext &block,
                     const Interruption &signal, uint32_t line) {
  if (signal.kind == Interruption::Kind::IllegalInstruction)
    return makeError(ErrorCode::IllegalInstruction,
                     "illegal instruction in {0}",
                     describeBlock(launch, block));
  return makeError(
      ErrorCode::IllegalAddress, "{0}invalid access to address {1:x} in {2}",
      line ? describeLine(launch, launch.code.getCurrentLine(line)) + ": " : "",
      reinterpret_cast<uintptr_t>(signal.address),
      describeBlock(launch, block));
}

std::string prependLine(const GridLaunch &launch, const char *instruction,
                        const std::string &text) {
  if (!launch.source || !instruction)
    return text;
  unsigned line = runCompiler(
      [&] { return findLine(*launch.source, launch.code.text, instruction); });
  return line ? describeLine(launch, line) + ": " + text : text;
}

} // namespace ptxjit::runtime
