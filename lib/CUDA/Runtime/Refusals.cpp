//===- Refusals.cpp - Keeping a refused kernel from going unseen ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"

#include "Runtime.h"

#include <atomic>

namespace ptxjit::cudart {

static std::atomic<CUresult> unseen = CUDA_SUCCESS;
/// CUB asks for the last error itself, and returns it to callers that often
/// drop it, as CuPy does.
static std::atomic<CUresult> unseenInCub = CUDA_SUCCESS;

CUresult noteRefusal(CUresult error, std::string_view kernel, bool isDropped) {
  if (kernel.starts_with("_ZN3cub"))
    unseenInCub = error;
  else if (isDropped)
    unseen = error;
  return error;
}

void noteSeen(CUresult error) {
  if (error)
    unseen.compare_exchange_strong(error, CUDA_SUCCESS);
}

CUresult prepareForResults() {
  CUresult result = CUDA_SUCCESS;
  for (std::atomic<CUresult> *refusal : {&unseen, &unseenInCub})
    if (*refusal)
      if (CUresult error = refusal->exchange(CUDA_SUCCESS))
        result = error;
  return result ? result : ensureContext();
}

} // namespace ptxjit::cudart
