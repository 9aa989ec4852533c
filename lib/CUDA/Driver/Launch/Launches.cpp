//===- Launches.cpp - Launching kernels -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launches.h"

#include "CUDA/Driver/Core/Hints.h"
#include "ptxjit/Runtime/Kernels/Params.h"

using namespace ptxjit;
using namespace ptxjit::driver;

/// Fills `window` from a pointer to each argument.
static CUresult gatherParams(const KernelInfo &kernel, void **params,
                             std::vector<char> &window) {
  Result<std::vector<char>> packed =
      packParams(kernel, params ? kernel.params.size() : 0, [&](size_t index) {
        const auto *argument = static_cast<const std::byte *>(params[index]);
        return ArgumentBytes(argument,
                             argument ? kernel.params[index].size : 0);
      });
  if (packed)
    window = std::move(*packed);
  return toResult(packed.takeError());
}

/// Fills `window` from a list that names a buffer of packed arguments. As on a
/// GPU, the buffer may end early.
static CUresult copyPackedParams(const Kernel &kernel, void **extra,
                                 std::vector<char> &window) {
  const char *buffer = nullptr;
  size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
      buffer = static_cast<const char *>(extra[1]);
    else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
      bytes = *static_cast<const size_t *>(extra[1]);
    else
      return CUDA_ERROR_INVALID_VALUE;
  }
  window.assign(kernel.getInfo().paramBytes, 0);
  if (!buffer || bytes == 0)
    return check(window.empty());
  if (bytes > kernel.getModule().getDevice().getLimits().paramBytes)
    return CUDA_ERROR_INVALID_VALUE;
  if (bytes > window.size())
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  std::copy_n(buffer, bytes, window.begin());
  return CUDA_SUCCESS;
}

CUresult driver::readParams(const Kernel &kernel, void **params, void **extra,
                            std::vector<char> &window) {
  if (!extra || extra[0] == CU_LAUNCH_PARAM_END)
    return gatherParams(kernel.getInfo(), params, window);
  return params ? CUDA_ERROR_INVALID_VALUE
                : copyPackedParams(kernel, extra, window);
}

CUresult driver::finishLaunch(Stream &stream, Error error) {
  Context &context = stream.getContext();
  // A fault has been reported already.
  if (error && !context.hasFaulted())
    report(error);
  // Waiting could break a capture.
  if (!error && Driver::instance.load()->launchesBlock &&
      !context.getCaptures().isAnyActive())
    error = stream.synchronize();
  return toResult(error);
}

