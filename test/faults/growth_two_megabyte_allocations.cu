// 200 filled allocations of 2 MiB take under 500 MiB of RAM, with transparent
// huge pages too.
#include <cstdio>
#include <sys/resource.h>
int main() {
  void *p;
  for (int i = 0; i < 200; i++)
    if (cudaMalloc(&p, 2 << 20) || cudaMemset(p, 1, 2 << 20))
      return 2;
  cudaDeviceSynchronize();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld MiB for 400\n", usage.ru_maxrss >> 10);
  return usage.ru_maxrss >> 10 > 500;
}
