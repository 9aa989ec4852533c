//===- Kernels.cpp - Launches, and questions about kernels ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Runtime.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace ptxjit::cudart {

namespace {
/// What `<<<...>>>` gave. Its arguments may launch other kernels.
struct PendingLaunch {
  cudaLaunchConfig_t config;
  PendingLaunch *outer;
};
} // namespace

static thread_local PendingLaunch *pending = nullptr;
/// Whether the next launch is that of a `<<<...>>>`, which has no result.
static thread_local bool dropsResult = false;

unsigned pushConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                           CUstream stream) {
  pending = new PendingLaunch{{grid, block, sharedBytes, stream, nullptr, 0},
                              pending};
  return 0;
}

CUresult popConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                          CUstream *stream) {
  std::unique_ptr<PendingLaunch> launch(pending);
  if (!launch)
    return recordResult(cudaErrorMissingConfiguration);
  pending = launch->outer;
  dropsResult = true;
  *grid = launch->config.gridDim;
  *block = launch->config.blockDim;
  *sharedBytes = launch->config.dynamicSmemBytes;
  *stream = launch->config.stream;
  return CUDA_SUCCESS;
}

/// The program keeps the result for its launches and ignores a failure, so the
/// search is left to them.
CUresult deferKernel(const void **kernel, const void *entry) {
  return store(kernel, entry);
}

static CUlaunchConfig convert(const cudaLaunchConfig_t &config) {
  auto [grid, block, sharedBytes, stream, attributes, count] = config;
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          static_cast<unsigned>(std::min<size_t>(sharedBytes, UINT32_MAX)),
          stream,
          attributes,
          count};
}

CUresult cudaLaunchKernelExC(const cudaLaunchConfig_t *config,
                             const void *entry, void **arguments) {
  bool isDropped = std::exchange(dropsResult, false);
  if (!config)
    return CUDA_ERROR_INVALID_VALUE;
  CUfunction kernel = nullptr;
  if (CUresult result = findKernel(entry, kernel, isDropped))
    return result;
  CUlaunchConfig converted = convert(*config);
  CUresult result =
      cuLaunchKernelEx(&converted, kernel, arguments, /*extra=*/nullptr);
  if (result == CUDA_ERROR_NOT_SUPPORTED) {
    const char *name = "";
    cuKernelGetName(&name, reinterpret_cast<CUkernel>(kernel));
    return noteRefusal(result, name, isDropped);
  }
  return result == CUDA_ERROR_INVALID_VALUE
             ? explainInvalidLaunch(config->gridDim, config->blockDim)
             : result;
}

CUresult cudaLaunchKernel(const void *entry, dim3 grid, dim3 block,
                          void **arguments, size_t sharedBytes,
                          CUstream stream) {
  cudaLaunchConfig_t config = {grid, block, sharedBytes, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, entry, arguments);
}

CUresult cudaLaunchCooperativeKernel(const void *entry, dim3 grid, dim3 block,
                                     void **arguments, size_t sharedBytes,
                                     CUstream stream) {
  CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                 {.cooperative = 1}};
  cudaLaunchConfig_t config = {grid, block, sharedBytes, stream, &attribute, 1};
  return cudaLaunchKernelExC(&config, entry, arguments);
}

/// For the calls that take no handle, and so have another code for a bad entry.
static CUresult blameEntry(CUresult result) {
  return result == CUDA_ERROR_INVALID_HANDLE ? cudaErrorInvalidDeviceFunction
                                             : result;
}

CUresult cudaGetKernel(CUfunction *kernel, const void *entry) {
  return blameEntry(withKernel(
      entry, [&](CUfunction found) { return store(kernel, found); }));
}

/// For the calls that are about the kernel in all contexts.
template <typename Body>
static CUresult withLibraryKernel(const void *entry, Body body) {
  return withKernel(entry, [&](CUfunction kernel) {
    return body(reinterpret_cast<CUkernel>(kernel));
  });
}

/// For those that are about the kernel in the current context, and so fail if
/// that has faulted. It passes the kernel, and the function that it is there.
template <typename Body>
static CUresult withFunction(const void *entry, Body body) {
  return withLibraryKernel(entry, [&](CUkernel kernel) {
    CUfunction function = nullptr;
    CUresult result = cuKernelGetFunction(&function, kernel);
    return result ? result : body(kernel, function);
  });
}

