#include <omp.h>

#include "bench.h"

constexpr int kSide = 48, kCells = kSide * kSide * kSide;
constexpr float kInverseSpacing = 4;

// Each thread has a grid of its own.
static void deposit(const float *x, const float *y, const float *z,
                    const float *charge, float *density, int n) {
#pragma omp parallel
  {
    std::vector<float> own(kCells);
#pragma omp for nowait
    for (int p = 0; p < n; p++) {
      const float position[3] = {x[p] * kInverseSpacing, y[p] * kInverseSpacing,
                                 z[p] * kInverseSpacing},
                  q = charge[p];
      int node[3][2];
      float weight[3][2];
      for (int axis = 0; axis < 3; axis++) {
        const int cell = node[axis][0] = int(position[axis]);
        node[axis][1] = cell + 1 == kSide ? 0 : cell + 1;
        weight[axis][1] = position[axis] - cell;
        weight[axis][0] = 1 - weight[axis][1];
      }
      for (int k = 0; k < 2; k++)
        for (int j = 0; j < 2; j++)
          for (int i = 0; i < 2; i++)
            own[(node[2][k] * kSide + node[1][j]) * kSide + node[0][i]] +=
                q * weight[2][k] * weight[1][j] * weight[0][i];
    }
#pragma omp critical
    for (int i = 0; i < kCells; i++)
      density[i] += own[i];
  }
}

WORKLOAD(particle_deposit) {
  const int per_cell = 8, n = per_cell * kCells;
  // Sorted by cell some steps ago, so each has drifted by up to a cell.
  auto coordinate = [&](int seed, int stride) {
    return w.input<float>(n, [=](size_t p) {
      const float cell =
          p / per_cell / stride % kSide + uniform(seed, -1, 2)(p);
      return std::fmod(cell + kSide, float(kSide)) / kInverseSpacing;
    });
  };
  auto x = coordinate(1, 1), y = coordinate(2, kSide),
       z = coordinate(3, kSide * kSide);
  auto charge = w.input<float>(n, uniform(4, 0.5f, 1.5f));
  auto density = w.inout<float>("density", kCells, zeros(), {1e-5});
  w.device = [=](Device &d) {
    d.launch("particle_deposit", {ceil_div(n, 256), 256}, x, y, z, charge,
             density, n, kSide, kInverseSpacing);
  };
  w.native = [=] { deposit(x, y, z, charge, density, n); };
}
