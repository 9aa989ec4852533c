// A 48-bit ripple carry has 2^48 paths through its predicates. It compiles, and
// matches the host.
__host__ __device__ bool carry(const float *p, bool c) {
#pragma unroll
  for (int j = 0; j < 48; j++) {
    bool x = p[j] > 0.5f, y = p[j + 48] > 0.5f;
    c = (x & y) | (c & x) | (c & y);
  }
  return c;
}
__global__ void add(const float *in, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = carry(in + i, i < n);
}
int main() {
  float *in;
  int *out, total = 65536;
  cudaMallocManaged(&in, 4 * (total + 96));
  cudaMallocManaged(&out, 4 * total);
  for (int i = 0; i < total + 96; i++)
    in[i] = (i * 2654435761u >> 20) / 4096.f;
  add<<<total / 256, 256>>>(in, out, 60001);
  if (cudaDeviceSynchronize())
    return 2;
  for (int i = 0; i < total; i++)
    if (out[i] != carry(in + i, i < 60001))
      return 1;
}
