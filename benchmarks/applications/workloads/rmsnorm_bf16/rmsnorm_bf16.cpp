#include "bench.h"

namespace {
struct Bf16 {
  Bf16() = default;
  explicit Bf16(float x) {
    const uint32_t u = __builtin_bit_cast(uint32_t, x);
    bits = (u + 0x7fff + (u >> 16 & 1)) >> 16;
  }
  operator float() const {
    return __builtin_bit_cast(float, uint32_t(bits) << 16);
  }
  uint16_t bits;
};
} // namespace

static void rmsnorm(const Bf16 *input, Bf16 *residual, const Bf16 *weight,
                    Bf16 *out, int tokens, int hidden, float epsilon) {
#pragma omp parallel for
  for (int row = 0; row < tokens * hidden; row += hidden) {
    const Bf16 *x = input + row;
    Bf16 *r = residual + row, *y = out + row;
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int i = 0; i < hidden; i++) {
      r[i].bits = Bf16(x[i] + r[i]).bits;
      squares += r[i] * r[i];
    }
    const float scale = 1 / std::sqrt(squares / hidden + epsilon);
    for (int i = 0; i < hidden; i++)
      y[i].bits = Bf16(Bf16(r[i] * scale) * weight[i]).bits;
  }
}

WORKLOAD(rmsnorm_bf16) {
  const int tokens = 2048, hidden = 4096, n = tokens * hidden;
  const float epsilon = 1e-5f;
  auto input = w.input<Bf16>(n, uniform(1, -2, 2));
  auto residual = w.inout<Bf16>("residual", n, uniform(2, -4, 4));
  auto weight = w.input<Bf16>(hidden, uniform(3, 0.5f, 1.5f));
  // The order of the sum may flip both roundings.
  auto out = w.output<Bf16>("out", n, {1.6e-2});
  w.bytes = 8.0 * n;
  w.device = [=](Device &d) {
    d.launch("rmsnorm_bf16", {tokens, 256}, input, residual, weight, out,
             hidden, epsilon);
  };
  w.native = [=] {
    rmsnorm(input, residual, weight, out, tokens, hidden, epsilon);
  };
}
