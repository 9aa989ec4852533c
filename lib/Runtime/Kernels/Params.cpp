//===- Params.cpp - Laying out a kernel's arguments -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Runtime/Kernels/Params.h"

#include "Runtime/Support/MakeError.h"
#include "ptxjit/Frontend/DisplayName.h"

namespace ptxjit::runtime {

Result<std::vector<char>>
packParams(const KernelInfo &kernel, size_t count,
           const std::function<ArgumentBytes(size_t)> &getArgument) {
  if (count != kernel.params.size())
    return makeError(ErrorCode::InvalidValue,
                     "kernel '{0}' takes {1} arguments, not {2}",
                     getDisplayName(kernel.name), kernel.params.size(), count);
  std::vector<char> window(kernel.paramBytes);
  for (auto [index, param] : llvm::enumerate(kernel.params)) {
    ArgumentBytes bytes = getArgument(index);
    if (bytes.size() != param.size)
      return makeError(ErrorCode::InvalidValue,
                       "argument {0} of kernel '{1}' ({2} {3}) must have {4} "
                       "bytes, not {5}",
                       index, getDisplayName(kernel.name), param.type,
                       param.name, param.size, bytes.size());
    llvm::copy(bytes,
               reinterpret_cast<std::byte *>(window.data()) + param.offset);
  }
  return window;
}

} // namespace ptxjit::runtime
