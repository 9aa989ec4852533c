//===- Build.h - Giving a variant its code --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_RUNTIME_KERNELS_BUILD_H
#define PTXJIT_LIB_RUNTIME_KERNELS_BUILD_H

#include "KernelVariant.h"

namespace ptxjit::runtime {

class Lookahead;

/// Loads the code if an object file or the cache has it, and says whether so.
bool buildFromCache(KernelVariant &variant, const Options &options);

/// Compiles it while the caller waits, with the help of `lookahead` if that is
/// not null.
Error buildNow(KernelVariant &variant, const Options &options,
               Lookahead *lookahead);

/// Has it built in the background, unless that is under way or done, or unless
/// the variant is gone by its turn.
void buildLater(const std::shared_ptr<KernelVariant> &variant,
                const Options &options);

} // namespace ptxjit::runtime

#endif // PTXJIT_LIB_RUNTIME_KERNELS_BUILD_H
