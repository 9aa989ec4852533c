//===- Refusals.h - Keeping a refused kernel from going unseen ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program need not check a launch that no GPU would fail, and would then take
// whatever is in memory for the results of a kernel that we cannot run. So
// unless it has asked for the error, its next wait or copy fails too.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_RUNTIME_REFUSALS_H
#define PTXJIT_LIB_CUDA_RUNTIME_REFUSALS_H

#include "ptxjit/CUDA/cuda.h"

#include <string_view>

namespace ptxjit::cudart {

/// Returns `error`. `isDropped` says that the program will not get that result,
/// as after `<<<...>>>`.
CUresult noteRefusal(CUresult error, std::string_view kernel, bool isDropped);
/// The program has been given `error` as its last one.
void noteSeen(CUresult error);
/// As `ensureContext`, but it fails once for the refusals that are unseen.
CUresult prepareForResults();

} // namespace ptxjit::cudart

#endif // PTXJIT_LIB_CUDA_RUNTIME_REFUSALS_H
