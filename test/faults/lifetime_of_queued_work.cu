// Queued work can use what the program destroys meanwhile. On a GPU that is a
// race, which small programs mostly win; here their kernels would not have
// started yet. This one makes sure to lose it, so it fails on a GPU.
#include "parts/hold.h"

__global__ void fetch(cudaTextureObject_t texture, int *result) {
  *result = tex1Dfetch<int>(texture, 0);
}

CASE(destroyed_while_in_use) {
  int *d, *scratch, *result, seven = 7;
  OK(cudaMalloc(&d, 256));
  OK(cudaMallocHost(&result, 4));
  OK(cudaMallocAsync(&scratch, 4, 0));
  OK(cudaMemcpy(d, &seven, 4, cudaMemcpyHostToDevice));
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {d, cudaCreateChannelDesc<int>(), 256};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  hold(0, kUntilLetGo);
  fetch<<<1, 1>>>(texture, scratch);
  OK(cudaMemcpyAsync(result, scratch, 4, cudaMemcpyDeviceToHost));
  OK(cudaDestroyTextureObject(texture));
  OK(cudaFree(scratch));
  letGo();
  IS(*result, 7, "docs/runtime.md");
}
