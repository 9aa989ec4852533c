// As bugs.cu, for Hopper's asynchronous instructions. `hopper NAME fixed` runs
// the same kernel without its bug, which must give no report.

#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cuda/ptx>
#include <map>
#include <string>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

constexpr int kThreads = 128;
constexpr uint32_t kBytes = kThreads * sizeof(int);

struct Stage {
  __device__ void prepare() {
    if (threadIdx.x == 0)
      ptx::mbarrier_init(&barrier, 1);
    ptx::fence_proxy_async();
    __syncthreads();
  }
  __device__ void expect(uint32_t bytes) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, bytes);
  }
  __device__ void load(const int *data) {
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, data, +kBytes, &barrier);
  }
  __device__ void store(int *data) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, data, tile, +kBytes);
    ptx::cp_async_bulk_commit_group();
  }
  __device__ void wait(uint32_t phase) {
    while (!ptx::mbarrier_try_wait_parity(&barrier, phase))
      continue;
  }
  __device__ void fill(bool fences) {
    tile[threadIdx.x] = 0x3c003c00;
    if (fences)
      ptx::fence_proxy_async();
    __syncthreads();
  }
  /// Starts to multiply ones by the first 256 bytes of the tile.
  __device__ void multiply(float (&sums)[4]) {
    uint64_t descriptor = __cvta_generic_to_shared(tile) >> 4 | 8 << 16;
    asm volatile("wgmma.fence.sync.aligned;\n"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, %5, 1, 1, 1, 0;\n"
                 "wgmma.commit_group.sync.aligned;"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(0x3c003c00), "l"(descriptor)
                 : "memory");
  }

  alignas(128) int tile[kThreads];
  uint64_t barrier;
};

__device__ void awaitProducts(float &sum) { asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sum)::"memory"); }

__shared__ Stage stage;

__global__ void earlyRead(int *data, bool fixed) {
  stage.prepare();
  if (threadIdx.x == 0)
    stage.expect(kBytes), stage.load(data);
  if (fixed)
    stage.wait(0);
  __syncthreads();
  data[kThreads + threadIdx.x] = stage.tile[threadIdx.x]; // BUG early race: A tile is read before its mbarrier completes
  stage.wait(0);
}

__global__ void earlyReload(int *data, bool fixed) {
  stage.prepare();
  if (threadIdx.x == 0)
    stage.expect(kBytes), stage.load(data);
  stage.wait(0);
  __syncthreads();
  data[kThreads + threadIdx.x] = stage.tile[threadIdx.x]; // BUG reload race: A copy overwrites a tile that warps still read
  if (fixed)
    __syncthreads();
  if (threadIdx.x == 0)
    stage.expect(kBytes), stage.load(data), stage.wait(1);
}

__global__ void underStore(int *data, bool fixed) {
  stage.fill(true);
  if (threadIdx.x == 0)
    stage.store(data);
  if (fixed)
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  __syncthreads();
  stage.tile[threadIdx.x] = 2; // BUG store race: A tile is overwritten while a copy reads it
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

__global__ void underProduct(int *data, bool fixed) {
  float sums[4] = {};
  stage.fill(true);
  stage.multiply(sums);
  if (fixed)
    awaitProducts(sums[0]);
  __syncthreads();
  stage.tile[threadIdx.x] = 2; // BUG product race: A tile is overwritten while a `wgmma` reads it
  awaitProducts(sums[0]);
  data[threadIdx.x] = sums[0];
}

__global__ void earlySum(int *data, bool fixed) {
  float sums[4] = {};
  stage.fill(true);
  stage.multiply(sums);
  if (fixed)
    awaitProducts(sums[0]);
  data[threadIdx.x] = sums[0]; // BUG sum race: An accumulator is read before `wgmma.wait_group`
  awaitProducts(sums[0]);
}

__global__ void noFence(int *data, bool fixed) {
  stage.fill(fixed);
  if (threadIdx.x == 0)
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, data, stage.tile, +kBytes); // BUG fence race: A copy reads what threads wrote, with no proxy fence
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}

__global__ void wrongCount(int *data, bool fixed) {
  stage.prepare();
  if (threadIdx.x == 0)
    stage.expect(fixed ? kBytes : 2 * kBytes), stage.load(data);
  while (!ptx::mbarrier_try_wait_parity(&stage.barrier, 0)) // BUG count sync: An mbarrier expects more bytes than are copied
    continue;
}

__global__ void __cluster_dims__(2) earlyExit(int *data, bool fixed) {
  cg::cluster_group cluster = cg::this_cluster();
  stage.tile[threadIdx.x] = 1;
  cluster.sync();
  if (blockIdx.x == 0)
    data[threadIdx.x] = cluster.map_shared_rank(stage.tile, 1)[threadIdx.x]; // BUG exit race: A block exits while another reads its shared memory
  if (fixed)
    cluster.sync();
}

__global__ void __cluster_dims__(2) betweenBlocks(int *data, bool fixed) {
  cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  cluster.map_shared_rank(stage.tile, blockIdx.x ^ 1)[threadIdx.x] = 1;
  if (fixed)
    cluster.sync();
  data[blockIdx.x * kThreads + threadIdx.x] = stage.tile[threadIdx.x]; // BUG peer race: A missing `cluster.sync()`
  cluster.sync();
}

int main(int argc, char **argv) {
  const std::map<std::string, void (*)(int *, bool)> kernels = {
      {"early", earlyRead}, {"reload", earlyReload}, {"store", underStore},
      {"product", underProduct}, {"sum", earlySum}, {"fence", noFence},
      {"count", wrongCount}, {"exit", earlyExit}, {"peer", betweenBlocks}};
  if (argc < 2 || !kernels.count(argv[1]))
    return std::puts("usage: hopper NAME [fixed]"), 2;
  auto kernel = kernels.at(argv[1]);
  int *data;
  cudaMalloc(&data, 2 * kBytes);
  cudaMemset(data, 0, 2 * kBytes);
  kernel<<<kernel == earlyExit || kernel == betweenBlocks ? 2 : 1, kThreads>>>(data, argc > 2);
  return cudaDeviceSynchronize() != cudaSuccess;
}
