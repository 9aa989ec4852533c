//===- Libraries.cpp - Code that belongs to no context --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loading.h"

using namespace ptxjit;
using namespace ptxjit::driver;

static CUresult load(CUlibrary *handle, Result<Source> source,
                     const JitOptions &options) {
  if (!handle)
    return CUDA_ERROR_INVALID_VALUE;
  return withDriver([&](Driver &driver) {
    return loadModule(driver.devices.front().device, std::move(source), options,
                      [&](auto module) {
                        *handle = driver.libraries.add(
                            std::make_shared<Library>(std::move(module)),
                            /*owner=*/nullptr);
                      });
  });
}

/// A library's own options only spare the driver a copy or a look-up.
static bool areValid(const CUlibraryOption *options, unsigned count) {
  return count == 0 ||
         (options && std::all_of(options, options + count, [](auto option) {
            return option >= 0 && option <= CU_LIBRARY_BINARY_IS_PRESERVED;
          }));
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image,
                           CUjit_option *options, void **values,
                           unsigned optionCount,
                           CUlibraryOption *libraryOptions,
                           void **libraryValues, unsigned libraryOptionCount) {
  if (!areValid(libraryOptions, libraryOptionCount))
    return CUDA_ERROR_INVALID_VALUE;
  return load(library, Source::fromMemory(image),
              {optionCount, options, values});
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path,
                               CUjit_option *options, void **values,
                               unsigned optionCount,
                               CUlibraryOption *libraryOptions,
                               void **libraryValues,
                               unsigned libraryOptionCount) {
  if (!areValid(libraryOptions, libraryOptionCount))
    return CUDA_ERROR_INVALID_VALUE;
  return load(library, Source::fromFile(path), {optionCount, options, values});
}

CUresult cuLibraryUnload(CUlibrary library) {
  return withDriver([&](Driver &driver) {
    std::shared_ptr<Library> removed = driver.libraries.remove(library);
    if (!removed)
      return CUDA_ERROR_INVALID_HANDLE;
    driver.kernels.removeOwnedBy(removed.get());
    driver.modules.removeOwnedBy(removed.get());
    for (const std::shared_ptr<Module> &module : removed->getModules())
      driver.removeSymbols(*module);
    return CUDA_SUCCESS;
  });
}

static std::vector<std::string_view> getKernelNames(const Library &library) {
  return library.getFirstModule().getProgram().getKernelNames();
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library,
                            const char *name) {
  return withDriver([&](Driver &driver) {
    if (!kernel || !name)
      return CUDA_ERROR_INVALID_VALUE;
    std::shared_ptr<Library> found = driver.libraries.find(library);
    if (!found)
      return CUDA_ERROR_INVALID_HANDLE;
    Result<Kernel *> first = getKernel(found->getFirstModule(), name);
    if (first)
      *kernel =
          driver.kernels.add(std::make_shared<LibraryKernel>(found, **first),
                             found.get(), LibraryKernel::getHandle(**first));
    return toResult(first.takeError());
  });
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library) {
  return withObject(&Driver::libraries, library, [&](Library &found) {
    return store(count, getKernelNames(found).size());
  });
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count,
                                   CUlibrary library) {
  return withObject(&Driver::libraries, library, [&](Library &found) {
    std::vector<std::string_view> all = getKernelNames(found);
    for (size_t i = 0; kernels && i < count && i < all.size(); ++i)
      if (CUresult result = cuLibraryGetKernel(&kernels[i], library,
                                               std::string(all[i]).c_str()))
        return result;
    return check(kernels);
  });
}

/// Passes the module of `library` in the current context, after its handle.
template <typename Body>
static CUresult withModule(Library &library, Body body) {
  return withContext([&](Driver &driver, const auto &context) {
    Result<Module *> module = library.getModule(*context);
    if (!module)
      return toResult(module.takeError());
    CUmodule handle =
        driver.modules.add((*module)->shared_from_this(), &library);
    return body(handle, **module);
  });
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
  return withObject(&Driver::libraries, library, [&](Library &found) {
    return withModule(found, [&](CUmodule handle, Module &) {
      return store(module, handle);
    });
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *bytes,
                            CUlibrary library, const char *name) {
  return withObject(&Driver::libraries, library, [&](Library &found) {
    return withModule(found, [&](CUmodule, Module &module) {
      return getVariable(module, name, address, bytes);
    });
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *bytes,
                             CUlibrary library, const char *name) {
  return withObject(&Driver::libraries, library, [&](Library &found) {
    for (const VariableInfo &variable :
         found.getFirstModule().getProgram().getInfo().variables)
      if (name && variable.name == name && !variable.managed)
        return CUDA_ERROR_NOT_FOUND;
    if (name && found.getFirstModule().getKernel(name))
      return CUDA_ERROR_NOT_FOUND;
    return getVariable(found.getFirstModule(), name, address, bytes);
  });
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  return withObject(&Driver::kernels, kernel, [&](LibraryKernel &found) {
    return withModule(*found.library, [&](CUmodule module, Module &) {
      return cuModuleGetFunction(function, module,
                                 found.first.getInfo().name.c_str());
    });
  });
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
  return withObject(&Driver::kernels, kernel, [&](LibraryKernel &found) {
    return store(library, reinterpret_cast<CUlibrary>(found.library.get()));
  });
}
