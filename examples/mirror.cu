// Replaces the first n of the 64 numbers in `data` by the last n, reversed.
// docs/walkthrough.md follows it through the compiler.

extern "C" __global__ void mirror(float *data, unsigned n) {
  __shared__ float copy[64];
  for (unsigned i = 0; i < 64; i += blockDim.x)
    copy[i + threadIdx.x] = data[i + threadIdx.x];
  __syncthreads();
  if (threadIdx.x < n)
    data[threadIdx.x] = copy[63 - threadIdx.x];
}