CUresult cudaGetFuncBySymbol(CUfunction *function, const void *entry) {
  return blameEntry(withFunction(entry, [&](CUkernel, CUfunction found) {
    return store(function, found);
  }));
}

CUresult cudaFuncGetAttributes(cudaFuncAttributes *attributes,
                               const void *entry) {
  return withFunction(entry, [&](CUkernel, CUfunction function) {
    CUresult result = CUDA_SUCCESS;
    auto get = [&](CUfunction_attribute attribute) {
      int value = 0;
      result = cuFuncGetAttribute(&value, attribute, function);
      return value;
    };
    cudaFuncAttributes found = {
        .sharedSizeBytes = size_t(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
        .constSizeBytes = size_t(get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)),
        .localSizeBytes = size_t(get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
        .maxThreadsPerBlock = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .numRegs = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
        .ptxVersion = get(CU_FUNC_ATTRIBUTE_PTX_VERSION),
        .binaryVersion = get(CU_FUNC_ATTRIBUTE_BINARY_VERSION),
        .maxDynamicSharedSizeBytes =
            get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .preferredShmemCarveout =
            get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT),
        .clusterDimMustBeSet = get(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET),
        .requiredClusterWidth = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
        .requiredClusterHeight = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
        .requiredClusterDepth = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH),
        .clusterSchedulingPolicyPreference =
            get(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE),
        .nonPortableClusterSizeAllowed =
            get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)};
    return result ? result : store(attributes, found);
  });
}

CUresult cudaFuncSetAttribute(const void *entry, CUfunction_attribute attribute,
                              int value) {
  return withFunction(entry, [&](CUkernel kernel, CUfunction) {
    CUdevice device = 0;
    cuCtxGetDevice(&device);
    return cuKernelSetAttribute(attribute, value, kernel, device);
  });
}

CUresult cudaKernelSetAttributeForDevice(CUkernel kernel,
                                         CUfunction_attribute attribute,
                                         int value, int device) {
  return cuKernelSetAttribute(attribute, value, kernel, device);
}

CUresult cudaFuncSetCacheConfig(const void *entry, CUfunc_cache config) {
  return withLibraryKernel(entry, [&](CUkernel kernel) {
    return cuKernelSetCacheConfig(kernel, config, /*device=*/0);
  });
}

CUresult cudaFuncSetSharedMemConfig(const void *entry, CUsharedconfig config) {
  return withFunction(entry, [&](CUkernel, CUfunction function) {
    return cuFuncSetSharedMemConfig(function, config);
  });
}

CUresult cudaFuncGetName(const char **name, const void *entry) {
  return withLibraryKernel(
      entry, [&](CUkernel kernel) { return cuKernelGetName(name, kernel); });
}

CUresult cudaFuncGetParamInfo(const void *entry, size_t index, size_t *offset,
                              size_t *bytes) {
  return withLibraryKernel(entry, [&](CUkernel kernel) {
    return cuKernelGetParamInfo(kernel, index, offset, bytes);
  });
}

CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *entry, int threads, size_t sharedBytes,
    unsigned flags) {
  return withKernel(entry, [&](CUfunction kernel) {
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, kernel, threads, sharedBytes, flags);
  });
}

CUresult cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                       const void *entry,
                                                       int threads,
                                                       size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, entry, threads, sharedBytes, CU_OCCUPANCY_DEFAULT);
}

static CUresult askAboutClusters(decltype(cuOccupancyMaxActiveClusters) *ask,
                                 int *answer, const void *entry,
                                 const cudaLaunchConfig_t *config) {
  if (!config)
    return CUDA_ERROR_INVALID_VALUE;
  CUlaunchConfig converted = convert(*config);
  return withKernel(entry, [&](CUfunction kernel) {
    return ask(answer, kernel, &converted);
  });
}

CUresult cudaOccupancyMaxActiveClusters(int *clusters, const void *entry,
                                        const cudaLaunchConfig_t *config) {
  return askAboutClusters(cuOccupancyMaxActiveClusters, clusters, entry,
                          config);
}

CUresult
cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *entry,
                                     const cudaLaunchConfig_t *config) {
  return askAboutClusters(cuOccupancyMaxPotentialClusterSize, blocks, entry,
                          config);
}

CUresult cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes,
                                                   const void *entry,
                                                   int blocks, int threads) {
  return withKernel(entry, [&](CUfunction kernel) {
    return cuOccupancyAvailableDynamicSMemPerBlock(sharedBytes, kernel, blocks,
                                                   threads);
  });
}

} // namespace ptxjit::cudart
