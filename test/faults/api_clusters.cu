// flags: -lcuda -arch=compute_90
// env: PTXJIT_DEVICE=sm_90
// The attributes, the occupancy and the graphs of launches with clusters.
#include "parts/check.h"
#include <cooperative_groups.h>
#include <cuda.h>

namespace cg = cooperative_groups;

__managed__ int seen[32];

__device__ void passRanks() {
  __shared__ int rank;
  cg::cluster_group cluster = cg::this_cluster();
  rank = cluster.block_rank();
  cluster.sync();
  seen[blockIdx.x] = *cluster.map_shared_rank(&rank, cluster.num_blocks() - 1);
  cluster.sync();
}
__global__ void plain() { passRanks(); }
__global__ void __cluster_dims__(2) pairs() { passRanks(); }
__global__ void __launch_bounds__(64, 1, 4) bounded() { passRanks(); }

struct Launch : cudaLaunchConfig_t {
  Launch(unsigned grid, unsigned cluster, unsigned threads = 32)
      : cudaLaunchConfig_t{grid, threads, 0, nullptr, &shape, cluster != 0} {
    shape.id = cudaLaunchAttributeClusterDimension;
    shape.val.clusterDim = {cluster, 1, 1};
  }
  cudaLaunchAttribute shape;
};

/// The blocks in a cluster, or minus the error.
static int run(void (*kernel)(), const Launch &launch) {
  if (cudaError_t error = cudaLaunchKernelEx(&launch, kernel))
    return -error;
  OK(cudaDeviceSynchronize());
  return seen[0] + 1;
}

static int getLargest(void (*kernel)(), const Launch &launch) {
  int blocks = 0;
  cudaError_t error =
      cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &launch);
  return error ? -error : blocks;
}

/// Whether there is room for a cluster, or minus the error.
static int hasRoom(void (*kernel)(), const Launch &launch) {
  int clusters = 0;
  cudaError_t error =
      cudaOccupancyMaxActiveClusters(&clusters, kernel, &launch);
  return error ? -error : clusters > 0;
}

CASE(attributes) {
  int value = 0;
  OK(cudaDeviceGetAttribute(&value, cudaDevAttrClusterLaunch, 0));
  SEEN(value, 1);
  cudaFuncAttributes found;
  OK(cudaFuncGetAttributes(&found, pairs));
  SEEN(found.clusterDimMustBeSet, 1);
  SEEN(found.requiredClusterWidth, 2);
  SEEN(found.requiredClusterDepth, 1);
  OK(cudaFuncGetAttributes(&found, plain));
  SEEN(found.clusterDimMustBeSet, 0);
  SEEN(found.requiredClusterWidth, 0);
  SEEN(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 4),
       cudaErrorInvalidValue);
  SEEN(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 2),
       cudaSuccess);
  SEEN(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterWidth, -1),
       cudaErrorInvalidValue);
  SEEN(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterDimMustBeSet, 1),
       cudaErrorInvalidValue);
  SEEN(cudaFuncSetAttribute(
           plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 3),
       cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed,
                          1));
  OK(cudaFuncGetAttributes(&found, plain));
  SEEN(found.nonPortableClusterSizeAllowed, 1);
}

CASE(shapes) {
  SEEN(run(plain, {8, 0}), 1);
  SEEN(run(plain, {8, 4}), 4);
  SEEN(run(pairs, {8, 0}), 2);
  SEEN(run(pairs, {8, 1}), -cudaErrorInvalidClusterSize);
  SEEN(run(pairs, {3, 0}), -cudaErrorInvalidClusterSize);
  SEEN(run(plain, {9, 9}), -cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed,
                          1));
  SEEN(run(plain, {9, 9}), 9);
  SEEN(run(plain, {17, 17}), -cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterWidth, 4));
  SEEN(run(plain, {8, 0}), -cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterHeight, 1));
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterDepth, 1));
  SEEN(run(plain, {8, 0}), 4);
  SEEN(run(plain, {8, 2}), -cudaErrorInvalidClusterSize);
}

