//===- Functions.cpp - The attributes of functions and kernels ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"

using namespace ptxjit;
using namespace ptxjit::driver;

static std::optional<ClusterSetting>
toClusterSetting(CUfunction_attribute attribute) {
  if (attribute < CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH ||
      attribute > CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
    return std::nullopt;
  return static_cast<ClusterSetting>(attribute -
                                     CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
}

static CUresult getAttribute(const Kernel &kernel, SettingScope scope,
                             CUfunction_attribute attribute, int *value) {
  const ModuleInfo &module = kernel.getModule().getProgram().getInfo();
  switch (attribute) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return store(value, kernel.getMaxThreadsPerBlock());
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
    return store(value, kernel.getInfo().staticSharedBytes);
  case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    return store(value, module.constants.size);
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
    return store(value, kernel.getInfo().localBytes);
  case CU_FUNC_ATTRIBUTE_NUM_REGS:
    return store(value, kernel.estimateRegisters());
  case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    return store(value, module.target);
  case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
    return store(value, kernel.getModule().getDevice().getLimits().capability);
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
    return store(value, kernel.getMaxDynamicSharedBytes(scope));
  case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    return store(value, kernel.getSharedCarveout(scope));
  case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA:
    return store(value, 0);
  case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
    return store(value, kernel.getInfo().cluster.needsShape);
  default:
    std::optional<ClusterSetting> setting = toClusterSetting(attribute);
    return setting ? store(value, kernel.getClusterSetting(*setting, scope))
                   : CUDA_ERROR_INVALID_VALUE;
  }
}

static CUresult setAttribute(Kernel &kernel, SettingScope scope,
                             CUfunction_attribute attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return toResult(kernel.setMaxDynamicSharedBytes(value, scope));
  if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
    return toResult(kernel.setSharedCarveout(value, scope));
  if (std::optional<ClusterSetting> setting = toClusterSetting(attribute))
    return toResult(kernel.setClusterSetting(*setting, value, scope));
  return CUDA_ERROR_INVALID_VALUE;
}

static CUresult getParam(const Kernel &kernel, size_t index, size_t *offset,
                         size_t *bytes) {
  const std::vector<ParamInfo> &params = kernel.getInfo().params;
  if (index >= params.size())
    return CUDA_ERROR_INVALID_VALUE;
  storeIfWanted(bytes, params[index].size);
  return store(offset, params[index].offset);
}

/// It tunes a GPU's cache, so it is only checked.
static CUresult checkCacheConfig(CUfunc_cache config) {
  return check(config >= 0 && config <= CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                            CUfunction function) {
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    return getAttribute(kernel, SettingScope::Function, attribute, value);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    return setAttribute(kernel, SettingScope::Function, attribute, value);
  });
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
  if (!function)
    return CUDA_ERROR_INVALID_VALUE;
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    return store(module, reinterpret_cast<CUmodule>(&kernel.getModule()));
  });
}

/// A kernel cannot be compiled before a launch gives it a shape, so a function
/// is as far loaded as it can be.
CUresult cuFuncLoad(CUfunction function) {
  return withCode(&Driver::functions, function,
                  [](Kernel &) { return CUDA_SUCCESS; });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
  CUresult result = cuFuncLoad(function);
  return result ? result : store(state, CU_FUNCTION_LOADING_STATE_LOADED);
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  if (!function)
    return CUDA_ERROR_INVALID_VALUE;
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    return store(name, kernel.getInfo().name.c_str());
  });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset,
                            size_t *bytes) {
  return withCode(&Driver::functions, function, [&](Kernel &kernel) {
    return getParam(kernel, index, offset, bytes);
  });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return withCode(&Driver::functions, function,
                  [&](Kernel &) { return checkCacheConfig(config); });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return withCode(&Driver::functions, function, [&](Kernel &) {
    return check(config >= 0 &&
                 config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
  });
}

template <typename Body>
static CUresult withKernel(CUkernel kernel, CUdevice device, Body body) {
  return withDevice(device, [&](DriverDevice &) {
    return withObject(&Driver::kernels, kernel, body);
  });
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
  return withKernel(kernel, /*device=*/0, [&](LibraryKernel &found) {
    return store(name, found.first.getInfo().name.c_str());
  });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset,
                              size_t *bytes) {
  return withKernel(kernel, /*device=*/0, [&](LibraryKernel &found) {
    return getParam(found.first, index, offset, bytes);
  });
}

/// Passes the functions that `kernel` is on `device`.
template <typename Body>
static CUresult withFunctions(CUkernel kernel, CUdevice device, Body body) {
  return withKernel(kernel, device, [&](LibraryKernel &found) {
    auto modules = found.library->getModules(
        Driver::instance.load()->devices[device].device);
    if (!modules)
      return toResult(modules.takeError());
    std::vector<Kernel *> functions;
    for (const std::shared_ptr<Module> &module : *modules)
      functions.push_back(*module->getKernel(found.first.getInfo().name));
    return body(functions);
  });
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute,
                              CUkernel kernel, CUdevice device) {
  return withFunctions(kernel, device, [&](std::span<Kernel *> functions) {
    return getAttribute(*functions.front(), SettingScope::Library, attribute,
                        value);
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value,
                              CUkernel kernel, CUdevice device) {
  return withFunctions(kernel, device, [&](std::span<Kernel *> functions) {
    for (Kernel *function : functions)
      if (CUresult result =
              setAttribute(*function, SettingScope::Library, attribute, value))
        return result;
    return CUDA_SUCCESS;
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config,
                                CUdevice device) {
  return withKernel(kernel, device,
                    [&](LibraryKernel &) { return checkCacheConfig(config); });
}
