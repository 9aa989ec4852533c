// hexp is correctly rounded on a GPU: CUDA's header patches the inputs that the
// hardware's ex2 gets wrong.
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>
__global__ void k(__half *out) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  out[i] = hexp(__ushort_as_half(i));
}
int main() {
  __half *o;
  cudaMallocManaged(&o, 2 << 16);
  k<<<256, 256>>>(o);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (unsigned i = 0; i < 65536; ++i) {
    float x = __half2float(__ushort_as_half(i));
    unsigned want = __half_as_ushort(__double2half(std::exp((double)x))),
             got = __half_as_ushort(o[i]);
    if (x == x && want != got)
      ++wrong, printf("hexp(0x%04x) = 0x%04x, want 0x%04x\n", i, got, want);
  }
  return wrong != 0;
}
