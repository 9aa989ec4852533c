//===- Factors.h - What a kernel uses its parameters for ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_FACTS_FACTORS_H
#define PTXJIT_LIB_FRONTEND_FACTS_FACTORS_H

#include "Frontend/Syntax/AST.h"

namespace ptxjit {

/// Gives `KernelInfo::factorWords`, once the parameters have their offsets.
std::vector<uint32_t> findFactorWords(const ast::Function &kernel);
/// Likewise `KernelInfo::pointerWords`.
std::vector<uint32_t> findPointerWords(const ast::Function &kernel);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_FACTS_FACTORS_H
