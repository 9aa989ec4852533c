extern "C" int printf(const char *, ...);

extern "C" __global__ void answer(int *out) { *out = 42; }

int main(int count, char **) {
  if (count > 1)
    return !printf("usage\n");
  int *out = nullptr;
  if (cudaMallocManaged(&out, sizeof *out) == cudaSuccess)
    answer<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  cudaError_t error = cudaGetLastError();
  printf("%s %d\n", cudaGetErrorName(error), out ? *out : 0);
}
