// flags: -arch=compute_90
// env: PTXJIT_DEVICE=sm_90
// Without --exact, CUDA's functions of 16-bit floats give a GPU's result for
// every operand. The sums are an H100's.

#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

using Sum = unsigned long long;

template <typename T>
__device__ T fromBits(unsigned bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));
  return value;
}

/// The lower half of a pair takes every value, and so does the upper.
template <typename T, typename Function>
__global__ void sweep(Sum *sum, Function function) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x, bits = 0;
  T result = function(fromBits<T>(index | index * 40503 << 16));
  memcpy(&bits, &result, sizeof(T));
  atomicAdd(sum, bits * (2ULL * index + 1));
}

template <typename T, typename Function>
static int check(const char *name, Sum want, Function function) {
  static Sum *sum = nullptr;
  if (!sum)
    cudaMallocManaged(&sum, sizeof(Sum));
  *sum = 0;
  sweep<T><<<256, 256>>>(sum, function);
  if (cudaDeviceSynchronize() == cudaSuccess && *sum == want)
    return 0;
  printf("FAIL %s: %#llx\n", name, *sum);
  return 1;
}

/// Quotients of an operand and 64 others.
template <typename T>
__device__ T hdivide(T a) {
  unsigned bits = 0, mixed = 0;
  memcpy(&bits, &a, sizeof(T));
#pragma unroll 1
  for (unsigned i = 0; i < 64; ++i) {
    T quotient = a / fromBits<T>((bits * 64 + i) * 0x9e3779b1 >> 7);
    unsigned result = 0;
    memcpy(&result, &quotient, sizeof(T));
    mixed = mixed * 3 + result;
  }
  return fromBits<T>(mixed);
}
template <typename T>
__device__ T h2divide(T a) {
  return hdivide(a);
}

#define FUNCTIONS(X)                                                           \
  X(exp, 0x3279a54f4a01, 0x3edcd1e290484a01, 0x30b3fc69fd14,                   \
    0x3fdec56c4e79fd14)                                                        \
  X(exp2, 0x32f21661445c, 0x3ed3a706f969445c, 0x30c4aa58ef80,                  \
    0x3fde6a79a410ef80)                                                        \
  X(exp10, 0x3163dc233823, 0x3eef462382e63823, 0x308e06f36d12,                 \
    0x3fdebe8245816d12)                                                        \
  X(log, 0x78eea92245a2, 0x80cc1d677e2045a2, 0x787dd13e21ce,                   \
    0x80dab9dd5bd421ce)                                                        \
  X(log2, 0x796da842223e, 0x81d1570245fc223e, 0x788e96ff07b2,                  \
    0x80fc60f72a3107b2)                                                        \
  X(log10, 0x77ce5378079d, 0x7e7844ec0e11079d, 0x7857b5fdb5ec,                 \
    0x808e35c1a881b5ec)                                                        \
  X(sin, 0x807d01033d46, 0x6bf2790f99e13d46, 0x84a722666752,                   \
    0x6f64082817486752)                                                        \
  X(cos, 0x6457b27ec8fe, 0x5cc400cc729cc8fe, 0x67716dbf7f50,                   \
    0x5f617e22b34f7f50)                                                        \
  X(tanh, 0x91e31096a928, 0x6dfe53f76f86a928, 0x94e598ae9554,                  \
    0x6fc083895d229554)                                                        \
  X(tanh_approx, 0x91e2de2b8d78, 0x6dfe1a74e4ab8d78, 0x94e590a97232,           \
    0x6fc07b68ee137232)                                                        \
  X(rcp, 0x8f6b0b235a3e, 0x79fdd97536a95a3e, 0x9488f51e5042,                   \
    0x7f336f6023b85042)                                                        \
  X(rsqrt, 0x6d4ddaff3c4e, 0x5e71402ce0813c4e, 0x6d5222a1e0e1,                 \
    0x5fc9ed719d5ae0e1)                                                        \
  X(sqrt, 0x72acb5441bfb, 0x5f767b569b0f1bfb, 0x72a9188e29fb,                  \
    0x5feea346b72529fb)                                                        \
  X(divide, 0x81ccd0c6b1f8, 0x807a43499b39b1f8, 0x804112473ca5,                \
    0x7ff655acdf80bca5)

#define DEFINE(NAME, ...)                                                      \
  struct Single_##NAME {                                                       \
    template <typename T>                                                      \
    __device__ T operator()(T a) const {                                       \
      return h##NAME(a);                                                       \
    }                                                                          \
  };                                                                           \
  struct Pair_##NAME {                                                         \
    template <typename T>                                                      \
    __device__ T operator()(T a) const {                                       \
      return h2##NAME(a);                                                      \
    }                                                                          \
  };
FUNCTIONS(DEFINE)

int main() {
  int wrong = 0;
#define CHECK(NAME, HALF, HALVES, BFLOAT, BFLOATS)                             \
  wrong += check<half>(#NAME " of half", HALF, Single_##NAME());               \
  wrong += check<half2>(#NAME " of half2", HALVES, Pair_##NAME());             \
  wrong += check<nv_bfloat16>(#NAME " of bfloat16", BFLOAT, Single_##NAME());  \
  wrong += check<nv_bfloat162>(#NAME " of bfloat162", BFLOATS, Pair_##NAME());
  FUNCTIONS(CHECK)
  return wrong != 0;
}
