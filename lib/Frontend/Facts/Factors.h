//===- Factors.h - Parameters that indices are scaled by ------------------===//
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

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_FACTS_FACTORS_H
