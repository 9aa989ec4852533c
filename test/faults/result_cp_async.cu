// env: PTXJIT_VECTOR_WIDTH=128
// cp.async copies every thread's word, also in gangs of more than 64 lanes.
#include <cstdio>
#include <cuda_pipeline.h>
extern "C" __global__ void sum(const float *in, float *out, int tiles) {
  __shared__ float tile[256];
  float total = 0;
  for (int k = 0; k < tiles; k++) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[k * 256 + threadIdx.x], 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    total += tile[255 - threadIdx.x];
    __syncthreads();
  }
  out[blockIdx.x * 256 + threadIdx.x] = total;
}
int main() {
  const int blocks = 256, tiles = 5;
  float *in, *out;
  cudaMallocManaged(&in, tiles * 256 * 4);
  cudaMallocManaged(&out, blocks * 256 * 4);
  for (int i = 0; i < tiles * 256; i++)
    in[i] = i;
  sum<<<blocks, 256>>>(in, out, tiles);
  if (cudaDeviceSynchronize())
    return 2;
  int wrong = 0;
  for (int i = 0; i < blocks * 256; i++)
    wrong += out[i] != 2560 + 5 * (255 - i % 256);
  printf("%d of %d are wrong\n", wrong, blocks * 256);
  return wrong != 0;
}
