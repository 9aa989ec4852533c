// flags: -lcuda
// The primary context, its users and resets, and which devices a process sees.
#include "parts/check.h"
#include <cuda.h>
#include <thread>

__global__ void store(int *p, int v) { *p = v; }
__device__ int counter = 3;
static int active() {
  unsigned flags;
  int state = -1;
  cuInit(0);
  cuDevicePrimaryCtxGetState(0, &flags, &state);
  return state;
}
static CUcontext current() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

static int roundTrip(int value) {
  int *d, back = 0;
  OK(cudaMalloc(&d, 4));
  store<<<1, 1>>>(d, value);
  OK(cudaMemcpy(&back, d, 4, cudaMemcpyDeviceToHost));
  return back;
}

// A library borrows the primary context while the program's runtime is using
// it.
CASE(borrowed_primary) {
  CUcontext primary;
  int *d, value = 0;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxSetCurrent(primary));
  OK(cudaMalloc(&d, 4));
  store<<<1, 1>>>(d, 5);
  OK(cuDevicePrimaryCtxRelease(0));
  is("cudaMemcpy after the library's release",
     cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost), cudaSuccess,
     "the runtime retains the primary context");
  IS(value, 5, "the same");
  IS(roundTrip(6), 6, "the same");
}

CASE(lazy_context) {
  int n;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&n));
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  OK(cudaGetDevice(&n));
  is("primary context active after device queries", active(), 0,
     "programming guide: initialization");
  OK(cudaInitDevice(0, 0, 0));
  is("primary context active after cudaInitDevice", active(), 1,
     "cudaInitDevice");
  is("a context is current after cudaInitDevice", current() != nullptr, 0,
     "cudaInitDevice");
  OK(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize,
                          64 << 10));
  OK(cudaDeviceReset());
  is("primary context active after cudaDeviceReset", active(), 0,
     "cudaDeviceReset");
  OK(cudaSetDevice(0));
  is("primary context active after cudaSetDevice", active(), 1,
     "cudaSetDevice");
}

CASE(reset_other_context) {
  int *d, value = 0;
  CUcontext own;
  OK(cudaMalloc(&d, 4));
  store<<<1, 1>>>(d, 5);
  OK(cudaDeviceSynchronize());
  OK(cuCtxCreate(&own, nullptr, 0, 0));
  OK(cudaDeviceReset());
  OK(cuCtxDestroy(own));
  is("the primary context's memory after a reset under another context",
     cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost), cudaSuccess,
     "cudaDeviceReset");
  IS(value, 5, "cudaDeviceReset");
}

CASE(runtime_after_resets) {
  int value = 9;
  OK(cudaMemcpyToSymbol(counter, &value, 4));
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  is("a variable after cudaDeviceReset", value, 3, "cudaDeviceReset");
  OK(cuDevicePrimaryCtxReset(0));
  is("a launch after the driver's reset", roundTrip(4), 4, "observed");
  std::thread([] {
    is("a launch from another thread", roundTrip(5), 5,
       "programming guide: initialization");
  }).join();
}

CASE(reset_by_a_thread_without_a_context) {
  OK(cudaFree(0));
  std::thread([] { OK(cudaDeviceReset()); }).join();
  IS(active(), 1, "observed");
}

CASE(users_of_the_primary) {
  CUcontext primary, again;
  CUdeviceptr p;
  OK(cuInit(0));
  is("a release with no retain", cuDevicePrimaryCtxRelease(0),
     CUDA_ERROR_INVALID_CONTEXT, "cuDevicePrimaryCtxRelease");
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxSetCurrent(primary));
  IS(cuCtxDestroy(primary), CUDA_ERROR_INVALID_CONTEXT, "observed");
  OK(cuDevicePrimaryCtxReset(0));
  is("active after a reset", active(), 0, "observed");
  is("cuMemAlloc after a reset", cuMemAlloc(&p, 4),
     CUDA_ERROR_CONTEXT_IS_DESTROYED, "observed");
  OK(cuDevicePrimaryCtxRetain(&again, 0));
  IS(again == primary, 1, "observed");
  OK(cuDevicePrimaryCtxRelease(0));
  is("cuMemAlloc for the user from before the reset", cuMemAlloc(&p, 4),
     CUDA_SUCCESS, "cuDevicePrimaryCtxReset");
  OK(cuDevicePrimaryCtxRelease(0));
  is("active after the last release", active(), 0, "cuDevicePrimaryCtxRelease");
  is("still current after the last release", current() == primary, 1,
     "cuDevicePrimaryCtxRelease");
  is("cuMemAlloc after the last release", cuMemAlloc(&p, 4),
     CUDA_ERROR_CONTEXT_IS_DESTROYED, "observed");
}

CASE(flags) {
  unsigned flags;
  CUcontext own;
  OK(cuInit(0));
  IS(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST), CUDA_ERROR_INVALID_VALUE,
     "observed");
  IS(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost),
     cudaSuccess, "observed");
  OK(cudaGetDeviceFlags(&flags));
  IS(flags, cudaDeviceScheduleYield | cudaDeviceMapHost, "cudaGetDeviceFlags");
  OK(cuCtxCreate(&own, nullptr, CU_CTX_SCHED_SPIN, 0));
  OK(cudaGetDeviceFlags(&flags));
  IS(flags & cudaDeviceScheduleMask, cudaDeviceScheduleSpin,
     "cudaGetDeviceFlags");
  IS(cudaSetDeviceFlags(0), cudaErrorIncompatibleDriverContext, "observed");
}

static const char *kVisible = "programming guide: CUDA_VISIBLE_DEVICES";
static int countDevices(const char *list) {
  int n = 0;
  setenv("CUDA_VISIBLE_DEVICES", list, 1);
  return cudaGetDeviceCount(&n) == cudaErrorNoDevice ? -1 : n;
}

CASE(hidden_devices) {
  void *p;
  IS(countDevices(""), -1, kVisible);
  IS(cudaMalloc(&p, 4), cudaErrorNoDevice, kVisible);
  IS(cuInit(0), CUDA_ERROR_NO_DEVICE, kVisible);
}
CASE(list_starts_with_no_device) { IS(countDevices("-1,0"), -1, kVisible); }
CASE(list_ends_with_no_device) { IS(countDevices("0,99"), 1, kVisible); }
CASE(list_has_another_uuid) {
  IS(countDevices("GPU-00000000-1111"), -1, kVisible);
}
