// A stream that allocates, uses and frees one scratch buffer in each step needs
// only one buffer, so no step runs out of memory.
#include <cstdio>
__global__ void step(float *scratch, int rounds) {
  float x = threadIdx.x;
  for (int i = 0; i < rounds; i++)
    x = x * 0.999f + 1;
  scratch[threadIdx.x] = x;
}
int main() {
  size_t available, total;
  cudaMemGetInfo(&available, &total);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  for (int i = 0; i < 200; i++) {
    float *scratch;
    if (cudaError_t error = cudaMallocAsync(&scratch, available / 32, stream))
      return printf("step %d: %s\n", i, cudaGetErrorName(error)), 1;
    step<<<1, 32, 0, stream>>>(scratch, 200000);
    cudaFreeAsync(scratch, stream);
  }
  return cudaStreamSynchronize(stream);
}
