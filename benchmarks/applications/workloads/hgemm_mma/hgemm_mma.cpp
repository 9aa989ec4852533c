#include "bench.h"

using Half = _Float16;
constexpr int kSize = 768, kRows = 6, kColumns = 16;
typedef float Row __attribute__((vector_size(4 * kColumns)));
typedef Half HalfRow
    __attribute__((vector_size(2 * kColumns), aligned(2), may_alias));

// Widens X once, packs a panel of W, and keeps a 6x16 tile of Y in registers.
static void linear(const Half *X, const Half *W, const Half *bias, Half *Y,
                   float *wide) {
#pragma omp parallel for simd
  for (int i = 0; i < kSize * kSize; i++)
    wide[i] = X[i];
#pragma omp parallel for
  for (int j0 = 0; j0 < kSize; j0 += kColumns) {
    Row panel[kSize];
    for (int j = 0; j < kColumns; j++)
      for (int k = 0; k < kSize; k++)
        panel[k][j] = W[(j0 + j) * kSize + k];
    for (int i0 = 0; i0 < kSize; i0 += kRows) {
      Row acc[kRows] = {};
      for (int k = 0; k < kSize; k++)
        for (int i = 0; i < kRows; i++)
          acc[i] += wide[(i0 + i) * kSize + k] * panel[k];
      const Row shift = __builtin_convertvector(
          *reinterpret_cast<const HalfRow *>(bias + j0), Row);
      for (int i = 0; i < kRows; i++)
        *reinterpret_cast<HalfRow *>(Y + (i0 + i) * kSize + j0) =
            __builtin_convertvector(acc[i] + shift, HalfRow);
    }
  }
}

WORKLOAD(hgemm_mma) {
  const int n = kSize;
  auto X = w.input<Half>(n * n, uniform(1, -1, 1));
  auto W = w.input<Half>(n * n, uniform(2, -1, 1));
  auto bias = w.input<Half>(n, uniform(3, -1, 1));
  auto Y = w.output<Half>("Y", n * n, {1e-3, 1e-3});
  auto wide = w.scratch<float>(n * n);
  w.flops = 2.0 * n * n * n;
  w.device = [=](Device &d) {
    d.launch("hgemm_mma", {{n / 128, n / 128}, 256}, n, n, X, W, bias, Y);
  };
  w.native = [=] { linear(X, W, bias, Y, wide); };
}
