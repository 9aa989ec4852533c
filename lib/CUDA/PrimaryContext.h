//===- PrimaryContext.h - The primary context's handle --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H
#define PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H

#include "ptxjit/CUDA/cuda.h"

#include <bit>
#include <cstdint>

namespace ptxjit::cuda {

/// It outlasts a reset, and the runtime must know it without retaining it. So
/// it is a constant, at which no object can lie.
inline CUcontext getPrimaryHandle() {
  return std::bit_cast<CUcontext>(uintptr_t{0x100});
}

} // namespace ptxjit::cuda

#endif // PTXJIT_LIB_CUDA_PRIMARYCONTEXT_H
