#include "bench.h"

namespace {
struct Weights {
  _Float16 scale;
  uint8_t nibbles[16];
};
struct Activations {
  _Float16 scale, sum;
  int8_t values[32];
};
} // namespace

typedef uint8_t Bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef int16_t Shorts __attribute__((vector_size(32)));
typedef int32_t Ints __attribute__((vector_size(32)));
typedef float Floats __attribute__((vector_size(32)));
constexpr int kBlocks = 128;

// Widens the activations once. A block is then two products of sixteen 16-bit
// integers.
static void matvec(const Weights *matrix, const Activations *x, float *y,
                   int rows) {
  Shorts low[kBlocks], high[kBlocks];
  float scales[kBlocks], offsets[kBlocks];
  for (int b = 0; b < kBlocks; b++) {
    for (int i = 0; i < 16; i++)
      low[b][i] = x[b].values[i], high[b][i] = x[b].values[i + 16];
    scales[b] = x[b].scale, offsets[b] = x[b].sum;
  }
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    Floats sums = {};
    for (int b = 0; b < kBlocks; b++) {
      const Weights &weights = matrix[row * kBlocks + b];
      const Shorts nibbles = __builtin_convertvector(
          *reinterpret_cast<const Bytes *>(weights.nibbles), Shorts);
      const Ints pairs =
          Ints((nibbles & 15) * low[b] + (nibbles >> 4) * high[b]);
      const Floats dots =
          __builtin_convertvector((pairs << 16 >> 16) + (pairs >> 16), Floats);
      sums += float(weights.scale) * (dots * scales[b] - offsets[b]);
    }
    y[row] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] +
             sums[6] + sums[7];
  }
}

WORKLOAD(q4_matvec) {
  const int rows = 14336, blocks = kBlocks, columns = 32 * blocks;
  std::vector<Weights> weights(rows * blocks);
  for (size_t b = 0; b < weights.size(); b++) {
    weights[b].scale = _Float16(uniform(1, 0.002f, 0.02f)(b));
    for (int i = 0; i < 16; i++)
      weights[b].nibbles[i] = random_u32(2, b * 16 + i);
  }
  std::vector<Activations> activations(blocks);
  for (int b = 0; b < blocks; b++) {
    int total = 0;
    for (int i = 0; i < 32; i++)
      total += activations[b].values[i] =
          int(random_u32(3, b * 32 + i) % 255) - 127;
    activations[b].scale = _Float16(uniform(4, 0.005f, 0.02f)(b));
    activations[b].sum = _Float16(total * float(activations[b].scale));
  }
  auto bytes_of = [&](const auto &from) {
    const auto *bytes = reinterpret_cast<const uint8_t *>(from.data());
    return w.input<uint8_t>(from.size() * sizeof from[0],
                            [=](size_t i) { return bytes[i]; });
  };
  auto matrix = bytes_of(weights), x = bytes_of(activations);
  auto y = w.output<float>("y", rows, {1e-5, 1e-4});
  w.bytes = double(weights.size()) * sizeof(Weights);
  w.device = [=](Device &d) {
    d.launch("q4_matvec", {rows / 4, {32, 4}}, matrix, x, y, rows, columns);
  };
  w.native = [=] {
    matvec(static_cast<Weights *>(matrix.buffer->host),
           static_cast<Activations *>(x.buffer->host), y, rows);
  };
}
