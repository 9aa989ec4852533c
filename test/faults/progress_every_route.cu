// A wait ends, however the awaited value reaches the loop's exit. All blocks
// wait for the last, and then all warps of a block for its last.
#include "parts/check.h"
#include <cuda_pipeline.h>

enum Route {
  Shuffle,
  Vote,
  BarrierVote,
  Shared,
  SharedAtomic,
  Local,
  Global,
  Ring,
  Call,
  Address,
  InnerLoop,
  Step,
  Copy,
  Float
};

__device__ __noinline__ int recurse(volatile int *flag, int depth) {
  return depth ? recurse(flag, depth - 1) * depth : *flag;
}

template <Route R>
__device__ void await(volatile int *flag, int *scratch, int zero) {
  __shared__ int box[64];
  int own[8] = {}, *mine = scratch + blockIdx.x * blockDim.x + threadIdx.x;
  box[threadIdx.x] = 0;
  for (int seen = 0, turn = 0; !seen; turn ^= 768) {
    if (R == Shuffle)
      seen = __shfl_sync(~0u, threadIdx.x % 32 == 3 ? *flag : 0, 3);
    if (R == Vote)
      seen = __any_sync(~0u, *flag);
    if (R == BarrierVote)
      seen = __syncthreads_or(threadIdx.x == 40 && *flag);
    if (R == Shared)
      box[threadIdx.x + zero] = *flag, seen = box[threadIdx.x];
    if (R == SharedAtomic)
      atomicOr(&box[threadIdx.x + zero], *flag), seen = box[threadIdx.x];
    if (R == Local)
      own[*flag & 7] = 1, seen = own[1 + zero];
    if (R == Global)
      mine[zero] = *flag, seen = *mine;
    if (R == Ring)
      mine[2048 + turn + zero] = *flag, seen = mine[2048 + turn];
    if (R == Call)
      seen = recurse(flag, zero + 2);
    if (R == Address)
      seen = scratch[1024 + *flag];
    if (R == InnerLoop)
      for (int i = 0; i < *flag; i++)
        own[i & 7]++, seen += own[zero];
    if (R == Step)
      for (int i = 0; i < 3; i += *flag)
        seen = 1;
    if (R == Float)
      seen = sqrtf(*flag) > 0.5f;
    if (R == Copy) {
      __pipeline_memcpy_async(&box[threadIdx.x], (int *)flag, 4);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __threadfence();
      seen = box[threadIdx.x];
    }
  }
}

template <Route R>
__global__ void blocks(int *flag, int *scratch, int zero) {
  if (blockIdx.x == gridDim.x - 1)
    atomicExch(flag, 1);
  else
    await<R>(flag, scratch, zero);
  atomicAdd(flag + 1, 1);
}
template <Route R>
__global__ void warps(int *flag, int *scratch, int zero) {
  if (threadIdx.x >= 32)
    atomicExch(flag, 1);
  else
    await<R>(flag, scratch, zero);
  atomicAdd(flag + 1, 1);
}

static int finishers(void (*kernel)(int *, int *, int), int grid) {
  int *memory;
  OK(cudaMallocManaged(&memory, 16384));
  memset(memory, 0, 16384);
  memory[64 + 1025] = 1;
  kernel<<<grid, 64>>>(memory, memory + 64, 0);
  OK(cudaDeviceSynchronize());
  return memory[1];
}
#define ROUTE(R)                                                               \
  CASE(by##R) {                                                                \
    IS(finishers(blocks<R>, 12), 12 * 64, "observed");                         \
    if (R != BarrierVote)                                                      \
      IS(finishers(warps<R>, 1), 64, "observed");                              \
  }
ROUTE(Shuffle);
ROUTE(Vote);
ROUTE(BarrierVote);
ROUTE(Shared);
ROUTE(SharedAtomic);
ROUTE(Local);
ROUTE(Global);
ROUTE(Ring);
ROUTE(Call);
ROUTE(Address);
ROUTE(InnerLoop);
ROUTE(Step);
ROUTE(Copy);
ROUTE(Float);
