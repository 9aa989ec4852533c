// Streaming 50 chunks of 16 MB from one pageable buffer to one device buffer
// takes under 400 MB of RAM.
#include <cstdio>
#include <sys/resource.h>
#include <vector>
__global__ void work(float *chunk, int rounds) {
  float x = chunk[threadIdx.x];
  for (int i = 0; i < rounds; i++)
    x = x * 0.999f + 1;
  chunk[threadIdx.x] = x;
}
int main() {
  std::vector<char> host(16 << 20);
  float *chunk;
  cudaStream_t stream;
  cudaMalloc(&chunk, host.size());
  cudaStreamCreate(&stream);
  for (int i = 0; i < 50; i++) {
    cudaMemcpyAsync(chunk, host.data(), host.size(), cudaMemcpyHostToDevice,
                    stream);
    work<<<1, 32, 0, stream>>>(chunk, 4000000);
  }
  if (cudaStreamSynchronize(stream))
    return 2;
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("peak %ld MB\n", usage.ru_maxrss >> 10);
  return usage.ru_maxrss >> 10 > 400;
}
