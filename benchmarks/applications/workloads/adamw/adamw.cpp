#include "bench.h"

using Half = _Float16;
constexpr float kRate = 1e-2f, kBeta1 = 0.9f, kBeta2 = 0.999f, kEpsilon = 1e-8f,
                kUnscale = 1.0f / 1024;

namespace {
struct Chunk {
  int start, size;
  float weight_decay;
  int step;
};
} // namespace

static void adamw(const std::vector<Chunk> &chunks, float *p, float *m,
                  float *v, const Half *gradients, Half *rounded) {
#pragma omp parallel for schedule(dynamic)
  for (size_t c = 0; c < chunks.size(); c++) {
    const Chunk chunk = chunks[c];
    const float step_size = kRate / (1 - std::pow(kBeta1, float(chunk.step)));
    const float correction = std::sqrt(1 - std::pow(kBeta2, float(chunk.step)));
#pragma omp simd
    for (int i = chunk.start; i < chunk.start + chunk.size; i++) {
      const float g = float(gradients[i]) * kUnscale;
      m[i] = kBeta1 * m[i] + (1 - kBeta1) * g;
      v[i] = kBeta2 * v[i] + (1 - kBeta2) * g * g;
      p[i] -= kRate * chunk.weight_decay * p[i];
      p[i] -= step_size * m[i] / (std::sqrt(v[i]) / correction + kEpsilon);
      rounded[i] = Half(p[i]);
    }
  }
}

WORKLOAD(adamw) {
  std::vector<Chunk> chunks;
  int n = 0;
  for (int size : {768 * 2304, 2304, 768 * 768, 768, 768 * 3072, 3072,
                   3072 * 768, 768, 768 * 1001, 1001}) {
    for (int done = 0; done < size; done += 65536)
      chunks.push_back({n + done, std::min(size - done, 65536),
                        size > 4096 ? 0.1f : 0.0f, 100});
    n += size;
  }
  const int *words = reinterpret_cast<const int *>(chunks.data());
  auto table =
      w.input<int>(chunks.size() * 4, [=](size_t i) { return words[i]; });
  auto weights = w.inout<float>("weights", n, uniform(1, -1, 1), {1e-6, 1e-6});
  auto first =
      w.inout<float>("first", n, uniform(2, -0.01f, 0.01f), {1e-6, 1e-8});
  auto second = w.inout<float>("second", n, uniform(3, 1e-5f, 1e-3f), {1e-6});
  auto gradients = w.input<Half>(n, uniform(4, -30, 30));
  auto rounded = w.output<Half>("rounded", n, {1e-3, 1e-6});
  w.bytes = 28.0 * n;
  w.device = [=](Device &d) {
    d.launch("adamw", {int(chunks.size()), 512}, table, weights, first, second,
             gradients, rounded, kRate, kBeta1, kBeta2, kEpsilon, kUnscale);
  };
  w.native = [=] { adamw(chunks, weights, first, second, gradients, rounded); };
}
