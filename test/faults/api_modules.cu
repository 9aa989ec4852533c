// flags: -lcuda
// Modules and kernels, their launches, and the look-up of entry points.
#include "parts/hold.h"
#include <cuda.h>

__global__ void store(int *p, int v) { *p = v; }
__global__ void speak() { printf("device\n"); }
__global__ void mayAllocate(void **p) {
  if (p)
    *p = malloc(16);
}
static const char kPtx[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k(.param "
    ".u64 a, .param .u32 b) { ret; }";
static const CUfunction_attribute kShared =
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;

static int launch(CUfunction f, unsigned sharedBytes = 0,
                  CUstream stream = nullptr) {
  long long zero = 0;
  void *args[] = {&zero, &zero};
  return cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, sharedBytes, stream, args,
                        nullptr);
}

static CUlibrary library;
static CUkernel loadKernel() {
  CUkernel kernel;
  OK(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr,
                       0));
  OK(cuLibraryGetKernel(&kernel, library, "k"));
  return kernel;
}

static CUfunction loadFunction() {
  CUmodule module;
  CUfunction f;
  OK(cuModuleLoadData(&module, kPtx));
  OK(cuModuleGetFunction(&f, module, "k"));
  return f;
}

CASE(across_contexts) {
  CUcontext a, b;
  CUfunction ofLibrary;
  CUstream s;
  OK(cuInit(0));
  OK(cuCtxCreate(&a, nullptr, 0, 0));
  CUfunction ofModule = loadFunction();
  CUkernel kernel = loadKernel();
  OK(cuKernelGetFunction(&ofLibrary, kernel));
  OK(cuCtxCreate(&b, nullptr, 0, 0));
  OK(cuStreamCreate(&s, 0));
  IS(launch(ofModule, 0, s), CUDA_ERROR_INVALID_HANDLE, "observed");
  IS(launch(ofLibrary, 0, s), CUDA_ERROR_INVALID_HANDLE, "observed");
  IS(launch(CUfunction(kernel), 0, s), CUDA_SUCCESS, "cuLaunchKernel");
}

CASE(without_a_context) {
  CUlinkState link;
  int value;
  OK(cuInit(0));
  CUkernel kernel = loadKernel();
  IS(cuKernelGetAttribute(&value, kShared, kernel, 0), CUDA_SUCCESS,
     "cuKernelGetAttribute");
  IS(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, CUfunction(kernel), 32,
                                                 0),
     CUDA_ERROR_INVALID_CONTEXT, "observed");
  IS(cuLinkCreate(0, nullptr, nullptr, &link), CUDA_ERROR_INVALID_CONTEXT,
     "observed");
}

CASE(attributes) {
  CUcontext other;
  CUfunction f;
  int value;
  OK(cudaFree(0));
  CUkernel kernel = loadKernel();
  OK(cuKernelGetFunction(&f, kernel));
  OK(cuFuncSetAttribute(f, kShared, 65536));
  OK(cuKernelSetAttribute(kShared, 1024, kernel, 0));
  OK(cuFuncGetAttribute(&value, kShared, f));
  is("the function's attribute after cuKernelSetAttribute", value, 65536,
     "cuKernelSetAttribute");
  OK(cuKernelGetAttribute(&value, kShared, kernel, 0));
  is("the kernel's attribute", value, 1024, "cuKernelGetAttribute");
  IS(cuFuncGetAttribute(&value, kShared, CUfunction(kernel)),
     CUDA_ERROR_INVALID_HANDLE, "observed");
  IS(cuFuncSetAttribute(CUfunction(kernel), kShared, 0),
     CUDA_ERROR_INVALID_HANDLE, "observed");
  OK(cuCtxCreate(&other, nullptr, 0, 0));
  is("a launch over the kernel's limit in another context",
     launch(CUfunction(kernel), 2048), CUDA_ERROR_INVALID_VALUE,
     "cuKernelSetAttribute");
}

CASE(packed_parameters) {
  OK(cudaFree(0));
  CUfunction f = loadFunction();
  long long packed[4] = {};
  size_t bytes = 8;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  is("a launch with 8 of 12 bytes",
     cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra), CUDA_SUCCESS,
     "observed");
  bytes = 16;
  is("a launch with 16 of 12 bytes",
     cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra),
     CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "observed");
}

