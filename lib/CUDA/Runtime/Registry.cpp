//===- Registry.cpp - The device code that a program embeds ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The compiler makes a program register its fatbins, kernels and variables
// before `main`. A fatbin is loaded only when something in it is first used.
//
//===----------------------------------------------------------------------===//

#include "Refusals.h"
#include "Runtime.h"
#include "ptxjit/Runtime/Api/HostProgram.h"
#include "ptxjit/Runtime/Support/Log.h"

#include <atomic>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ptxjit::cudart {

/// Its address is the handle that the program keeps.
struct Fatbin {
  /// Only the first call does anything; later ones give the same result.
  CUresult load() {
    std::call_once(once, [&] {
      status = runtime::reportIfUnusable(image)
                   ? CUDA_ERROR_NO_BINARY_FOR_GPU
                   : cuLibraryLoadData(&library, image, nullptr, nullptr, 0,
                                       nullptr, nullptr, 0);
    });
    return status;
  }

  const void *image = nullptr;
  std::once_flag once;
  CUresult status = CUDA_SUCCESS;
  CUlibrary library = nullptr;
  /// The pointers through which the host reaches managed variables.
  std::vector<std::pair<void **, const char *>> managed;
};

namespace {

struct Symbol {
  Symbol(Fatbin &fatbin, const char *name) : fatbin(fatbin), name(name) {}

  Fatbin &fatbin;
  const char *name;
  /// Null for a variable, and for a kernel that has not been used.
  std::atomic<CUkernel> kernel = nullptr;
};

/// Symbols by their address on the host. Several fatbins may have the same
/// instance of a template.
class SymbolTable {
public:
  void add(const void *address, Fatbin &fatbin, const char *name) {
    std::scoped_lock lock(mutex);
    symbols.emplace(std::piecewise_construct, std::tuple(address),
                    std::tie(fatbin, name));
  }

  Symbol *find(const void *address) {
    std::scoped_lock lock(mutex);
    auto found = symbols.find(address);
    return found == symbols.end() ? nullptr : &found->second;
  }

  const void *findAddress(CUkernel kernel) {
    std::scoped_lock lock(mutex);
    for (const auto &[address, symbol] : symbols)
      if (symbol.kernel == kernel)
        return address;
    return nullptr;
  }

  void remove(const Fatbin &fatbin) {
    std::scoped_lock lock(mutex);
    std::erase_if(symbols, [&](const auto &entry) {
      return &entry.second.fatbin == &fatbin;
    });
  }

private:
  std::mutex mutex;
  std::unordered_multimap<const void *, Symbol> symbols;
};

} // namespace

// Never destroyed, since programs unregister while they exit.
static SymbolTable &kernels = *new SymbolTable;
static SymbolTable &variables = *new SymbolTable;

// A library that was loaded before the hook also has handles from NVIDIA's
// runtime, or registers twice and then gives up the second handle twice.
static auto &fatbins = *new std::unordered_set<const Fatbin *>;
static std::mutex fatbinsMutex;

static bool isRegistered(const Fatbin *fatbin) {
  std::scoped_lock lock(fatbinsMutex);
  return fatbins.contains(fatbin);
}

Fatbin *registerFatbin(const void *image) {
  auto *fatbin = new Fatbin;
  fatbin->image = image;
  std::scoped_lock lock(fatbinsMutex);
  fatbins.insert(fatbin);
  return fatbin;
}

void endRegistration(Fatbin *fatbin) {}

void unregisterFatbin(Fatbin *fatbin) {
  if (std::scoped_lock lock(fatbinsMutex); !fatbins.erase(fatbin))
    return;
  kernels.remove(*fatbin);
  variables.remove(*fatbin);
  // Static destructors may still use managed variables.
  if (fatbin->library && fatbin->managed.empty())
    cuLibraryUnload(fatbin->library);
  delete fatbin;
}

// The compiler passes more arguments, which say what the PTX says too.

void registerKernel(Fatbin *fatbin, const void *entry, const void *unused,
                    const char *name) {
  kernels.add(entry, *fatbin, name);
}

void registerVariable(Fatbin *fatbin, const void *symbol, const void *unused,
                      const char *name) {
  variables.add(symbol, *fatbin, name);
}

void registerManagedVariable(Fatbin *fatbin, void **pointer, const void *unused,
                             const char *name) {
  fatbin->managed.emplace_back(pointer, name);
}

/// The program calls this before its first use of a managed variable.
char initializeManagedVariables(Fatbin *fatbin) {
  if (!isRegistered(fatbin) || ensureContext() || fatbin->load())
    return false;
  for (auto [pointer, name] : fatbin->managed) {
    CUdeviceptr address = 0;
    if (cuLibraryGetManaged(&address, nullptr, fatbin->library, name))
      return false;
    *pointer = toPointer(address);
    variables.add(*pointer, *fatbin, name);
  }
  return true;
}

static bool isHandle(CUfunction handle) {
  const char *name = nullptr;
  return cuKernelGetName(&name, reinterpret_cast<CUkernel>(handle)) ==
             CUDA_SUCCESS ||
         cuFuncGetName(&name, handle) != CUDA_ERROR_INVALID_HANDLE;
}

CUresult findKernel(const void *entry, CUfunction &kernel, bool isDropped) {
  Symbol *symbol = kernels.find(entry);
  if (!symbol) {
    if (!entry)
      return cudaErrorInvalidDeviceFunction;
    kernel = static_cast<CUfunction>(const_cast<void *>(entry));
    if (isHandle(kernel))
      return CUDA_SUCCESS;
    if (isDropped)
      runtime::log("error: a kernel's library was loaded before ptx-jit was "
                   "activated, and cannot register it again; activate sooner");
    return noteRefusal(CUDA_ERROR_INVALID_HANDLE, /*kernel=*/"", isDropped);
  }
  CUkernel handle = symbol->kernel;
  if (!handle) {
    if (CUresult result = symbol->fatbin.load())
      return noteRefusal(result, symbol->name, isDropped);
    if (cuLibraryGetKernel(&handle, symbol->fatbin.library, symbol->name))
      return noteRefusal(cudaErrorInvalidDeviceFunction, symbol->name,
                         isDropped);
    symbol->kernel = handle;
  }
  return store(&kernel, reinterpret_cast<CUfunction>(handle));
}

const void *findEntry(CUkernel kernel) {
  const void *entry = kernel ? kernels.findAddress(kernel) : nullptr;
  return entry ? entry : kernel;
}

CUresult findVariable(const void *symbol, std::span<char> &variable) {
  Symbol *found = variables.find(symbol);
  if (!found)
    return cudaErrorInvalidSymbol;
  if (CUresult result = found->fatbin.load())
    return result;
  CUdeviceptr address = 0;
  size_t bytes = 0;
  CUresult result =
      cuLibraryGetGlobal(&address, &bytes, found->fatbin.library, found->name);
  variable = {static_cast<char *>(toPointer(address)), bytes};
  return result == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidSymbol : result;
}

CUresult cudaGetSymbolAddress(void **address, const void *symbol) {
  std::span<char> variable;
  CUresult result = findVariable(symbol, variable);
  return result ? result : store(address, variable.data());
}

CUresult cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  std::span<char> variable;
  CUresult result = findVariable(symbol, variable);
  return result ? result : store(bytes, variable.size());
}

} // namespace ptxjit::cudart
