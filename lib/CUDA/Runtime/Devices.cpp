//===- Devices.cpp - The device, its context and errors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CUDA/PrimaryContext.h"
#include "Runtime.h"
#include "ptxjit/Runtime/Api/ApiCall.h"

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
#include "ptxjit/CUDA/Errors.def"

#include "Errors.def"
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

/// The runtime counts as one user of the primary context, from its first use
/// until `cudaDeviceReset`.
static std::atomic<bool> retainsPrimary = false;
static std::mutex primaryMutex;

/// Gives `CUDA_ERROR_NOT_READY` if it needs to be retained.
static CUresult checkPrimary() {
  unsigned flags = 0;
  int active = 0;
  if (CUresult result = cuDevicePrimaryCtxGetState(0, &flags, &active))
    return result;
  return active && retainsPrimary ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

/// The program may have reset or released it through the driver.
static CUresult activatePrimary() {
  if (checkPrimary() == CUDA_SUCCESS)
    return CUDA_SUCCESS;
  std::scoped_lock lock(primaryMutex);
  if (CUresult result = checkPrimary(); result != CUDA_ERROR_NOT_READY)
    return result;
  if (retainsPrimary.exchange(false))
    cuDevicePrimaryCtxRelease_v2(0);
  CUcontext primary = nullptr;
  CUresult result = cuDevicePrimaryCtxRetain(&primary, 0);
  retainsPrimary = result == CUDA_SUCCESS;
  return result;
}

static CUcontext getCurrent() {
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  return current;
}

CUresult ensureContext() {
  if (CUcontext current = getCurrent())
    return current == getPrimaryHandle() ? activatePrimary() : CUDA_SUCCESS;
  CUresult result = ensureDriver();
  return result ? result : cudaSetDevice(0);
}

CUresult cudaGetDevice(int *device) { return cuDeviceGet(device, 0); }

CUresult cudaSetDevice(int device) {
  CUresult result = device ? CUDA_ERROR_INVALID_DEVICE : activatePrimary();
  return result ? result : cuCtxSetCurrent(getPrimaryHandle());
}

/// The primary context always maps host memory.
static CUresult setPrimaryFlags(unsigned flags) {
  return cuDevicePrimaryCtxSetFlags_v2(0, flags & ~CU_CTX_MAP_HOST);
}

CUresult cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  constexpr unsigned kFlagsAreValid = 1;
  if (device != 0)
    return CUDA_ERROR_INVALID_DEVICE;
  if (flags & kFlagsAreValid)
    if (CUresult result = setPrimaryFlags(deviceFlags))
      return result;
  return activatePrimary();
}

CUresult cudaDeviceReset() {
  CUcontext current = nullptr;
  if (CUresult result = cuCtxGetCurrent(&current);
      result || current != getPrimaryHandle())
    return result;
  std::scoped_lock lock(primaryMutex);
  CUresult result = cuDevicePrimaryCtxReset_v2(0);
  if (retainsPrimary.exchange(false))
    cuDevicePrimaryCtxRelease_v2(0);
  return result;
}

CUresult cudaSetDeviceFlags(unsigned flags) {
  if (CUcontext current = getCurrent();
      current && current != getPrimaryHandle())
    return cudaErrorIncompatibleDriverContext;
  CUresult result = setPrimaryFlags(flags);
  return result ? result : cudaSetDevice(0);
}

CUresult cudaGetDeviceFlags(unsigned *flags) {
  if (getCurrent())
    return cuCtxGetFlags(flags);
  unsigned wanted = 0;
  int active = 0;
  CUresult result = cuDevicePrimaryCtxGetState(0, &wanted, &active);
  return result ? result : store(flags, wanted | CU_CTX_MAP_HOST);
}

CUresult cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
  return wanted ? store(device, 0) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cudaSetValidDevices(int *devices, int count) {
  if (count != 0 && (count != 1 || !devices))
    return CUDA_ERROR_INVALID_VALUE;
  return count && *devices ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

/// There is no other device.
CUresult cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  return peer ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
}

CUresult cudaDeviceDisablePeerAccess(int peer) {
  return peer ? CUDA_ERROR_INVALID_DEVICE : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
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
