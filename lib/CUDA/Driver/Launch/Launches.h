//===- Launches.h - What launches and kernel nodes share ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_LAUNCH_LAUNCHES_H
#define PTXJIT_LIB_CUDA_DRIVER_LAUNCH_LAUNCHES_H

#include "CUDA/Driver/Core/Driver.h"

namespace ptxjit::driver {

/// From any of the structures that describe a launch.
template <typename Params>
LaunchConfig toLaunchConfig(const Params &params) {
  return {{params.gridDimX, params.gridDimY, params.gridDimZ},
          {params.blockDimX, params.blockDimY, params.blockDimZ},
          params.sharedMemBytes};
}

/// Reads the attribute that gives the shape of a cluster.
CUresult readCluster(const CUlaunchAttributeValue &value,
                     std::optional<Dim3> &cluster);

/// Fills a kernel's param window from either of the forms that a launch takes.
CUresult readParams(const Kernel &kernel, void **params, void **extra,
                    std::vector<char> &window);

/// Gives the result of a kernel's or a graph's launch into `stream`, from what
/// submitting it gave.
CUresult finishLaunch(Stream &stream, Error error);

/// The `description` of a `ValueWork`.
using ValueBatch = std::vector<CUstreamBatchMemOpParams>;
CUresult toValueWork(const CUDA_BATCH_MEM_OP_NODE_PARAMS &params,
                     ValueWork &work);

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_LAUNCH_LAUNCHES_H
