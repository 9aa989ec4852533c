//===- Driver.h - What the Driver API's functions share -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each `with` function finds the object that a call is about and passes it to
// `body`, or returns CUDA's code for why it cannot. `body` returns a
// `CUresult` or an `Error`.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CUDA_DRIVER_CORE_DRIVER_H
#define PTXJIT_LIB_CUDA_DRIVER_CORE_DRIVER_H

#include "CUDA/Arguments.h"
#include "CUDA/PrimaryContext.h"
#include "HandleTable.h"
#include "ptxjit/Runtime/Api/ApiCall.h"
#include "ptxjit/Runtime/Api/Library.h"
#include "ptxjit/Runtime/Devices/Identity.h"
#include "ptxjit/Runtime/Streams/Capture.h"
#include "ptxjit/Runtime/Textures/Texture.h"

#include <deque>
#include <set>

namespace ptxjit::driver {

using namespace cuda;
using namespace runtime;

struct DriverLink;
struct DriverPool;
struct DriverUserObject;

/// Every context of the driver is one. Its settings tune a GPU or the way a
/// host thread waits, so they are only kept.
struct DriverContext : Context {
  using Context::Context;

  static const DriverContext &of(const Context &context) {
    return static_cast<const DriverContext &>(context);
  }

  CUcontext handle = nullptr;
  /// Counts `cuCtxAttach`.
  std::atomic<unsigned> users = 1;
  std::atomic<unsigned> flags = 0;
  /// The ids of the contexts to which it has enabled access.
  std::set<uint64_t> peers;
  std::mutex peersMutex;
};

struct LibraryKernel {
  /// It is the same in each context, and is the handle of no function.
  static CUkernel getHandle(const Kernel &kernel) {
    return reinterpret_cast<CUkernel>(
        const_cast<KernelInfo *>(&kernel.getInfo()));
  }

  /// The function that it is in `context`.
  Result<Kernel *> resolve(Context &context) const {
    Result<Module *> module = library->getModule(context);
    if (!module)
      return module.takeError();
    return *module == &first.getModule()
               ? &first
               : (*module)->getKernel(first.getInfo().name);
  }

  std::shared_ptr<Library> library;
  /// In the library's first module.
  Kernel &first;
};

struct DriverGraphExec {
  std::shared_ptr<ExecutableGraph> graph;
  cuuint64_t flags;
};

/// The pools of one kind of memory. They are made when they are first needed.
struct PoolChoice {
  const MemoryKind kind;
  const CUdevice device = 0;
  std::once_flag created = {};
  CUmemoryPool standard = nullptr;
  std::atomic<CUmemoryPool> current = nullptr;
};

struct PrimaryContext {
  std::mutex mutex;
  /// A reset ends the context but not its users.
  unsigned users = 0;
  /// Read without the lock, since the runtime asks before each call.
  std::atomic<bool> isActive = false;
  std::atomic<unsigned> flags = 0;
};

/// What the driver keeps for each device.
struct DriverDevice {
  DriverDevice(Device &device, DeviceIdentity identity)
      : device(device), identity(identity) {}

  Device &device;
  const DeviceIdentity identity;
  const CUdevice ordinal = device.getOrdinal();
  PrimaryContext primary;
  PoolChoice pools = {MemoryKind::Device, ordinal};
};

/// What the driver keeps for the process.
struct Driver {
  explicit Driver(Host &host) : host(host) {}

  /// Null until `cuInit` succeeds. It is never destroyed, since programs call
  /// CUDA from their own static destructors.
  static inline std::atomic<Driver *> instance = nullptr;

