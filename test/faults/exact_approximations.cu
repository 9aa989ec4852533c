// env: PTXJIT_EXACT=1
// Each approximate instruction gives a GPU's bits, on a sweep of all floats.
// The sums are an H200's.
#include <cstdio>
constexpr unsigned kStride = 997, kCount = 0xffffffffu / kStride;
#define FORMS(X)                                                               \
  X(0, "ex2.approx.ftz")                                                       \
  X(1, "lg2.approx.ftz")                                                       \
  X(2, "rcp.approx.ftz")                                                       \
  X(3, "rsqrt.approx.ftz")                                                     \
  X(4, "sqrt.approx.ftz")                                                      \
  X(5, "sin.approx.ftz") X(6, "cos.approx.ftz") X(7, "tanh.approx")
__global__ void sweep(unsigned long long *sums) {
  unsigned long long mine[8] = {};
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount;
       i += gridDim.x * blockDim.x) {
    float x = __uint_as_float(i * kStride), y;
#define ADD(K, NAME)                                                           \
  asm(NAME ".f32 %0, %1;" : "=f"(y) : "f"(x));                                 \
  mine[K] += (y == y ? __float_as_uint(y) : 1) * (2ull * i + 1);
    FORMS(ADD)
  }
#define PUT(K, NAME) atomicAdd(sums + K, mine[K]);
  FORMS(PUT)
}
int main() {
  const unsigned long long want[8] = {0x8a92319a3164d01e, 0xbcc966e6a40668dc,
                                      0x5904a1e9155ee2aa, 0x1c0715ff9ebec5fd,
                                      0x6f9adfbef631993,  0xd5eb32c1a4d43c51,
                                      0xe0933bf4c585c80c, 0x7c710e64604bb6ea};
  unsigned long long *sums;
  cudaMallocManaged(&sums, 64);
  cudaMemset(sums, 0, 64);
  sweep<<<64, 256>>>(sums);
  int wrong = cudaDeviceSynchronize();
#define CHECK(K, NAME)                                                         \
  if (sums[K] != want[K])                                                      \
    ++wrong, printf("FAIL " NAME " %#llx\n", sums[K]);
  FORMS(CHECK)
  return wrong != 0;
}
