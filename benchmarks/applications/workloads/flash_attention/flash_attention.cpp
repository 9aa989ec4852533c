#include "bench.h"

using Half = _Float16;
constexpr int kHeads = 8, kLength = 1024, kWidth = 64, kRows = 4, kColumns = 16;
constexpr float kScale = 0.125f;
typedef float Row
    __attribute__((vector_size(4 * kColumns), aligned(4), may_alias));

// A 4x16 tile of a product, in registers. `panel` is depth x 16.
static inline void tile(const float *a, int a_pitch, const float *panel,
                        int depth, float *c, int c_pitch) {
  Row acc[kRows] = {};
  for (int k = 0; k < depth; k++)
    for (int i = 0; i < kRows; i++)
      acc[i] += a[i * a_pitch + k] * reinterpret_cast<const Row *>(panel)[k];
  for (int i = 0; i < kRows; i++)
    *reinterpret_cast<Row *>(c + i * c_pitch) = acc[i];
}

static void attend(const Half *Q, const Half *K, const Half *V, Half *out) {
  std::vector<float> keys(kLength * kWidth), values(kLength * kWidth);
  for (int j = 0; j < kLength; j++)
    for (int x = 0; x < kWidth; x++) {
      keys[(j / kColumns * kWidth + x) * kColumns + j % kColumns] =
          K[j * kWidth + x];
      values[(x / kColumns * kLength + j) * kColumns + x % kColumns] =
          V[j * kWidth + x];
    }
  for (int i0 = 0; i0 < kLength; i0 += kRows) {
    alignas(64) float query[kRows * kWidth], scores[kRows][kLength],
        total[kRows][kWidth], mass[kRows];
    const int seen = i0 + kRows;
    for (int x = 0; x < kRows * kWidth; x++)
      query[x] = float(Q[i0 * kWidth + x]) * kScale;
    for (int j = 0; j < seen; j += kColumns)
      tile(query, kWidth, &keys[j * kWidth], kWidth, &scores[0][j], kLength);
    for (int i = 0; i < kRows; i++) {
      float *s = scores[i], top = -INFINITY, sum = 0;
      const int n = i0 + i + 1;
#pragma omp simd reduction(max : top)
      for (int j = 0; j < n; j++)
        top = std::fmax(top, s[j]);
#pragma omp simd reduction(+ : sum)
      for (int j = 0; j < n; j++)
        sum += s[j] = std::exp(s[j] - top);
      std::fill(s + n, s + seen, 0.0f);
      mass[i] = sum;
    }
    for (int x = 0; x < kWidth; x += kColumns)
      tile(scores[0], kLength, &values[x * kLength], seen, &total[0][x],
           kWidth);
    for (int i = 0; i < kRows; i++)
      for (int x = 0; x < kWidth; x++)
        out[(i0 + i) * kWidth + x] = Half(total[i][x] / mass[i]);
  }
}

WORKLOAD(flash_attention) {
  const int head = kLength * kWidth, size = kHeads * head;
  auto Q = w.input<Half>(size, uniform(1, -3, 3));
  auto K = w.input<Half>(size, uniform(2, -2, 2));
  auto V = w.input<Half>(size, uniform(3, -1, 1));
  // The kernel rounds the weights to f16, and the native version does not.
  auto out = w.output<Half>("out", size, {1e-3, 5e-4});
  w.flops = 2.0 * size * kLength;
  w.device = [=](Device &d) {
    d.launch("flash_attention", {{kLength / 64, kHeads}, 128}, Q, K, V, out,
             kLength, float(kScale * M_LOG2E));
  };
  w.native = [=] {
#pragma omp parallel for
    for (int at = 0; at < size; at += head)
      attend(Q + at, K + at, V + at, out + at);
  };
}
