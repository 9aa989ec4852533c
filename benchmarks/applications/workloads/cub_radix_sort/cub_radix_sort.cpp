#include <omp.h>

#include <array>

#include "bench.h"

// One stable pass: each thread counts its share, and then scatters it.
static void sort_pass(const unsigned *keys, const unsigned *values,
                      unsigned *keys_out, unsigned *values_out, int n,
                      int shift) {
  std::vector<std::array<int, 256>> counts(omp_get_max_threads());
#pragma omp parallel
  {
    const int self = omp_get_thread_num();
    std::array<int, 256> next{};
#pragma omp for schedule(static) nowait
    for (int i = 0; i < n; i++)
      next[keys[i] >> shift & 255]++;
    counts[self] = next;
#pragma omp barrier
    for (int digit = 0, total = 0; digit < 256; digit++)
      for (int t = 0; t < int(counts.size()); t++) {
        if (t == self)
          next[digit] = total;
        total += counts[t][digit];
      }
#pragma omp for schedule(static)
    for (int i = 0; i < n; i++) {
      const unsigned key = keys[i];
      const int to = next[key >> shift & 255]++;
      keys_out[to] = key;
      values_out[to] = values[i];
    }
  }
}

WORKLOAD(cub_radix_sort) {
  const int n = 1'000'000, tiles = ceil_div(n, 384 * 21);
  auto keys = w.inout<unsigned>("keys", n, integers(1));
  auto values = w.inout<unsigned>("values", n, [](size_t i) { return i; });
  auto other_keys = w.scratch<unsigned>(n),
       other_values = w.scratch<unsigned>(n);
  auto bins = w.state<unsigned>(4 * 256, zeros());
  auto lookback = w.state<int>(4 * tiles * 256, zeros()),
       tickets = w.state<int>(4, zeros());
  w.device = [=](Device &d) {
    d.launch("count_digits", {64, 128}, bins, keys, n);
    d.launch("scan_bins", {4, 256}, bins);
    for (int pass = 0; pass < 4; pass += 2) {
      d.launch("onesweep", {tiles, 384}, lookback, tickets, bins, other_keys,
               keys, other_values, values, n, pass);
      d.launch("onesweep", {tiles, 384}, lookback, tickets, bins, keys,
               other_keys, values, other_values, n, pass + 1);
    }
  };
  w.native = [=] {
    for (int shift = 0; shift < 32; shift += 16) {
      sort_pass(keys, values, other_keys, other_values, n, shift);
      sort_pass(other_keys, other_values, keys, values, n, shift + 8);
    }
  };
}