  Host &host;
  /// Those that are visible, by ordinal.
  std::deque<DriverDevice> devices;
  PoolChoice hostPools = {MemoryKind::Host};
  PoolChoice managedPools = {MemoryKind::Managed};
  /// Whether a launch waits for its kernel, as `CUDA_LAUNCH_BLOCKING` asks.
  bool launchesBlock = false;
  /// What `CUDA_MODULE_LOADING` asks for. It is only kept.
  CUmoduleLoadingMode loadingMode = CU_MODULE_LAZY_LOADING;
  HandleTable<CUcontext, DriverContext> contexts;
  HandleTable<CUlibrary, Library> libraries;
  HandleTable<CUkernel, LibraryKernel> kernels;
  HandleTable<CUlinkState, DriverLink> links;
  HandleTable<CUmemoryPool, DriverPool> pools;
  HandleTable<CUgraph, Graph> graphs;
  HandleTable<CUgraphNode, GraphNode> nodes;
  HandleTable<CUgraphExec, DriverGraphExec> graphExecs;
  HandleTable<void *, Condition> conditions;
  HandleTable<CUuserObject, DriverUserObject> userObjects;
  HandleTable<CUmodule, Module> modules;
  HandleTable<CUfunction, Kernel> functions;
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  HandleTable<CUarray, Array> arrays;
  HandleTable<CUmipmappedArray, MipmappedArray> mipmaps;
  HandleTable<void *, TextureObject> textures;
  HandleTable<void *, TextureObject> surfaces;
  HandleTable<CUtexref, TextureReference> textureReferences;
  HandleTable<CUsurfref, TextureReference> surfaceReferences;

  /// Ends the handles of what `module` holds.
  void removeSymbols(const Module &module) {
    functions.removeOwnedBy(&module);
    textureReferences.removeOwnedBy(&module);
    surfaceReferences.removeOwnedBy(&module);
  }

