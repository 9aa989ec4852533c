// flags: -lcuda
// Links, options, launch attributes and limits that a GPU refuses or adjusts.
#include "parts/check.h"
#include <cuda.h>

__device__ int table[4];
__global__ void store(int *p) {
  if (p)
    *p = 1;
}
__global__ void fault(int *p) { *p = 1; }
static const std::string kHeader =
    ".version 8.0\n.target sm_80\n.address_size 64\n";
static const char kKernel[] = ".visible .entry k(.param .u64 a) { ret; }";
static long long zero;
static void *args[] = {&zero};

static CUmodule module;
static CUfunction loadFunction() {
  CUfunction f;
  OK(cudaFree(0));
  OK(cuModuleLoadData(&module, (kHeader + kKernel).c_str()));
  OK(cuModuleGetFunction(&f, module, "k"));
  return f;
}

static CUlinkState newLink() {
  CUlinkState state;
  OK(cudaFree(0));
  OK(cuLinkCreate(0, nullptr, nullptr, &state));
  return state;
}

static CUresult add(CUlinkState state, const char *body,
                    CUjitInputType type = CU_JIT_INPUT_PTX) {
  std::string text = kHeader + body;
  return cuLinkAddData(state, type, text.data(), text.size() + 1, "unit", 0,
                       nullptr, nullptr);
}

CASE(inputs_of_a_link) {
  SEEN(add(newLink(), kKernel, CU_JIT_INPUT_CUBIN), CUDA_ERROR_INVALID_IMAGE);
  SEEN(add(newLink(), kKernel, CU_JIT_INPUT_FATBINARY), CUDA_SUCCESS);
  SEEN(add(newLink(), kKernel, CU_JIT_INPUT_OBJECT), CUDA_ERROR_UNKNOWN);
  SEEN(add(newLink(), kKernel, CU_JIT_INPUT_LIBRARY), CUDA_ERROR_UNKNOWN);
  SEEN(add(newLink(), "junk"), CUDA_ERROR_INVALID_PTX);
  SEEN(add(newLink(), ".visible .entry k() { add.u32 q, q, q; }"),
       CUDA_ERROR_INVALID_PTX);
  IS(add(newLink(), ".visible .func unused() { add.u32 q, q, q; }"),
     CUDA_ERROR_INVALID_PTX, "PTX manual: registers are declared");
}

CASE(a_complete_link) {
  CUlinkState state = newLink();
  void *image, *again;
  size_t bytes;
  OK(add(state, kKernel));
  OK(cuLinkComplete(state, &image, &bytes));
  SEEN(cuLinkAddData(newLink(), CU_JIT_INPUT_CUBIN, image, bytes, "linked", 0,
                     nullptr, nullptr),
       CUDA_ERROR_NO_BINARY_FOR_GPU);
  SEEN(cuLinkComplete(state, &again, &bytes), CUDA_ERROR_INVALID_HANDLE);
  SEEN(add(state, ".visible .entry late() { ret; }"), CUDA_ERROR_INVALID_VALUE);
  SEEN(cuLinkComplete(state, nullptr, &bytes), CUDA_ERROR_INVALID_VALUE);
}

static CUresult loadWith(int key, size_t value) {
  return cuModuleLoadDataEx(&module, (kHeader + kKernel).c_str(), 1,
                            (CUjit_option *)&key, (void **)&value);
}

