extern "C" int printf(const char *, ...);

#define KERNEL                                                                 \
  __global__ void refused(int *out) {                                          \
    asm volatile("multimem.st.relaxed.gpu.b32 [%0], 1;" ::"l"(out));           \
  }

KERNEL
namespace cub {
KERNEL
}

static void waitTwice(const char *when) {
  bool first = cudaDeviceSynchronize(), second = cudaDeviceSynchronize();
  printf("%s: %d %d\n", when, first, second);
  cudaGetLastError();
}

int main() {
  refused<<<1, 1>>>(nullptr);
  waitTwice("unchecked");

  refused<<<1, 1>>>(nullptr);
  cudaGetLastError();
  waitTwice("checked");

  void *out = nullptr, *arguments[] = {&out};
  cudaLaunchKernel(refused, 1, 1, arguments);
  waitTwice("returned");

  cub::refused<<<1, 1>>>(nullptr);
  cudaGetLastError();
  waitTwice("checked by CUB");
}