CASE(occupancy) {
  SEEN(getLargest(plain, {16, 0}), 8);
  SEEN(getLargest(plain, {3, 2}), -cudaErrorInvalidClusterSize);
  SEEN(getLargest(plain, {0, 0}), -cudaErrorInvalidValue);
  SEEN(getLargest(pairs, {16, 0}), 8);
  SEEN(getLargest(bounded, {16, 0}), 8);
  SEEN(getLargest(plain, {16, 0, 0}), -cudaErrorInvalidValue);
  SEEN(hasRoom(plain, {16, 8}), 1);
  SEEN(hasRoom(plain, {0, 8}), -cudaErrorInvalidValue);
  SEEN(hasRoom(plain, {3, 2}), -cudaErrorInvalidClusterSize);
  SEEN(hasRoom(plain, {16, 0}), 0);
  SEEN(hasRoom(plain, {16, 16}), -cudaErrorInvalidClusterSize);
  SEEN(hasRoom(plain, {16, 2, 0}), -cudaErrorInvalidValue);
  SEEN(hasRoom(pairs, {16, 0}), 1);
  SEEN(hasRoom(pairs, {16, 4}), -cudaErrorInvalidClusterSize);
  OK(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed,
                          1));
  SEEN(getLargest(plain, {16, 0}), 16);
  SEEN(hasRoom(plain, {16, 16}), 1);
}

CASE(graphs) {
  Launch launch(8, 4);
  cudaGraph_t graph;
  OK(cudaStreamCreate(&launch.stream));
  OK(cudaStreamBeginCapture(launch.stream, cudaStreamCaptureModeGlobal));
  OK(cudaLaunchKernelEx(&launch, plain));
  OK(cudaStreamEndCapture(launch.stream, &graph));
  cudaGraphNode_t node;
  size_t count = 1;
  OK(cudaGraphGetNodes(graph, &node, &count));
  cudaLaunchAttributeValue value;
  OK(cudaGraphKernelNodeGetAttribute(node, launch.shape.id, &value));
  SEEN(value.clusterDim.x, 4);

  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  auto replay = [&] {
    OK(cudaGraphLaunch(executable, launch.stream));
    OK(cudaDeviceSynchronize());
    return seen[0] + 1;
  };
  SEEN(replay(), 4);
  value.clusterDim.x = 3;
  SEEN(cudaGraphKernelNodeSetAttribute(node, launch.shape.id, &value),
       cudaErrorInvalidClusterSize);
  value.clusterDim.x = 2;
  SEEN(cudaGraphKernelNodeSetAttribute(node, launch.shape.id, &value),
       cudaSuccess);
  OK(cudaGraphInstantiate(&executable, graph));
  SEEN(replay(), 2);
}

CASE(maps) {
  alignas(128) static char room[256];
  auto *map = reinterpret_cast<CUtensorMap *>(room);
  auto encode = [](CUtensorMap *map, void *address, int type = 0,
                   int swizzle = 0) {
    cuuint64_t extent = 128, stride = 128;
    cuuint32_t box = 128, step = 1;
    return cuTensorMapEncodeTiled(map, CUtensorMapDataType(type), 1, address,
                                  &extent, &stride, &box, &step, {},
                                  CUtensorMapSwizzle(swizzle), {}, {});
  };
  OK(cuInit(0));
  SEEN(encode(map, room), CUDA_ERROR_INVALID_CONTEXT);
  OK(cudaFree(0));
  SEEN(encode(map, room), CUDA_SUCCESS);
  SEEN(encode(map, nullptr), CUDA_SUCCESS);
  SEEN(encode(nullptr, room), CUDA_ERROR_INVALID_VALUE);
  SEEN(encode(reinterpret_cast<CUtensorMap *>(room + 16), room), CUDA_SUCCESS);
  SEEN(encode(map, room, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B),
       CUDA_ERROR_INVALID_VALUE);
  SEEN(encode(map, room, 0, CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B),
       CUDA_ERROR_INVALID_VALUE);
  OK(encode(map, room));
  SEEN(cuTensorMapReplaceAddress(map, room + 8), CUDA_ERROR_INVALID_VALUE);
  SEEN(cuTensorMapReplaceAddress(map, nullptr), CUDA_ERROR_INVALID_VALUE);
}
