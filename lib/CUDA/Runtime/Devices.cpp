//===- Devices.cpp - Devices, their contexts and errors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/PrimaryContext.h"
#include "Refusals.h"
#include "Runtime.h"
#include "ptxjit/Runtime/Api/ApiCall.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace ptxjit::cudart {

/// A host function may run on one of the program's threads, but has its own.
static CUresult &getLastError() {
  static thread_local CUresult errors[2] = {};
  return errors[runtime::isInHostFunction()];
}

/// Why the driver did not start, which no thread can clear.
static std::atomic<CUresult> startError = CUDA_SUCCESS;

CUresult recordResult(CUresult result) {
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY)
    getLastError() = result;
  return result;
}

CUresult cudaPeekAtLastError() {
  CUresult last = getLastError();
  noteSeen(last);
  return last ? last : startError.load();
}

CUresult cudaGetLastError() {
  CUresult result = cudaPeekAtLastError();
  getLastError() = CUDA_SUCCESS;
  return result;
}

namespace {
struct ErrorInfo {
  int code;
  const char *name;
  const char *description;
};
} // namespace

static ErrorInfo describe(CUresult error) {
  static constexpr ErrorInfo kErrors[] = {
#define CUDART_ERROR(name, number, description) {number, #name, description},
#define CUDA_RESULT(driverName, ...) CUDART_ERROR(__VA_ARGS__)
#define CUDA_DRIVER_RESULT(...)
#include "ptxjit/ABI/Errors.def"

#include "ptxjit/ABI/RuntimeErrors.def"
  };
  for (const ErrorInfo &info : kErrors)
    if (info.code == error)
      return info;
  return {error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(CUresult error) { return describe(error).name; }

const char *cudaGetErrorString(CUresult error) {
  return describe(error).description;
}

CUresult ensureDriver() {
  CUresult result = cuInit(0);
  if (result)
    startError = result;
  return result;
}

bool isDevice(int ordinal) {
  CUdevice device = 0;
  return cuDeviceGet(&device, ordinal) == CUDA_SUCCESS;
}

/// What a thread uses until it has a context.
static thread_local CUdevice defaultDevice = 0;

namespace {
/// The runtime counts as one user of a device's primary context, from its first
/// use until `cudaDeviceReset`.
class PrimaryUse {
public:
  static PrimaryUse &of(CUdevice device) { return all[device]; }

  /// The program may have reset or released it through the driver.
  CUresult activate();
  CUresult reset();

private:
  CUdevice getDevice() const { return CUdevice(this - all); }
  /// Gives `CUDA_ERROR_NOT_READY` if it needs to be retained.
  CUresult check() const;
  /// Needs the lock.
  void release();

  static PrimaryUse all[runtime::kMaxDevices];

  std::atomic<bool> retained = false;
  std::mutex mutex;
};
} // namespace

PrimaryUse PrimaryUse::all[runtime::kMaxDevices];

CUresult PrimaryUse::check() const {
  unsigned flags = 0;
  int active = 0;
  if (CUresult result =
          cuDevicePrimaryCtxGetState(getDevice(), &flags, &active))
    return result;
  return active && retained ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

void PrimaryUse::release() {
  if (retained.exchange(false))
    cuDevicePrimaryCtxRelease_v2(getDevice());
}

CUresult PrimaryUse::activate() {
  if (check() == CUDA_SUCCESS)
    return CUDA_SUCCESS;
  std::scoped_lock lock(mutex);
  if (CUresult result = check(); result != CUDA_ERROR_NOT_READY)
    return result;
  release();
  CUcontext primary = nullptr;
  CUresult result = cuDevicePrimaryCtxRetain(&primary, getDevice());
  retained = result == CUDA_SUCCESS;
  return result;
}

CUresult PrimaryUse::reset() {
  std::scoped_lock lock(mutex);
  CUresult result = cuDevicePrimaryCtxReset_v2(getDevice());
  release();
  return result;
}

static CUcontext getCurrent() {
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  return current;
}

CUresult ensureContext() {
  if (CUcontext current = getCurrent()) {
    std::optional<CUdevice> device = findPrimaryDevice(current);
    return device ? PrimaryUse::of(*device).activate() : CUDA_SUCCESS;
  }
  CUresult result = ensureDriver();
  return result ? result : cudaSetDevice(defaultDevice);
}

CUresult cudaGetDevice(int *device) {
  return getCurrent() ? cuCtxGetDevice(device)
                      : cuDeviceGet(device, defaultDevice);
}

static CUresult activate(int device) {
  CUresult result = cuDeviceGet(&device, device);
  return result ? result : PrimaryUse::of(device).activate();
}

CUresult cudaSetDevice(int device) {
  CUresult result = activate(device);
  return result ? result : cuCtxSetCurrent(getPrimaryHandle(device));
}

/// The primary context always maps host memory.
static CUresult setPrimaryFlags(CUdevice device, unsigned flags) {
  return cuDevicePrimaryCtxSetFlags_v2(device, flags & ~CU_CTX_MAP_HOST);
}

CUresult cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  constexpr unsigned kFlagsAreValid = 1;
  if (!isDevice(device))
    return CUDA_ERROR_INVALID_DEVICE;
  if (flags & kFlagsAreValid)
    if (CUresult result = setPrimaryFlags(device, deviceFlags))
      return result;
  return PrimaryUse::of(device).activate();
}

CUresult cudaDeviceReset() {
  CUcontext current = nullptr;
  if (CUresult result = cuCtxGetCurrent(&current))
    return result;
  std::optional<CUdevice> device = findPrimaryDevice(current);
  return device ? PrimaryUse::of(*device).reset() : CUDA_SUCCESS;
}

CUresult cudaSetDeviceFlags(unsigned flags) {
  CUcontext current = getCurrent();
  std::optional<CUdevice> device =
      current ? findPrimaryDevice(current) : defaultDevice;
  if (!device)
    return cudaErrorIncompatibleDriverContext;
  CUresult result = setPrimaryFlags(*device, flags);
  return result ? result : cudaSetDevice(*device);
}

CUresult cudaGetDeviceFlags(unsigned *flags) {
  if (getCurrent())
    return cuCtxGetFlags(flags);
  unsigned wanted = 0;
  int active = 0;
  CUresult result = cuDevicePrimaryCtxGetState(defaultDevice, &wanted, &active);
  return result ? result : store(flags, wanted | CU_CTX_MAP_HOST);
}

/// All devices are alike.
CUresult cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
  return wanted ? store(device, 0) : CUDA_ERROR_INVALID_VALUE;
}

/// The first of them can always be used.
CUresult cudaSetValidDevices(int *devices, int count) {
  if (count != 0 && (!devices || !isDevice(count - 1)))
    return CUDA_ERROR_INVALID_VALUE;
  if (!std::all_of(devices, devices + count, isDevice))
    return CUDA_ERROR_INVALID_DEVICE;
  defaultDevice = count ? *devices : 0;
  return CUDA_SUCCESS;
}

CUresult cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  CUresult result = flags ? CUDA_ERROR_INVALID_VALUE : activate(peer);
  return result ? result : cuCtxEnablePeerAccess(getPrimaryHandle(peer), flags);
}

CUresult cudaDeviceDisablePeerAccess(int peer) {
  CUresult result = activate(peer);
  return result ? result : cuCtxDisablePeerAccess(getPrimaryHandle(peer));
}

/// No profiler is attached.
CUresult switchProfiler() { return CUDA_SUCCESS; }

CUresult cudaStreamCreate(CUstream *stream) {
  return cuStreamCreate(stream, CU_STREAM_DEFAULT);
}

CUresult cudaEventCreate(CUevent *event) {
  return cuEventCreate(event, CU_EVENT_DEFAULT);
}

} // namespace ptxjit::cudart
