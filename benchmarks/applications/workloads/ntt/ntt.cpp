#include "bench.h"

using Wide = unsigned __int128;
constexpr int kLog = 12, kPoints = 1 << kLog, kBatch = 256;
constexpr uint64_t kPrime = (1ull << 60) - (1 << 18) + 1;

static void transform(const uint64_t *in, uint64_t *out, const uint64_t *roots,
                      uint64_t q) {
#pragma omp parallel for
  for (int b = 0; b < kBatch; b++) {
    uint64_t *values = out + b * kPoints;
    std::copy_n(in + b * kPoints, kPoints, values);
    for (int groups = 1, gap = kPoints / 2; gap; groups *= 2, gap /= 2)
      for (int group = 0; group < groups; group++) {
        const uint64_t root = roots[2 * (groups + group)],
                       quotient = roots[2 * (groups + group) + 1];
      // There is no vector form of the high product.
#pragma clang loop vectorize(disable)
        for (int i = 2 * group * gap; i < (2 * group + 1) * gap; i++) {
          const uint64_t x = std::min(values[i], values[i] - 2 * q),
                         y = values[i + gap];
          const uint64_t product =
              y * root - uint64_t(Wide(y) * quotient >> 64) * q;
          values[i] = x + product;
          values[i + gap] = x - product + 2 * q;
        }
      }
    for (int i = 0; i < kPoints; i++) {
      const uint64_t x = std::min(values[i], values[i] - 2 * q);
      values[i] = std::min(x, x - q);
    }
  }
}

static uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2, base = Wide(base) * base % kPrime)
    if (exponent % 2)
      result = Wide(result) * base % kPrime;
  return result;
}

WORKLOAD(ntt) {
  uint64_t psi = 0; // of order 2N
  for (uint64_t g = 2; g < 100 && power(psi, kPoints) != kPrime - 1; g++)
    psi = power(g, (kPrime - 1) / (2 * kPoints));
  auto roots = w.input<uint64_t>(2 * kPoints, [=](size_t i) {
    int reversed = 0;
    for (int bit = 0; bit < kLog; bit++)
      reversed |= (i / 2 >> bit & 1) << (kLog - 1 - bit);
    const uint64_t root = power(psi, reversed);
    return i % 2 ? uint64_t((Wide(root) << 64) / kPrime) : root;
  });
  auto in = w.input<uint64_t>(kBatch * kPoints, [](size_t i) {
    return (uint64_t(random_u32(1, i)) << 32 | random_u32(2, i)) % kPrime;
  });
  auto out = w.output<uint64_t>("out", kBatch * kPoints);
  w.device = [=](Device &d) {
    d.launch("ntt", {kBatch, 512}, in, out, roots, kPrime);
  };
  w.native = [=] { transform(in, out, roots, kPrime); };
}
