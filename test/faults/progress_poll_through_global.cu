// A cooperative grid whose blocks wait for each other ends, also if the polled
// value passes through global memory.
__global__ void meet(int *arrived, int *seen) {
  if (threadIdx.x == 0)
    atomicAdd(arrived, 1);
  int count;
  do {
    if (threadIdx.x == 0)
      seen[blockIdx.x] = atomicAdd(arrived, 0);
    __syncthreads();
    count = seen[blockIdx.x];
    __syncthreads();
  } while (count < gridDim.x);
}
int main() {
  int *arrived, *seen, units;
  cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
  cudaMalloc(&arrived, 4);
  cudaMemset(arrived, 0, 4);
  cudaMalloc(&seen, 16 * units);
  void *arguments[] = {&arrived, &seen};
  return cudaLaunchCooperativeKernel((void *)meet, 4 * units, 64, arguments) ||
         cudaDeviceSynchronize();
}