CASE(handles) {
  CUmodule module;
  CUmoduleLoadingMode mode;
  cudaFunction_t function;
  int value = 7, *d;
  void *args[] = {&d, &value};
  OK(cudaMalloc(&d, 4));
  loadKernel();
  OK(cuLibraryGetModule(&module, library));
  is("cuModuleUnload of a library's module", cuModuleUnload(module),
     CUDA_ERROR_NOT_PERMITTED, "cuModuleUnload");
  OK(cudaGetFuncBySymbol(&function, (const void *)store));
  is("cudaLaunchKernel of a cudaFunction_t",
     cudaLaunchKernel((const void *)function, 1, 1, args, 0, 0), cudaSuccess,
     "observed");
  OK(cuModuleGetLoadingMode(&mode));
  IS(mode, CU_MODULE_EAGER_LOADING, "cuModuleGetLoadingMode");
}

static const char *kBlocking = "programming guide: CUDA_LAUNCH_BLOCKING";

CASE(launch_blocking) {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  hold(0);
  is("the launch returns while its kernel runs", letGo(), 0, kBlocking);
  store<<<1, 1>>>(nullptr, 1);
  IS(cudaGetLastError(), cudaErrorIllegalAddress, kBlocking);
}

CASE(launch_blocking_in_a_capture) {
  cudaStream_t s;
  cudaGraph_t graph;
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  OK(cudaStreamCreate(&s));
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  store<<<1, 1, 0, s>>>(nullptr, 1);
  IS(cudaGetLastError(), cudaSuccess, "observed");
  IS(cudaStreamEndCapture(s, &graph), cudaSuccess, "observed");
}

CASE(limits_after_a_launch) {
  IS(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20), cudaSuccess,
     "cudaDeviceSetLimit");
  IS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20), cudaSuccess,
     "cudaDeviceSetLimit");
  speak<<<1, 1>>>();
  mayAllocate<<<1, 1>>>(nullptr);
  OK(cudaDeviceSynchronize());
  IS(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20),
     cudaErrorInvalidValue, "cudaDeviceSetLimit");
  IS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20),
     cudaErrorInvalidValue, "cudaDeviceSetLimit");
}

CASE(entry_points) {
  void *address;
  int version;
  OK(cuInit(0));
  OK(cuDriverGetVersion(&version));
  IS(cuGetProcAddress("cuMemAlloc", &address, version + 1000, 0, nullptr),
     CUDA_ERROR_INVALID_VALUE, "cuGetProcAddress");
  IS(cudaGetDriverEntryPointByVersion("cuMemAlloc", &address, version + 1000, 0,
                                      nullptr),
     cudaErrorInvalidValue, "cudaGetDriverEntryPointByVersion");
  // Programs look these up at start, and turn CUDA off without them.
  OK(cuGetProcAddress("cuGraphicsGLRegisterBuffer", &address, version, 0,
                      nullptr));
  is("cuGraphicsGLRegisterBuffer is found", address != nullptr, 1,
     "cuGetProcAddress");
}

CASE(names_of_errors) {
  const char *name;
  IS(cuGetErrorName(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, &name),
     CUDA_SUCCESS, "cuGetErrorName");
  IS(cuGetErrorString(CUDA_ERROR_INVALID_SOURCE, &name), CUDA_SUCCESS,
     "cuGetErrorString");
  IS(strcmp(cudaGetErrorName(cudaErrorInvalidDevicePointer),
            "cudaErrorInvalidDevicePointer"),
     0, "cudaGetErrorName");
  int driver = 0, runtime = 0;
  for (int code = 0; code < 1000; code++) {
    driver += !cuGetErrorName(CUresult(code), &name);
    runtime += !strncmp(cudaGetErrorName(cudaError_t(code)), "cuda", 4);
  }
  is("codes that cuGetErrorName knows", driver, 101, "observed");
  is("codes that cudaGetErrorName knows", runtime, 133, "observed");
}
