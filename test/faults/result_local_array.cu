// Each thread's local array is its own, also in a grid-stride loop whose gangs
// take turns.
#include <cstdio>
#include <vector>
__global__ void histogram(const unsigned *in, unsigned *out, int n) {
  unsigned count[16] = {};
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = id; i < n; i += blockDim.x * gridDim.x)
    count[in[i] & 15]++;
  for (int bin = 0; bin < 16; bin++)
    out[id * 16 + bin] = count[bin];
}
int main() {
  const int blocks = 256, threads = 256, total = blocks * threads, n = 1 << 20;
  unsigned *in, *out;
  cudaMallocManaged(&in, n * 4);
  cudaMallocManaged(&out, total * 64);
  std::vector<unsigned> want(total * 16);
  for (int i = 0; i < n; i++) {
    in[i] = i * 2654435761u >> 13;
    want[i % total * 16 + (in[i] & 15)]++;
  }
  histogram<<<blocks, threads>>>(in, out, n);
  if (cudaDeviceSynchronize())
    return 2;
  int wrong = 0;
  for (int i = 0; i < total * 16; i++)
    wrong += out[i] != want[i];
  printf("%d of %d counts are wrong\n", wrong, total * 16);
  return wrong != 0;
}
