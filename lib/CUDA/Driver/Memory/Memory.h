//===- Memory.h - What the functions on memory share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_MEMORY_MEMORY_H
#define PTXJIT_LIB_CUDA_DRIVER_MEMORY_MEMORY_H

#include "CUDA/Driver/Core/Driver.h"

namespace ptxjit::driver {

/// What `completion` means under the flags of the stream's context.
inline Completion adjust(Completion completion, const Stream &stream) {
  return completion == Completion::SyncForHost &&
                 (DriverContext::of(stream.getContext()).flags &
                  CU_CTX_SYNC_MEMOPS)
             ? Completion::Sync
             : completion;
}

/// A place that names nothing is left empty, and so is invalid.
std::optional<CopyWork> toCopy(Driver &driver, const CUDA_MEMCPY3D *copy);

/// Fails unless `location` is the device or the host.
CUresult checkLocation(CUmemLocation location);

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_MEMORY_MEMORY_H
