//===- Clocks.h - The host functions that tell the time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_ABI_CLOCKS_H
#define PTXJIT_ABI_CLOCKS_H

namespace ptxjit::abi {

/// They take no input, and give what `%clock64` and `%globaltimer` read.
inline constexpr char kClockFunction[] = "clock";
inline constexpr char kTimerFunction[] = "globaltimer";

} // namespace ptxjit::abi

#endif // PTXJIT_ABI_CLOCKS_H
