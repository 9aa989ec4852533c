// Waits for other threads end, and 128-bit accesses are made in one piece.
#include "parts/hold.h"

constexpr int kTries = 1 << 24;
__device__ void pause(unsigned long long ns) {
  for (unsigned long long start = now(); now() - start < ns;) {
  }
}
enum Way {
  FenceAndCg,
  FenceAndPlain,
  Volatile,
  SyncwarpAndPlain,
  BarrierAndPlain
};
template <Way W>
__device__ int look(int *flag) {
  if (W == FenceAndCg || W == FenceAndPlain)
    __threadfence_block();
  if (W == SyncwarpAndPlain)
    __syncwarp(1);
  if (W == BarrierAndPlain)
    __syncthreads();
  return W == FenceAndPlain || W >= SyncwarpAndPlain ? *flag
         : W == Volatile                             ? *(volatile int *)flag
                                                     : __ldcg(flag);
}
// Block 1 waits for block 0, as the look-back of a single-pass scan does.
template <Way W>
__global__ void lookBack(int *p) {
  if (blockIdx.x == 0) {
    pause(20000000);
    __stcg(p, 1);
    return;
  }
  int seen = 0;
  for (int i = 0; i < kTries && !seen; i++)
    seen = look<W>(p);
  p[1] = seen;
}
// Warp 0 waits for warp 1.
template <Way W>
__global__ void inBlock(int *p) {
  __shared__ int flag;
  if (threadIdx.x == 0)
    flag = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    pause(1000000);
    flag = 1;
    __threadfence_block();
  }
  if (threadIdx.x != 0)
    return;
  int seen = 0;
  for (int i = 0; i < kTries && !seen; i++)
    seen = look<W>(&flag);
  p[1] = seen;
}
static int *d;
static int result(void (*kernel)(int *), int blocks, int threads,
                  int sharedBytes = 0) {
  int host[2] = {};
  if (!d)
    OK(cudaMalloc(&d, 256));
  OK(cudaMemset(d, 0, 256));
  kernel<<<blocks, threads, sharedBytes>>>(d);
  OK(cudaMemcpy(host, d, 8, cudaMemcpyDeviceToHost));
  return host[1];
}

CASE(polling) {
  IS(result(lookBack<Volatile>, 2, 1), 1, "PTX manual: volatile");
  IS(result(lookBack<FenceAndCg>, 2, 1), 1, "observed");
  IS(result(inBlock<SyncwarpAndPlain>, 1, 64), 1, "observed");
  IS(result(inBlock<Volatile>, 1, 64), 1, "PTX manual: volatile");
  IS(result(inBlock<FenceAndPlain>, 1, 64), 1, "observed");
}

// Block 0 stores equal halves, and block 1 counts the loads whose halves
// differ.
__global__ void wide(int *p) {
  volatile int *reading = p + 2;
  int *cell = p + 32, torn = 0;
  unsigned long long start = now(), low, high;
  for (unsigned long long i = 0; i % 1024 || now() - start < 400000000; i++)
    if (blockIdx.x == 0) {
      asm volatile("{ .reg .b128 v; mov.b128 v, {%1, %1}; st.relaxed.gpu.b128 "
                   "[%0], v; }" ::"l"(cell),
                   "l"(i)
                   : "memory");
    } else {
      asm volatile(
          "{ .reg .b128 v; ld.relaxed.gpu.b128 v, [%2]; mov.b128 {%0, %1}, v; }"
          : "=l"(low), "=l"(high)
          : "l"(cell)
          : "memory");
      torn += low != high;
    }
  if (blockIdx.x == 1)
    p[1] = torn, *reading = 1;
}
CASE(wide_accesses) {
  is("torn ld.relaxed.b128", result(wide, 2, 1), 0,
     "PTX manual: a scalar access is single-copy atomic");
}
