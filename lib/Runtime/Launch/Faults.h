//===- Faults.h - Why a launch ended early --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_LAUNCH_FAULTS_H
#define PTXJIT_LIB_RUNTIME_LAUNCH_FAULTS_H

#include "GridLaunch.h"
#include "Runtime/Signals/FaultGuard.h"

namespace ptxjit::runtime {

/// Gives "k.ptx:18", with the CUDA line if there is one.
std::string describeLine(const GridLaunch &launch, uint32_t line);
/// Gives "kernel 'k', block (0,0,0)".
std::string describeBlock(const GridLaunch &launch,
                          const abi::BlockContext &block);
/// Gives "k.ptx:18: `what` in kernel 'k', block (0,0,0), thread (0,0,0)".
std::string describeEvent(const GridLaunch &launch,
                          const abi::BlockContext &block, uint32_t thread,
                          uint32_t line, std::string_view what);

/// What a kernel that returned `status` has run into, if anything.
Error describeStatus(const GridLaunch &launch, const abi::BlockContext &block,
                     abi::Status status);
/// `line` is 0, unless the runtime made the access for that line of PTX.
Error describeSignal(const GridLaunch &launch, const abi::BlockContext &block,
                     const Interruption &signal, uint32_t line);

/// Puts the line of a machine `instruction` of the kernel in front of `text`,
/// if it can be found. That takes as long as compiling the kernel.
std::string prependLine(const GridLaunch &launch, const char *instruction,
                        const std::string &text);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_LAUNCH_FAULTS_H
