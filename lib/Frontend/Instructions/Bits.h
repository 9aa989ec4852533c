//===- Bits.h - What other families take from Bits.cpp --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_FRONTEND_INSTRUCTIONS_BITS_H
#define PTXJIT_LIB_FRONTEND_INSTRUCTIONS_BITS_H

#include "Frontend/Import/Emitter.h"

namespace ptxjit {

mlir::Value reverseBits(Emitter &e, mlir::Value a);

} // namespace ptxjit

#endif // PTXJIT_LIB_FRONTEND_INSTRUCTIONS_BITS_H
