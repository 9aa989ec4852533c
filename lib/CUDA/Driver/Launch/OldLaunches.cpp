//===- OldLaunches.cpp - Launches as before CUDA 4 ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These calls set up a function's block and arguments one piece at a time, and
// the function keeps them from launch to launch.
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"

#include <cstring>

using namespace ptxjit::driver;

namespace {

struct Setup {
  /// Tells when the function has gone, and another may have its handle.
  std::weak_ptr<Module> module;
  const DeviceLimits *limits = nullptr;
  Dim3 block = {1, 1, 1};
  unsigned sharedBytes = 0;
  std::vector<char> params;
  size_t paramBytes = 0;
};

struct Setups {
  std::mutex mutex;
  std::unordered_map<CUfunction, Setup> byFunction;
};

} // namespace

static Setups &getSetups() {
  static Setups &setups = *new Setups; // Programs launch during exit.
  return setups;
}

template <typename Body>
static CUresult withSetup(CUfunction function, Body body) {
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    auto &[mutex, byFunction] = getSetups();
    std::scoped_lock lock(mutex);
    if (byFunction[function].module.expired()) {
      std::erase_if(byFunction, [](const auto &entry) {
        return entry.second.module.expired();
      });
      Setup &setup = byFunction[function];
      setup.module = kernel.getModule().weak_from_this();
      setup.limits = &kernel.getModule().getDevice().getLimits();
      setup.params.resize(setup.limits->paramBytes);
    }
    return body(byFunction[function]);
  });
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return withSetup(function, [&](Setup &setup) {
    Dim3 block = {unsigned(x), unsigned(y), unsigned(z)};
    if (std::min({x, y, z}) < 1 ||
        !std::ranges::equal(block, setup.limits->block, std::less_equal()))
      return CUDA_ERROR_INVALID_VALUE;
    return store(&setup.block, block);
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return withSetup(function, [&](Setup &setup) {
    return bytes <= setup.limits->sharedBytesPerBlockOptIn
               ? store(&setup.sharedBytes, bytes)
               : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return withSetup(function, [&](Setup &setup) {
    return bytes <= setup.params.size() ? store(&setup.paramBytes, bytes)
                                        : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuParamSetv(CUfunction function, int offset, void *value,
                     unsigned bytes) {
  return withSetup(function, [&](Setup &setup) {
    if (!value || offset < 0 || size_t(offset) + bytes > setup.params.size())
      return CUDA_ERROR_INVALID_VALUE;
    std::memcpy(setup.params.data() + offset, value, bytes);
    return CUDA_SUCCESS;
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof(value));
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof(value));
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height,
                           CUstream stream) {
  // A copy, since the launch may compile for a long time.
  Setup setup;
  if (CUresult result = withSetup(
          function, [&](const Setup &kept) { return store(&setup, kept); }))
    return result;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, setup.params.data(),
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &setup.paramBytes,
                   CU_LAUNCH_PARAM_END};
  auto [x, y, z] = setup.block;
  return cuLaunchKernel(function, width, height, 1, x, y, z, setup.sharedBytes,
                        stream, /*params=*/nullptr, extra);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, /*stream=*/nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }
