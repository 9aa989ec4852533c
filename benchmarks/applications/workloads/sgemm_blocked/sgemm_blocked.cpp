#include "bench.h"

constexpr int kSize = 768, kRows = 6, kColumns = 16;
typedef float Row
    __attribute__((vector_size(4 * kColumns), aligned(4), may_alias));

// Packs a panel of B, and keeps a 6x16 tile of C in registers.
static void sgemm(float alpha, const float *A, const float *B, float beta,
                  float *C) {
#pragma omp parallel for
  for (int j0 = 0; j0 < kSize; j0 += kColumns) {
    alignas(64) Row panel[kSize];
    for (int k = 0; k < kSize; k++)
      panel[k] = *reinterpret_cast<const Row *>(B + k * kSize + j0);
    for (int i0 = 0; i0 < kSize; i0 += kRows) {
      Row acc[kRows] = {};
      for (int k = 0; k < kSize; k++)
        for (int i = 0; i < kRows; i++)
          acc[i] += A[(i0 + i) * kSize + k] * panel[k];
      for (int i = 0; i < kRows; i++) {
        Row *c = reinterpret_cast<Row *>(C + (i0 + i) * kSize + j0);
        *c = alpha * acc[i] + beta * *c;
      }
    }
  }
}

WORKLOAD(sgemm_blocked) {
  const int n = kSize;
  const float alpha = 1.5f, beta = 0.5f;
  auto A = w.input<float>(n * n, uniform(1, -1, 1));
  auto B = w.input<float>(n * n, uniform(2, -1, 1));
  auto C = w.inout<float>("C", n * n, uniform(3, -1, 1), {1e-5, 2e-4});
  w.flops = 2.0 * n * n * n;
  w.device = [=](Device &d) {
    d.launch("sgemm_blocked", {{n / 128, n / 128}, 256}, n, n, alpha, A, B,
             beta, C);
  };
  w.native = [=] { sgemm(alpha, A, B, beta, C); };
}
