#include <omp.h>

#include <numeric>

#include "bench.h"

// Each thread sums its share, and then scans it.
static void exclusive_sum(const unsigned *in, unsigned *out, int n) {
  std::vector<unsigned> sums(omp_get_max_threads());
#pragma omp parallel
  {
    const long self = omp_get_thread_num(), threads = omp_get_num_threads();
    const long begin = n * self / threads, end = n * (self + 1) / threads;
    sums[self] = std::accumulate(in + begin, in + end, 0u);
#pragma omp barrier
    std::exclusive_scan(in + begin, in + end, out + begin,
                        std::accumulate(&sums[0], &sums[self], 0u));
  }
}

WORKLOAD(cub_scan) {
  const int n = 6'000'000, count = ceil_div(n, 128 * 15);
  auto in = w.input<unsigned>(n, integers(1, 255));
  auto out = w.output<unsigned>("out", n);
  auto tiles = w.scratch<uint64_t>(count + 32);
  w.bytes = 8.0 * n;
  w.device = [=](Device &d) {
    d.launch("reset_tiles", {ceil_div(count, 128), 128}, tiles, count);
    d.launch("scan_tiles", {count, 128}, in, out, tiles, n);
  };
  w.native = [=] { exclusive_sum(in, out, n); };
}