static CUresult launch(CUfunction function, const LaunchConfig &config,
                       CUstream handle, void **params, void **extra,
                       Hints hints = {}) {
  return withStream(handle, [&](Stream &stream) {
    return withFunction(function, &stream.getContext(), [&](Kernel &kernel) {
      if (!kernel.getModule().belongsTo(stream.getContext().getId()))
        return CUDA_ERROR_INVALID_HANDLE;
      std::vector<char> window;
      if (CUresult result = readParams(kernel, params, extra, window))
        return result;
      return finishLaunch(
          stream, stream.launch(kernel, config, window, std::move(hints)));
    });
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                        unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void **params, void **extra) {
  LaunchConfig config = {
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes};
  return launch(function, config, stream, params, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX,
                                   unsigned gridY, unsigned gridZ,
                                   unsigned blockX, unsigned blockY,
                                   unsigned blockZ, unsigned sharedBytes,
                                   CUstream stream, void **params) {
  LaunchConfig config = {{gridX, gridY, gridZ},
                         {blockX, blockY, blockZ},
                         sharedBytes,
                         /*cooperative=*/true};
  return launch(function, config, stream, params, /*extra=*/nullptr);
}

CUresult driver::readCluster(const CUlaunchAttributeValue &value,
                             std::optional<Dim3> &cluster) {
  auto [x, y, z] = value.clusterDim;
  if (x && y && z)
    cluster = {x, y, z};
  else if (x || y || z)
    return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  else
    cluster.reset();
  return CUDA_SUCCESS;
}

static CUresult apply(const CUlaunchAttribute &attribute, LaunchConfig &config,
                      Hints &hints) {
  // Our header names only the attributes that we read.
  constexpr int kPreferredCluster = 11;
  constexpr int kLastEventOrNode = 13;
  constexpr int kLinkScheduling = 16;
  // The value of each attribute that is a choice.
  auto choice = static_cast<unsigned>(attribute.value.cooperative);
  switch (static_cast<int>(attribute.id)) {
  case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
    config.cooperative = choice;
    return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
    return readCluster(attribute.value, config.cluster);
  // A GPU is free to use the plain shape instead.
  case kPreferredCluster: {
    std::optional<Dim3> unused;
    return readCluster(attribute.value, unused);
  }
  case kLinkScheduling:
    return check(choice <= 1);
  // The second only permits overlap with the launch before.
  case CU_LAUNCH_ATTRIBUTE_IGNORE:
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
    return CUDA_SUCCESS;
  // See `findEvents`.
  case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
  case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
    return CUDA_SUCCESS;
  case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
  case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
  case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
  case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
  case CU_LAUNCH_ATTRIBUTE_PRIORITY:
  case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
    return setHint(hints, HintOwner::Kernel, attribute.id, &attribute.value);
  default:
    if (attribute.id < 0 || attribute.id > kLastEventOrNode)
      return CUDA_ERROR_INVALID_VALUE;
  }
  report({ErrorCode::NotSupported, "launch attribute " +
                                       std::to_string(attribute.id) +
                                       " is not supported"});
  return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult readConfig(const CUlaunchConfig *config, LaunchConfig &shape,
                           Hints &hints) {
  if (!config || (config->numAttrs > 0 && !config->attrs))
    return CUDA_ERROR_INVALID_VALUE;
  shape = toLaunchConfig(*config);
  for (const CUlaunchAttribute &attribute :
       std::span(config->attrs, config->numAttrs))
    if (CUresult result = apply(attribute, shape, hints))
      return result;
  return CUDA_SUCCESS;
}

/// The events that a GPU may record once a kernel has started, or has given its
/// signal. That is never later than its end, where we record them.
static CUresult findEvents(const CUlaunchConfig &config,
                           std::vector<CUevent> &events) {
  for (const auto &[id, value] : std::span(config.attrs, config.numAttrs)) {
    if (id != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT &&
        id != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
      continue;
    // The values of both start alike.
    auto [event, flags] = value.launchCompletionEvent;
    if (CUresult result = withEvent(event, [](Event &found) {
          return found.isTimed() ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
        }))
      return result;
    if (flags)
      return flags == CU_EVENT_RECORD_EXTERNAL ? CUDA_ERROR_ILLEGAL_STATE
                                               : CUDA_ERROR_INVALID_VALUE;
    events.push_back(event);
  }
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function,
                          void **params, void **extra) {
  LaunchConfig shape;
  Hints hints;
  if (CUresult result = readConfig(config, shape, hints))
    return result;
  std::vector<CUevent> events;
  if (CUresult result = findEvents(*config, events))
    return result;
  if (CUresult result = launch(function, shape, config->hStream, params, extra,
                               std::move(hints)))
    return result;
  for (CUevent event : events)
    if (CUresult result = cuEventRecord(event, config->hStream))
      return result;
  return CUDA_SUCCESS;
}

/// For the questions about a launch that is not made.
template <typename Body>
static CUresult withLaunch(CUfunction function, const CUlaunchConfig *config,
                           Body body) {
  LaunchConfig shape;
  Hints hints;
  if (CUresult result = readConfig(config, shape, hints))
    return result;
  return withContext([&](Driver &, const auto &context) {
    return withFunction(function, context.get(), [&](Kernel &kernel) {
      shape = kernel.complete(shape);
      if (uint64_t threads = getVolume(shape.block);
          threads == 0 || threads > UINT32_MAX || getVolume(shape.grid) == 0)
        return CUDA_ERROR_INVALID_VALUE;
      if (Error error = shape.cluster ? kernel.checkCluster(shape) : Error())
        return toResult(error);
      return body(kernel, shape);
    });
  });
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                      const CUlaunchConfig *config) {
  return withLaunch(function, config, [&](Kernel &kernel, LaunchConfig &shape) {
    return store(clusters, kernel.countResidentClusters(shape));
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function,
                                            const CUlaunchConfig *config) {
  return withLaunch(function, config, [&](Kernel &kernel, LaunchConfig &shape) {
    return store(blocks, kernel.getMaxClusterBlocks());
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *userData) {
  if (!function)
    return CUDA_ERROR_INVALID_VALUE;
  return withStream(stream, [&](Stream &queue) {
    return queue.call(HostCall{function, userData});
  });
}
