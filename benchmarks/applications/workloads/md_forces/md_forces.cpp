#include "bench.h"

constexpr int kCellsPerSide = 20,
              kAtoms = 4 * kCellsPerSide * kCellsPerSide * kCellsPerSide,
              kTypes = 2, kMost = 104;
constexpr float kLattice = 1.68f, kBox = kLattice * kCellsPerSide,
                kCutoff = 2.5f, kSkin = 0.3f;

static inline float nearest_image(float d) {
  return d - kBox * std::rint(d * (1 / kBox));
}

// The lists are stored by rows, and the loop over one is vector code.
static void lennard_jones(const float *positions, const int *counts,
                          const int *rows, const float *table, float *forces) {
#pragma omp parallel for
  for (int atom = 0; atom < kAtoms; atom++) {
    const float *self = positions + 4 * atom;
    const float *c = table + 2 * kTypes * int(self[3]);
    float fx = 0, fy = 0, fz = 0, energy = 0;
#pragma omp simd reduction(+ : fx, fy, fz, energy)
    for (int k = 0; k < counts[atom]; k++) {
      const float *other = positions + 4 * rows[atom * kMost + k];
      const float dx = nearest_image(self[0] - other[0]),
                  dy = nearest_image(self[1] - other[1]),
                  dz = nearest_image(self[2] - other[2]),
                  r2 = dx * dx + dy * dy + dz * dz;
      const float repulsion = c[2 * int(other[3])],
                  attraction = c[2 * int(other[3]) + 1];
      const float inverse2 = r2 < kCutoff * kCutoff ? 1 / r2 : 0,
                  inverse6 = inverse2 * inverse2 * inverse2;
      const float strength =
          inverse2 * inverse6 * (12 * repulsion * inverse6 - 6 * attraction);
      fx += dx * strength;
      fy += dy * strength;
      fz += dz * strength;
      energy += 0.5f * inverse6 * (repulsion * inverse6 - attraction);
    }
    float *f = forces + 4 * atom;
    f[0] = fx, f[1] = fy, f[2] = fz, f[3] = energy;
  }
}

WORKLOAD(md_forces) {
  constexpr int side = kCellsPerSide, stride[3] = {1, side, side * side};
  // A face-centred cubic lattice, shaken.
  auto positions = w.input<float>(4 * kAtoms, [=](size_t i) -> float {
    const int axis = i % 4, site = i / 4 % 4, cell = i / 16;
    if (axis == 3)
      return random_u32(1, i) % 5 == 0;
    return kLattice * (cell / stride[axis] % side +
                       (site && site != axis + 1 ? 0.5f : 0)) +
           uniform(2, -0.12f, 0.12f)(i);
  });
  const float *p = positions;
  std::vector<int> lengths(kAtoms), lists(kAtoms * kMost);
  for (int atom = 0; atom < kAtoms; atom++)
    for (int near = 0; near < 125; near++) {
      int cell = 0;
      for (int axis = 0, digits = near; axis < 3; axis++, digits /= 5)
        cell += (atom / 4 / stride[axis] + digits % 5 - 2 + side) % side *
                stride[axis];
      for (int other = 4 * cell; other < 4 * cell + 4; other++) {
        float r2 = 0;
        for (int axis = 0; axis < 3; axis++) {
          const float d =
              nearest_image(p[4 * atom + axis] - p[4 * other + axis]);
          r2 += d * d;
        }
        if (other != atom && r2 < (kCutoff + kSkin) * (kCutoff + kSkin) &&
            lengths[atom] < kMost)
          lists[atom * kMost + lengths[atom]++] = other;
      }
    }
  const std::vector<float> pairs{4,     4,     0.41f, 1.57f,
                                 0.41f, 1.57f, 0.43f, 0.93f};
  auto counts = w.input<int>(kAtoms, copy_of(lengths));
  auto rows = w.input<int>(lists.size(), copy_of(lists));
  auto columns = w.input<int>(lists.size(), [&](size_t i) {
    return lists[i % kAtoms * kMost + i / kAtoms];
  });
  auto table = w.input<float>(pairs.size(), copy_of(pairs));
  // A pair that is within a rounding of the cutoff may fall on either side.
  auto forces = w.output<float>("forces", 4 * kAtoms, {1e-4, 1e-3, 2e-4});
  w.device = [=](Device &d) {
    d.launch("md_forces", {ceil_div(kAtoms, 128), 128, 8 * kTypes * kTypes},
             positions, counts, columns, table, forces, kAtoms, kTypes, kBox,
             kCutoff * kCutoff);
  };
  w.native = [=] { lennard_jones(positions, counts, rows, table, forces); };
}
