//===- Modules.cpp - Loading modules and finding their symbols ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loading.h"

using namespace ptxjit::driver;

static CUresult load(CUmodule *handle, Result<Source> source,
                     const JitOptions &options) {
  if (!handle)
    return CUDA_ERROR_INVALID_VALUE;
  return withContext([&](Driver &driver, const auto &context) {
    return loadModule(
        context->getDevice(), std::move(source), options, [&](auto module) {
          module->setContextId(context->getId());
          *handle = driver.modules.add(std::move(module), context.get());
        });
  });
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  return load(module, Source::fromFile(path), {});
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return load(module, Source::fromMemory(image), {});
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image,
                            unsigned optionCount, CUjit_option *options,
                            void **values) {
  return load(module, Source::fromMemory(image),
              {optionCount, options, values});
}

CUresult cuModuleUnload(CUmodule module) {
  return withCode(&Driver::modules, module, [&](Module &loaded) {
    if (loaded.isInLibrary())
      return CUDA_ERROR_NOT_PERMITTED;
    Driver &driver = *Driver::instance;
    driver.modules.remove(module);
    driver.removeSymbols(loaded);
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
  return withDriver(
      [&](Driver &driver) { return store(mode, driver.loadingMode); });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  if (!function || !name || !*name)
    return CUDA_ERROR_INVALID_VALUE;
  return withCode(&Driver::modules, module, [&](Module &loaded) {
    Result<Kernel *> kernel = getKernel(loaded, name);
    if (kernel)
      *function = Driver::instance.load()->expose(**kernel);
    return kernel.takeError();
  });
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
  return withCode(&Driver::modules, module, [&](Module &loaded) {
    return store(count, loaded.getProgram().getKernelNames().size());
  });
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count,
                                    CUmodule module) {
  return withCode(&Driver::modules, module, [&](Module &loaded) {
    auto kernels = loaded.getProgram().getKernelNames();
    for (size_t i = 0; functions && i < count && i < kernels.size(); ++i)
      if (CUresult result = cuModuleGetFunction(
              &functions[i], module, std::string(kernels[i]).c_str()))
        return result;
    return check(functions);
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes,
                              CUmodule module, const char *name) {
  return withCode(&Driver::modules, module, [&](Module &loaded) {
    return getVariable(loaded, name, address, bytes);
  });
}
