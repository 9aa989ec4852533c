//===- Pools.cpp - Pools, and allocation in a stream's order --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/Driver/Core/Driver.h"
#include "ptxjit/Runtime/Streams/MemoryPool.h"

#include <algorithm>

using namespace ptxjit::driver;

struct ptxjit::driver::DriverPool : MemoryPool {
  using MemoryPool::MemoryPool;

  bool isDefault = false;
  /// Only kept, since an idle spare is always safe to take.
  std::atomic<bool> isOpportunistic = true;
};

namespace {
/// The pools of one kind of memory.
struct PoolChoice {
  CUmemoryPool standard;
  std::atomic<CUmemoryPool> current = standard;
};
} // namespace

static CUmemoryPool createPool(Driver &driver, MemoryKind kind, size_t maxBytes,
                               bool isDefault) {
  Memory &memory = driver.device->getMemory();
  auto pool = std::make_shared<DriverPool>(memory, kind,
                                           maxBytes ? maxBytes : SIZE_MAX);
  memory.addCache(pool);
  pool->isDefault = isDefault;
  return driver.pools.add(pool, /*owner=*/nullptr);
}

static PoolChoice &getChoice(Driver &driver, MemoryKind kind) {
  auto create = [&](MemoryKind wanted) {
    return PoolChoice{createPool(driver, wanted, 0, /*isDefault=*/true)};
  };
  static PoolChoice device = create(MemoryKind::Device);
  static PoolChoice host = create(MemoryKind::Host);
  static PoolChoice managed = create(MemoryKind::Managed);
  return kind == MemoryKind::Device ? device
         : kind == MemoryKind::Host ? host
                                    : managed;
}

/// Passes the driver, and the kind of memory that a location and a type name.
template <typename Body>
static CUresult withKind(const CUmemLocation *location,
                         CUmemAllocationType type, Body body) {
  return withDriver([&](Driver &driver) {
    if (location && type == CU_MEM_ALLOCATION_TYPE_MANAGED)
      return body(driver, MemoryKind::Managed);
    if (!location || type != CU_MEM_ALLOCATION_TYPE_PINNED)
      return CUDA_ERROR_INVALID_VALUE;
    if (CUresult result = checkLocation(*location))
      return result;
    return body(driver, location->type == CU_MEM_LOCATION_TYPE_DEVICE
                            ? MemoryKind::Device
                            : MemoryKind::Host);
  });
}

template <typename Body>
static CUresult withPool(CUmemoryPool handle, Body body) {
  return withValue(&Driver::pools, handle, body);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  if (CUresult result = checkUnsafeCall())
    return result;
  if (!pool || !properties ||
      std::ranges::any_of(properties->reserved, std::identity()))
    return CUDA_ERROR_INVALID_VALUE;
  if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE)
    return CUDA_ERROR_NOT_SUPPORTED;
  // There is one device and one node of memory.
  if (auto [type, id] = properties->location;
      type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT ||
      (id != 0 && (type == CU_MEM_LOCATION_TYPE_DEVICE ||
                   type == CU_MEM_LOCATION_TYPE_HOST_NUMA)))
    return CUDA_ERROR_INVALID_VALUE;
  return withKind(&properties->location, properties->allocType,
                  [&](Driver &driver, MemoryKind kind) {
                    return store(pool,
                                 createPool(driver, kind, properties->maxSize,
                                            /*isDefault=*/false));
                  });
}

/// Its allocations keep it alive.
CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  if (CUresult result = checkUnsafeCall())
    return result;
  return withPool(pool, [&](DriverPool &found) {
    if (found.isDefault)
      return CUDA_ERROR_INVALID_VALUE;
    PoolChoice &choice = getChoice(*Driver::instance, found.kind);
    CUmemoryPool expected = pool;
    choice.current.compare_exchange_strong(expected, choice.standard);
    return destroyObject(&Driver::pools, pool);
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location,
                                CUmemAllocationType type) {
  return withKind(location, type, [&](Driver &driver, MemoryKind kind) {
    return store(pool, getChoice(driver, kind).standard);
  });
}

CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location,
                         CUmemAllocationType type) {
  return withKind(location, type, [&](Driver &driver, MemoryKind kind) {
    return store(pool, getChoice(driver, kind).current);
  });
}

CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type,
                         CUmemoryPool pool) {
  return withKind(location, type, [&](Driver &driver, MemoryKind kind) {
    return withPool(pool, [&](DriverPool &found) {
      if (found.kind == kind)
        getChoice(driver, kind).current = pool;
      return check(found.kind == kind);
    });
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
  CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return cuMemGetDefaultMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device) {
  CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return cuMemGetMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  return cuMemSetMemPool(&location, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
}

/// Null unless `attribute` is one.
static std::atomic<bool> *findPolicy(DriverPool &pool,
                                     CUmemPool_attribute attribute) {
  switch (attribute) {
  case CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES:
    return &pool.followsEvents;
  case CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC:
    return &pool.isOpportunistic;
  case CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES:
    return &pool.addsDependencies;
  default:
    return nullptr;
  }
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                               void *value) {
  if (CUresult result = checkUnsafeCall())
    return result;
  using enum MemoryPool::Measure;
  return withPool(pool, [&](DriverPool &found) {
    if (const std::atomic<bool> *policy = findPolicy(found, attribute))
      return store(static_cast<int *>(value), *policy);
    auto *bytes = static_cast<uint64_t *>(value);
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return store(bytes, found.releaseThreshold);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return store(bytes, found.getUsage(Reserved).current);
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return store(bytes, found.getUsage(Reserved).peak);
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return store(bytes, found.getUsage(Used).current);
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return store(bytes, found.getUsage(Used).peak);
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                               void *value) {
  if (CUresult result = checkUnsafeCall())
    return result;
  using enum MemoryPool::Measure;
  return withPool(pool, [&](DriverPool &found) {
    bool isUsed = attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH;
    bool isPeak = isUsed || attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH;
    if (!value)
      return CUDA_ERROR_INVALID_VALUE;
    if (std::atomic<bool> *policy = findPolicy(found, attribute))
      *policy = *static_cast<int *>(value);
    else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
      found.releaseThreshold = *static_cast<uint64_t *>(value);
    else if (isPeak && *static_cast<uint64_t *>(value) == 0)
      found.resetPeak(isUsed ? Used : Reserved);
    else
      return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
  });
}

/// The host and the device can reach all memory, and that cannot be taken away.
CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool,
                            CUmemLocation *location) {
  return withPool(pool, [&](DriverPool &) {
    if (CUresult result = location ? checkLocation(*location) : check(false))
      return result;
    return store(flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *access,
                            size_t count) {
  return withPool(pool, [&](DriverPool &found) {
    for (const CUmemAccessDesc &wanted :
         std::span(access, access ? count : 0)) {
      if (CUresult result = checkLocation(wanted.location))
        return result;
      bool forDevice = wanted.location.type == CU_MEM_LOCATION_TYPE_DEVICE;
      bool onDevice = found.kind == MemoryKind::Device;
      if (onDevice && forDevice &&
          wanted.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE)
        return CUDA_ERROR_INVALID_DEVICE;
      if (wanted.flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE ||
          (onDevice && !forDevice))
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return check(access || count == 0);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  if (CUresult result = checkUnsafeCall())
    return result;
  return withPool(pool, [&](DriverPool &found) {
    found.trim(bytes);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  return withStream(stream, [&](Stream &queue) {
    return withPool(pool, [&](DriverPool &found) {
      if (!address || bytes == 0)
        return store(address, 0);
      Result<char *> memory = queue.allocate(bytes, found);
      *address = memory ? toAddress(*memory) : 0;
      return toResult(memory.takeError());
    });
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  return withDriver([&](Driver &driver) {
    return cuMemAllocFromPoolAsync(
        address, bytes, getChoice(driver, MemoryKind::Device).current, stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return withStream(stream, [&](Stream &queue) {
    void *base = toPointer(address);
    if (!base) {
      Result<CaptureInfo> info =
          queue.getContext().getCaptures().getInfo(queue);
      return info && info->status == CaptureStatus::None ? checkUnsafeCall()
                                                         : CUDA_SUCCESS;
    }
    auto allocation =
        queue.getContext().getDevice().getMemory().findObject(base);
    if (allocation && (allocation->isStreamOrdered() ||
                       allocation->kind == MemoryKind::Device))
      return toResult(queue.free(base));
    return allocation && allocation->kind == MemoryKind::Managed
               ? CUDA_ERROR_NOT_SUPPORTED
               : CUDA_ERROR_INVALID_VALUE;
  });
}
