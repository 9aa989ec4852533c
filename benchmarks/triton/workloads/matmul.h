// The data and the native version that all forms of the matrix product share.
#pragma once

#include "form.h"

namespace bench {

inline void multiply(int size, const Half *A, const Half *B, Half *C) {
  const std::vector<float> right(B, B + size * size);
#pragma omp parallel for
  for (int i = 0; i < size; i++) {
    std::vector<float> row(size);
    for (int k = 0; k < size; k++) {
      const float a = A[i * size + k];
#pragma omp simd
      for (int j = 0; j < size; j++)
        row[j] += a * right[k * size + j];
    }
    std::copy(row.begin(), row.end(), C + i * size);
  }
}

inline void set_up_matmul(Workload &w, Form form) {
  const int size = 1024, tiles = size / 128;
  auto A = w.input<Half>(size * size, uniform(1, -1, 1));
  auto B = w.input<Half>(size * size, uniform(2, -1, 1));
  auto C = w.output<Half>("C", size * size, {1e-3, 1e-3});
  w.flops = 2.0 * size * size * size;
  w.device = form.launches(w, {tiles, tiles}, A, B, C, size, size, size);
  w.native = [=] { multiply(size, A, B, C); };
}

} // namespace bench
