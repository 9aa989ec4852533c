//===- Fingerprint.h - What decides a kernel's code -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_FRONTEND_FINGERPRINT_H
#define PTXJIT_FRONTEND_FINGERPRINT_H

#include "ptxjit/Frontend/Parse.h"

namespace ptxjit {

/// A hash of the text of `kernel` and of what it reaches, and of where that
/// lies in memory. Other text may change, and move these functions to other
/// lines.
std::array<uint8_t, 32> fingerprintKernel(const ParsedModule &module,
                                          const KernelInfo &kernel);

/// The lines at which those functions start, in an order that is the same
/// wherever the fingerprint is.
std::vector<uint32_t> findFunctionLines(const ParsedModule &module,
                                        const KernelInfo &kernel);

} // namespace ptxjit

#endif // PTXJIT_FRONTEND_FINGERPRINT_H
