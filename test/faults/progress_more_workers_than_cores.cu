// env: PTXJIT_THREADS=16
// Blocks that wait for each other end, though all the workers share one core.
#include "parts/check.h"
#include <sched.h>

// Each block takes a ticket, waits for the total of the block before it, and
// publishes its own.
__global__ void chain(volatile int *total) {
  if (threadIdx.x)
    return;
  int id = atomicAdd((int *)total, 1), before = 0;
  if (id)
    while (!(before = total[id]))
      ;
  total[id + 1] = before + 1;
}

// All blocks meet, again and again.
__global__ void meet(volatile int *arrivals, int rounds) {
  for (int round = 1; round <= rounds; round++) {
    if (threadIdx.x == 0) {
      atomicAdd((int *)arrivals, 1);
      while (*arrivals < round * gridDim.x)
        ;
    }
    __syncthreads();
  }
}

static int *prepare(int words) {
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  OK(sched_setaffinity(0, sizeof one, &one));
  int *data;
  OK(cudaMalloc(&data, 4 * words));
  OK(cudaMemset(data, 0, 4 * words));
  return data;
}
static int fetch(int *word) {
  int value = 0;
  OK(cudaMemcpy(&value, word, 4, cudaMemcpyDeviceToHost));
  return value;
}

CASE(chained_scan) {
  constexpr int kBlocks = 200000;
  int *total = prepare(kBlocks + 1);
  chain<<<kBlocks, 32>>>(total);
  IS(fetch(total + kBlocks), kBlocks, "one for each block");
}

CASE(grid_barrier) {
  constexpr int kBlocks = 16, kRounds = 10000;
  int *arrivals = prepare(1);
  meet<<<kBlocks, 32>>>(arrivals, kRounds);
  IS(fetch(arrivals), kBlocks * kRounds, "one for each block and round");
}
