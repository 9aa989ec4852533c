#include "bench.h"

constexpr int kQ = 19, kX = 96, kY = 44, kZ = 30, kCells = kX * kY * kZ,
              kSteps = 4;
constexpr float kOmega = 1.6f;
constexpr int cx[kQ] = {0,  1, -1, 0, 0,  0, 0,  1, -1, 1,
                        -1, 0, 0,  1, -1, 1, -1, 0, 0};
constexpr int cy[kQ] = {0, 0, 0,  1,  -1, 0, 0, 1, -1, 0,
                        0, 1, -1, -1, 1,  0, 0, 1, -1};
constexpr int cz[kQ] = {0,  0, 0,  0, 0, 1,  -1, 0,  0, 1,
                        -1, 1, -1, 0, 0, -1, 1,  -1, 1};
static constexpr float weight(int q) {
  return q == 0 ? 1.0f / 3 : q < 7 ? 1.0f / 18 : 1.0f / 36;
}

typedef float Cells __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint8_t Flags __attribute__((vector_size(8), aligned(1), may_alias));

// Eight cells of a row at a time.
static void step(const float *from, float *to, const uint8_t *solid) {
#pragma omp parallel for
  for (int row = 0; row < kY * kZ; row++) {
    const float *sources[kQ];
    for (int q = 0; q < kQ; q++)
      sources[q] =
          from + q * kCells +
          ((row / kY - cz[q] + kZ) % kZ * kY + (row - cy[q] + kY) % kY) * kX;
    for (int x = 0; x < kX; x += 8) {
      Cells f[kQ], density = {}, ux = {}, uy = {}, uz = {};
#pragma GCC unroll 19
      for (int q = 0; q < kQ; q++) {
        // No direction with a step in x is at an end of the array, so this
        // stays inside it.
        f[q] = *reinterpret_cast<const Cells *>(sources[q] + x - cx[q]);
        if (cx[q] > 0 && x == 0)
          f[q][0] = sources[q][kX - 1];
        if (cx[q] < 0 && x == kX - 8)
          f[q][7] = sources[q][0];
        density += f[q];
        ux += float(cx[q]) * f[q], uy += float(cy[q]) * f[q],
            uz += float(cz[q]) * f[q];
      }
      ux /= density, uy /= density, uz /= density;
      const Cells rest = 1 - 1.5f * (ux * ux + uy * uy + uz * uz);
      const auto is_solid =
          __builtin_convertvector(
              *reinterpret_cast<const Flags *>(solid + row * kX + x), Cells) !=
          0;
#pragma GCC unroll 19
      for (int q = 0; q < kQ; q++) {
        const Cells along =
            3 * (float(cx[q]) * ux + float(cy[q]) * uy + float(cz[q]) * uz);
        const Cells relaxed =
            f[q] + kOmega * (weight(q) * density *
                                 (rest + along + 0.5f * along * along) -
                             f[q]);
        *reinterpret_cast<Cells *>(to + q * kCells + row * kX + x) =
            is_solid ? f[q == 0  ? 0
                         : q % 2 ? q + 1
                                 : q - 1]
                     : relaxed;
      }
    }
  }
}

WORKLOAD(lattice_boltzmann) {
  auto start = [](size_t i) {
    return weight(i / kCells) *
           (uniform(1, 0.95f, 1.05f)(i) + 0.15f * cx[i / kCells]);
  };
  auto f = w.inout<float>("f", kQ * kCells, start, {2e-5});
  auto other = w.scratch<float>(kQ * kCells);
  // Two walls and a sphere.
  auto solid = w.input<uint8_t>(kCells, [](size_t i) {
    const int x = i % kX - 30, y = i / kX % kY, z = i / (kX * kY) - kZ / 2;
    return y == 0 || y == kY - 1 ||
           x * x + (y - kY / 2) * (y - kY / 2) + z * z < 100;
  });
  w.bytes = 8.0 * kQ * kCells * kSteps;
  w.device = [=](Device &d) {
    const Shape shape{{kX / 32, kY / 4, kZ}, {32, 4}};
    for (int s = 0; s < kSteps; s++)
      d.launch("lattice_boltzmann", shape, s % 2 ? other : f, s % 2 ? f : other,
               solid, kX, kY, kZ, kOmega);
  };
  w.native = [=] {
    for (int s = 0; s < kSteps; s++)
      step(s % 2 ? other : f, s % 2 ? f : other, solid);
  };
}