CASE(options) {
  OK(cudaFree(0));
  SEEN(loadWith(-1, 0), CUDA_ERROR_INVALID_VALUE);
  SEEN(loadWith(34, 0), CUDA_SUCCESS);
  SEEN(loadWith(35, 0), CUDA_ERROR_INVALID_VALUE);
  SEEN(loadWith(CU_JIT_MAX_REGISTERS, 0), CUDA_ERROR_INVALID_VALUE);
  SEEN(loadWith(CU_JIT_MAX_REGISTERS, 99), CUDA_SUCCESS);
  SEEN(loadWith(CU_JIT_INFO_LOG_BUFFER, 0), CUDA_ERROR_INVALID_VALUE);
  SEEN(loadWith(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 0),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(loadWith(CU_JIT_CACHE_MODE, 0), CUDA_SUCCESS);
  SEEN(loadWith(CU_JIT_CACHE_MODE, 4), CUDA_ERROR_INVALID_VALUE);
  CUlibrary library;
  CUlibraryOption unknown = CUlibraryOption(9);
  SEEN(cuLibraryLoadData(&library, (kHeader + kKernel).c_str(), nullptr,
                         nullptr, 0, &unknown, args, 1),
       CUDA_ERROR_INVALID_VALUE);
}

CASE(names_and_entries) {
  CUfunction f = loadFunction();
  CUdeviceptr address;
  const char *name;
  SEEN(cuModuleGetFunction(&f, module, ""), CUDA_ERROR_INVALID_VALUE);
  SEEN(cuModuleGetGlobal(&address, nullptr, module, ""),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(cuModuleGetGlobal(&address, nullptr, module, "k"),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(cuModuleLoad(&module, ""), CUDA_ERROR_INVALID_VALUE);
  CUlibrary library;
  OK(cuLibraryLoadData(&library, (kHeader + kKernel).c_str(), nullptr, nullptr,
                       0, nullptr, nullptr, 0));
  SEEN(cuLibraryGetManaged(&address, nullptr, library, "k"),
       CUDA_ERROR_NOT_FOUND);
  SEEN(cuFuncGetName(&name, nullptr), CUDA_ERROR_INVALID_VALUE);
  SEEN(cuFuncGetModule(&module, nullptr), CUDA_ERROR_INVALID_VALUE);
  const void *onHost = (const void *)loadFunction;
  cudaFuncAttributes attributes;
  cudaKernel_t kernel;
  SEEN(cudaLaunchKernel(onHost, 1, 1, args, 0, 0),
       cudaErrorInvalidResourceHandle);
  SEEN(cudaFuncGetAttributes(&attributes, onHost),
       cudaErrorInvalidResourceHandle);
  SEEN(cudaGetFuncBySymbol(&f, onHost), cudaErrorInvalidDeviceFunction);
  SEEN(cudaGetKernel(&kernel, onHost), cudaErrorInvalidDeviceFunction);
  SEEN(cudaMemcpyToSymbol(table, &zero, 0, 17), cudaSuccess);
}

static CUresult launchWith(CUfunction f, int id, int value) {
  CUlaunchAttribute attribute = {CUlaunchAttributeID(id)};
  attribute.value.cooperative = value;
  CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
  return cuLaunchKernelEx(&config, f, args, nullptr);
}

CASE(launches) {
  CUfunction f = loadFunction();
  SEEN(launchWith(f, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, 1),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(launchWith(f, 99, 0), CUDA_ERROR_INVALID_VALUE);
  for (int id : {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                 CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION}) {
    SEEN(launchWith(f, id, 0), CUDA_SUCCESS);
    SEEN(launchWith(f, id, 1), CUDA_ERROR_INVALID_CLUSTER_SIZE);
  }
  for (int id : {CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                 CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
                 CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN}) {
    SEEN(launchWith(f, id, 1), CUDA_SUCCESS);
    SEEN(launchWith(f, id, 99), CUDA_ERROR_INVALID_VALUE);
  }
  static char packed[40000];
  size_t bytes = sizeof packed;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  SEEN(cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, nullptr, extra),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(cudaLaunchCooperativeKernel((const void *)store, 1, 32, args, 50000, 0),
       cudaErrorCooperativeLaunchTooLarge);
  SEEN(cuFuncSetSharedSize(f, 1 << 20), CUDA_ERROR_INVALID_VALUE);
}

static size_t adjusted(cudaLimit limit, size_t value) {
  OK(cudaDeviceSetLimit(limit, value));
  OK(cudaDeviceGetLimit(&value, limit));
  return value;
}

CASE(limits) {
  SEEN(adjusted(cudaLimitPrintfFifoSize, 100), 524288);
  SEEN(adjusted(cudaLimitPrintfFifoSize, 5000000), 5000192);
  SEEN(adjusted(cudaLimitMallocHeapSize, 0), 4194304);
  SEEN(adjusted(cudaLimitMallocHeapSize, 5000000), 5046272);
  SEEN(adjusted(cudaLimitDevRuntimePendingLaunchCount, 1), 32);
  SEEN(adjusted(cudaLimitDevRuntimePendingLaunchCount, 1025), 1025);
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  SEEN(cudaMallocArray(&array, &format, 32769, 0, cudaArraySurfaceLoadStore),
       cudaErrorInvalidValue);
}

CASE(devices) {
  int value;
  unsigned version;
  OK(cudaFree(0));
  SEEN(cudaRuntimeGetVersion(nullptr), cudaErrorInvalidValue);
  SEEN(cudaGetLastError(), cudaErrorInvalidValue);
  SEEN(cudaDeviceEnablePeerAccess(0, 1), cudaErrorInvalidValue);
  SEEN(cudaDeviceGetByPCIBusId(&value, "junk"), cudaErrorInvalidValue);
  SEEN(cuDevicePrimaryCtxGetState(0, nullptr, &value),
       CUDA_ERROR_INVALID_VALUE);
  OK(cuDevicePrimaryCtxReset(0));
  SEEN(cuCtxGetApiVersion(nullptr, &version), CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

CASE(queries_after_a_fault) {
  CUfunction f = loadFunction();
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  unsigned version;
  OK(cudaMallocArray(&resource.res.array.array, &format, 4, 4));
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  fault<<<1, 1>>>(nullptr);
  SEEN(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  SEEN(cuCtxGetApiVersion(nullptr, &version), CUDA_ERROR_ILLEGAL_ADDRESS);
  SEEN(cuFuncGetModule(&module, f), CUDA_ERROR_ILLEGAL_ADDRESS);
  SEEN(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            0),
       cudaErrorIllegalAddress);
  SEEN(cudaGetChannelDesc(&format, resource.res.array.array),
       cudaErrorIllegalAddress);
  SEEN(cudaGetTextureObjectTextureDesc(&sampling, texture),
       cudaErrorIllegalAddress);
}