  /// Gives `kernel` a handle that lasts as long as its module's.
  CUfunction expose(Kernel &kernel) {
    Module &module = kernel.getModule();
    return functions.add({module.shared_from_this(), &kernel}, &module);
  }
};

/// As many devices as the machine has, on one host. They are all alike, so the
/// first few stand for those that are visible.
Result<std::span<const std::unique_ptr<Device>>> getDevices();

/// The driver must have started.
inline bool isDevice(CUdevice ordinal) {
  return ordinal >= 0 && ordinal < std::ssize(Driver::instance.load()->devices);
}

/// Prints `error`, for failures whose code alone would leave the user guessing.
void report(const Error &error);

/// The top of this thread's stack of contexts, or null.
CUcontext getCurrentHandle();

inline CUresult toResult(CUresult result) { return result; }
inline CUresult toResult(const Error &error) {
  return static_cast<CUresult>(error.code);
}

/// For the few calls that CUDA allows in a stream's host function.
template <typename Body>
CUresult withDriverAnywhere(Body body) {
  Driver *driver = Driver::instance;
  return driver ? toResult(body(*driver)) : CUDA_ERROR_NOT_INITIALIZED;
}

template <typename Body>
CUresult withDriver(Body body) {
  return isInHostFunction() ? CUDA_ERROR_NOT_PERMITTED
                            : withDriverAnywhere(body);
}

/// For a call that a graph could not repeat, which most captures forbid.
inline CUresult checkUnsafeCall() {
  return withDriver([](Driver &) { return Captures::checkUnsafeCall(); });
}

/// Passes a stream or an event, unless its context has faulted.
template <typename T, typename Body>
CUresult withMember(const std::shared_ptr<T> &member, Body body) {
  if (!member)
    return CUDA_ERROR_INVALID_HANDLE;
  Context &context = member->getContext();
  return context.hasFaulted() ? toResult(context.getFault())
                              : toResult(body(*member));
}

template <typename Body>
CUresult withDevice(CUdevice device, Body body) {
  return withDriver([&](Driver &driver) {
    return isDevice(device) ? toResult(body(driver.devices[device]))
                            : CUDA_ERROR_INVALID_DEVICE;
  });
}

/// Passes the driver and the context `handle`, unless that has faulted.
template <typename Body>
CUresult withContext(CUcontext handle, Body body) {
  return withDriver([&](Driver &driver) {
    if (!handle)
      handle = getCurrentHandle();
    std::shared_ptr<DriverContext> context = driver.contexts.find(handle);
    if (!context)
      return handle ? CUDA_ERROR_CONTEXT_IS_DESTROYED
                    : CUDA_ERROR_INVALID_CONTEXT;
    if (context->hasFaulted())
      return toResult(context->getFault());
    return toResult(body(driver, context));
  });
}

template <typename Body>
CUresult withContext(Body body) {
  return withContext(/*handle=*/nullptr, body);
}

template <typename Handle, typename T, typename Body>
CUresult withObject(HandleTable<Handle, T> Driver::*table, Handle handle,
                    Body body) {
  return withDriver([&](Driver &driver) {
    std::shared_ptr<T> object = (driver.*table).find(handle);
    return object ? toResult(body(*object)) : CUDA_ERROR_INVALID_HANDLE;
  });
}

/// For the objects whose bad handles CUDA counts as invalid values.
template <typename Handle, typename T, typename Body>
CUresult withValue(HandleTable<Handle, T> Driver::*table, Handle handle,
                   Body body) {
  return withDriver([&](Driver &driver) {
    std::shared_ptr<T> object = (driver.*table).find(handle);
    return object ? toResult(body(*object)) : CUDA_ERROR_INVALID_VALUE;
  });
}

template <typename Handle, typename T>
CUresult destroyObject(HandleTable<Handle, T> Driver::*table, Handle handle) {
  return withDriver([&](Driver &driver) {
    return (driver.*table).remove(handle) ? CUDA_SUCCESS
                                          : CUDA_ERROR_INVALID_HANDLE;
  });
}

/// For the calls that need no current context but fail with it.
inline CUresult getCurrentFault(Driver &driver) {
  auto context = driver.contexts.find(getCurrentHandle());
  return context && context->hasFaulted() ? toResult(context->getFault())
                                          : CUDA_SUCCESS;
}

/// For modules and functions.
template <typename Handle, typename T, typename Body>
CUresult withCode(HandleTable<Handle, T> Driver::*table, Handle handle,
                  Body body) {
  return withObject(table, handle, [&](T &code) {
    CUresult fault = getCurrentFault(*Driver::instance);
    return fault ? fault : toResult(body(code));
  });
}

/// `handle` may also be a `CUkernel`, which is then resolved in `context`.
template <typename Body>
CUresult withFunction(CUfunction handle, Context *context, Body body) {
  return withDriver([&](Driver &driver) {
    if (std::shared_ptr<Kernel> function = driver.functions.find(handle))
      return toResult(body(*function));
    auto kernel = driver.kernels.find(reinterpret_cast<CUkernel>(handle));
    if (!kernel)
      return CUDA_ERROR_INVALID_HANDLE;
    auto resolveIn = [&](Context &user) {
      Result<Kernel *> function = kernel->resolve(user);
      return function ? toResult(body(**function))
                      : toResult(function.takeError());
    };
    if (context)
      return resolveIn(*context);
    return withContext(
        [&](Driver &, const auto &current) { return resolveIn(*current); });
  });
}

template <typename Body>
CUresult withFunction(CUfunction handle, Body body) {
  return withFunction(handle, /*context=*/nullptr, body);
}

/// This thread's own stream in `context`.
Stream &getPerThreadStream(Context &context);

template <typename Body>
CUresult withEvent(CUevent event, Body body) {
  return withDriverAnywhere([&](Driver &driver) {
    return withMember(driver.events.find(event), body);
  });
}

template <typename Body>
CUresult withStream(CUstream handle, Body body) {
  bool perThread =
      handle ? handle == CU_STREAM_PER_THREAD : PerThreadDefault::isActive();
  if (handle && handle != CU_STREAM_LEGACY && !perThread)
    return withDriver([&](Driver &driver) {
      return withMember(driver.streams.find(handle), body);
    });
  return withContext([&](Driver &, const auto &context) {
    return body(perThread ? getPerThreadStream(*context)
                          : context->getLegacyStream());
  });
}

/// For a call that no capture can take.
template <typename Body>
CUresult withUncapturedStream(CUstream handle, Body body) {
  return withStream(handle, [&](Stream &stream) {
    Error error = stream.getContext().getCaptures().refuse(stream);
    return error ? toResult(error) : toResult(body(stream));
  });
}

} // namespace ptxjit::driver

#endif // PTXJIT_LIB_CUDA_DRIVER_CORE_DRIVER_H
