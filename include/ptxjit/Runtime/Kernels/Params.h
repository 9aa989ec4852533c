//===- Params.h - Laying out a kernel's arguments -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_RUNTIME_KERNELS_PARAMS_H
#define PTXJIT_RUNTIME_KERNELS_PARAMS_H

#include "ptxjit/Frontend/ModuleInfo.h"
#include "ptxjit/Runtime/Error.h"

#include <functional>
#include <span>

namespace ptxjit::runtime {

using ArgumentBytes = std::span<const std::byte>;

/// The param window of `kernel`, filled with `count` arguments. `getArgument`
/// is asked for each in turn, until one lacks the size of its parameter.
PTXJIT_API Result<std::vector<char>>
packParams(const KernelInfo &kernel, size_t count,
           const std::function<ArgumentBytes(size_t)> &getArgument);

} // namespace ptxjit::runtime

#endif // PTXJIT_RUNTIME_KERNELS_PARAMS_H
