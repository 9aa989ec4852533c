//===- KernelCache.h - Compiled kernels on disk ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_JIT_KERNELCACHE_H
#define PTXJIT_JIT_KERNELCACHE_H

#include "ptxjit/JIT/Compiler.h"

namespace ptxjit {

/// A hash of all that decides the code, this build and the CPU included. There
/// is none if the code must be compiled afresh.
std::optional<std::string> computeKernelKey(const CompileRequest &request);

std::string serializeKernel(const KernelObject &object);
/// Gives nothing if `bytes` are damaged.
std::optional<KernelObject> deserializeKernel(llvm::StringRef bytes);

/// What any process has stored for `request`. Trouble with the cache only ever
/// costs a compilation.
std::optional<KernelObject> loadCachedKernel(const CompileRequest &request,
                                             const CacheOptions &cache);
void storeCachedKernel(const CompileRequest &request,
                       const KernelObject &object, const CacheOptions &cache);

/// Keeps the `plans` that have been timed for `request` on this many workers,
/// with the fastest first.
void storeTimedPlans(const CompileRequest &request, unsigned workers,
                     llvm::ArrayRef<Plan> plans, const CacheOptions &cache);
/// Gives none if none were kept.
std::vector<Plan> loadTimedPlans(const CompileRequest &request,
                                 unsigned workers, const CacheOptions &cache);

/// Whether any kernel will surely have to be compiled.
bool isCacheEmpty(const CacheOptions &cache);

/// Keeps that the module `text` has been parsed, without error or warning.
void storeValidText(llvm::StringRef text, const CacheOptions &cache);
bool isValidText(llvm::StringRef text, const CacheOptions &cache);

} // namespace ptxjit

#endif // PTXJIT_JIT_KERNELCACHE_H
