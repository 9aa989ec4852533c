// flags: -lcuda
// What decides whether a module loads: its target, its version, and the
// functions that it asks the driver for.
#include "parts/check.h"
#include <cuda.h>

static char errorLog[1024];

static std::string unit(const char *version, const char *target,
                        const char *name, const char *body) {
  return std::string(".version ") + version + "\n.target " + target +
         "\n.address_size 64\n.visible .entry " + name +
         "() {\n.reg .b32 r; .reg .pred p; .reg .b64 d;\n" + body + "\n}\n";
}

static CUresult load(const char *version, const char *target,
                     const char *body) {
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {errorLog, (void *)sizeof errorLog};
  CUmodule module;
  return cuModuleLoadDataEx(&module, unit(version, target, "k", body).c_str(),
                            2, options, values);
}

CASE(targets) {
  OK(cudaFree(0));
  IS(load("8.0", "sm_80", "elect.sync r|p, -1;"), CUDA_ERROR_INVALID_PTX,
     "PTX manual: needs sm_90");
  is("the log gives the line",
     strstr(errorLog, ":6:") || strstr(errorLog, "line 6"), 1, "observed");
  IS(load("8.0", "sm_75", "redux.sync.add.u32 r, r, -1;"),
     CUDA_ERROR_INVALID_PTX, "PTX manual: needs sm_80");
  IS(load("8.0", "sm_80", "redux.sync.add.u32 r, r, -1;"), CUDA_SUCCESS,
     "the same");
  IS(load("8.0", "sm_80", "shfl.down.b32 r, r, 1, 31;"), CUDA_ERROR_INVALID_PTX,
     "PTX manual: gone from sm_70");
  IS(load("8.0", "sm_60", "shfl.down.b32 r, r, 1, 31;"), CUDA_SUCCESS,
     "the same");
  IS(load("7.0", "sm_80", "bmsk.clamp.b32 r, r, r;"), CUDA_ERROR_INVALID_PTX,
     "PTX manual: needs PTX 7.6");
  IS(load("6.0", "sm_80", "ret;"), CUDA_ERROR_INVALID_PTX,
     "PTX manual: sm_80 needs PTX 7.0");
  IS(load("7.9", "sm_80", "ret;"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
     "there is no such version");
  IS(load("8.0", "sm_80", "ld.shared.L2::128B.u32 r, [d];"),
     CUDA_ERROR_INVALID_PTX, "PTX manual: for global memory");
}

CASE(linked_units_keep_their_targets) {
  OK(cudaFree(0));
  CUlinkState state;
  OK(cuLinkCreate(0, nullptr, nullptr, &state));
  for (std::string text :
       {unit("8.0", "sm_80", "newer", "redux.sync.add.u32 r, r, -1;"),
        unit("8.0", "sm_60", "older", "shfl.down.b32 r, r, 1, 31;")})
    OK(cuLinkAddData(state, CU_JIT_INPUT_PTX, text.data(), text.size() + 1,
                     "unit", 0, nullptr, nullptr));
  void *image;
  size_t size;
  CUmodule module;
  OK(cuLinkComplete(state, &image, &size));
  IS(cuModuleLoadData(&module, image), CUDA_SUCCESS, "each unit is valid");
}

__global__ void allocate(int *aligned) {
  void *block = __nv_aligned_device_malloc(100, 256);
  *aligned = block && size_t(block) % 256 == 0;
  free(block);
}

CASE(aligned_malloc) {
  int *d, value = 0;
  OK(cudaMalloc(&d, 4));
  allocate<<<1, 1>>>(d);
  OK(cudaMemcpy(&value, d, 4, cudaMemcpyDeviceToHost));
  is("the block is aligned to 256", value, 1,
     "programming guide: dynamic global memory allocation");
}
