// Small allocations of each kind take memory, addresses and mapped areas in
// proportion to their size.
#include "parts/check.h"
#include <fstream>

__global__ void count(int *p) { atomicAdd(p, 1); }

// In megabytes.
static long readStatus(const std::string &key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; getline(status, line);)
    if (!line.rfind(key, 0))
      return atol(line.c_str() + key.size() + 1) >> 10;
  abort();
}
static long countAreas() {
  std::ifstream maps("/proc/self/maps");
  long areas = 0;
  for (std::string line; getline(maps, line);)
    areas++;
  return areas;
}

template <typename Allocate, typename Free>
static void allocateMany(size_t number, Allocate allocate, Free release) {
  std::vector<int *> all(number);
  OK(cudaFree(0));
  long addresses = readStatus("VmSize"), memory = readStatus("VmRSS"),
       areas = countAreas();
  for (int *&p : all)
    OK(allocate(&p, 64));
  for (size_t i = 0; i < number; i += 2)
    OK(release(all[i]));
  OK(cudaDeviceSynchronize());
  IS(readStatus("VmSize") - addresses < 512 + number / 1000, 1,
     "docs/runtime.md");
  IS(readStatus("VmRSS") - memory < 64 + number / 1000, 1, "docs/runtime.md");
  IS(countAreas() - areas < 2000, 1, "docs/runtime.md");
  int total = 0;
  OK(cudaMemcpy(all.back(), &total, 4, cudaMemcpyDefault));
  count<<<64, 64>>>(all.back());
  OK(cudaMemcpy(&total, all.back(), 4, cudaMemcpyDefault));
  IS(total, 4096, "a launch works");
}

CASE(device) {
  allocateMany(
      1000000, [](int **p, size_t bytes) { return cudaMalloc(p, bytes); },
      cudaFree);
}
CASE(pinned) {
  allocateMany(
      200000, [](int **p, size_t bytes) { return cudaMallocHost(p, bytes); },
      cudaFreeHost);
}
CASE(managed) {
  allocateMany(
      200000, [](int **p, size_t bytes) { return cudaMallocManaged(p, bytes); },
      cudaFree);
}
CASE(pooled) {
  allocateMany(
      200000,
      [](int **p, size_t bytes) { return cudaMallocAsync(p, bytes, 0); },
      [](int *p) { return cudaFreeAsync(p, 0); });
}
