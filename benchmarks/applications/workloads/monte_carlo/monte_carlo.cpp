#include "bench.h"

constexpr int kPaths = 16384, kSteps = 64;
constexpr uint64_t kSeed = 0x0123456789abcdef;
constexpr double kSpot = 100, kStrike = 95, kDrift = 4e-4, kVolatility = 0.03;

static inline double to_unit(uint32_t low, uint32_t high) {
  return (low ^ uint64_t(high) << 21) * 0x1p-53 + 0x1p-54;
}

// 32 paths side by side, so that the generator and the elementary functions are
// vector code.
static void simulate(double *sums) {
#pragma omp parallel for
  for (int group = 0; group < kPaths / 32; group++) {
    double price[32], total[32] = {}, level[32], angle[32], sine[32];
    std::fill_n(price, 32, kSpot);
    for (int step = 0; step < kSteps; step += 2) {
#pragma omp simd
      for (int i = 0; i < 32; i++) {
        uint32_t x = step, y = 0, z = group * 32 + i, w = 0;
#pragma GCC unroll 10
        for (uint32_t round = 0; round < 10; round++) {
          const uint64_t first = uint64_t(x) * 0xd2511f53u,
                         second = uint64_t(z) * 0xcd9e8d57u;
          x = uint32_t(second >> 32) ^ y ^
              (uint32_t(kSeed) + round * 0x9e3779b9u);
          z = uint32_t(first >> 32) ^ w ^
              (uint32_t(kSeed >> 32) + round * 0xbb67ae85u);
          y = second;
          w = first;
        }
        level[i] = to_unit(x, y);
        angle[i] = 2 * M_PI * to_unit(z, w);
      }
#pragma omp simd
      for (int i = 0; i < 32; i++)
        sine[i] = std::sin(angle[i]);
#pragma omp simd
      for (int i = 0; i < 32; i++) {
        const double radius = std::sqrt(-2 * std::log(level[i]));
        total[i] += price[i] *=
            std::exp(kDrift + kVolatility * radius * sine[i]);
        total[i] += price[i] *=
            std::exp(kDrift + kVolatility * radius * std::cos(angle[i]));
      }
    }
    sums[group] = 0;
    for (double t : total)
      sums[group] += std::max(t / kSteps - kStrike, 0.0);
  }
}

WORKLOAD(monte_carlo) {
  auto sums = w.output<double>("sums", kPaths / 32, {1e-11});
  w.device = [=](Device &d) {
    d.launch("monte_carlo", {kPaths / 256, 256}, sums, kSeed, kSteps, kSpot,
             kStrike, kDrift, kVolatility);
  };
  w.native = [=] { simulate(sums); };
}
