// The data and the native version that all forms of attention share.
#pragma once

#include "form.h"

namespace bench {

constexpr int kHeads = 8, kLength = 1024, kWidth = 64;
constexpr int kHeadSize = kLength * kWidth;
constexpr float kScale = 1;

inline void attend(const Half *Q, const Half *K, const Half *V, Half *out) {
  const std::vector<float> keys(K, K + kHeadSize), values(V, V + kHeadSize);
#pragma omp parallel for
  for (int i = 0; i < kLength; i++) {
    float query[kWidth], scores[kLength], total[kWidth] = {}, mass = 0;
    std::copy_n(Q + i * kWidth, kWidth, query);
    for (int j = 0; j < kLength; j++) {
      float dot = 0;
#pragma omp simd reduction(+ : dot)
      for (int x = 0; x < kWidth; x++)
        dot += query[x] * keys[j * kWidth + x];
      scores[j] = dot * kScale;
    }
    const float peak = *std::max_element(scores, scores + kLength);
    for (float &score : scores)
      score = std::exp2(score - peak);
    for (int j = 0; j < kLength; j++) {
      mass += scores[j];
      for (int x = 0; x < kWidth; x++)
        total[x] += scores[j] * values[j * kWidth + x];
    }
    for (int x = 0; x < kWidth; x++)
      out[i * kWidth + x] = Half(total[x] / mass);
  }
}

inline void set_up_attention(Workload &w, Form form) {
  const int size = kHeads * kHeadSize;
  auto Q = w.input<Half>(size, uniform(1, -1, 1));
  auto K = w.input<Half>(size, uniform(2, -1, 1));
  auto V = w.input<Half>(size, uniform(3, -1, 1));
  // The kernel rounds the weights to f16, and the native version does not.
  auto out = w.output<Half>("out", size, {1e-3, 5e-4});
  w.flops = 4.0 * size * kLength;
  w.device =
      form.launches(w, {kLength / 128, kHeads}, Q, K, V, out, kLength, kScale);
  w.native = [=] {
    for (int at = 0; at < size; at += kHeadSize)
      attend(Q + at, K + at, V + at, out + at);
  };
}

} // namespace bench
