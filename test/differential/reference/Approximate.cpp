//===- Approximate.cpp - A GPU's approximate functions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only the tables, which are a GPU's, are shared with the compiler.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <bit>
#include <cmath>
#include <span>

using namespace reference;

namespace {
struct Segment {
  int64_t constant, slope, curvature;
};

struct GpuTable {
  const char *name;
  std::span<const Segment> segments;
  int scale, shift, bias;
};

namespace recorded {
using Table = GpuTable;
#include "../../../lib/Conversion/Math/InterpolationTables.inc"
} // namespace recorded
} // namespace

/// The sum at `place`, cut to `fractionBits`.
static double interpolate(const GpuTable &table, int64_t place,
                          int fractionBits) {
  const Segment &segment = table.segments[place >> 17];
  int64_t offset = place & 0x1ffff, square = 0;
  for (int bit = 0; bit < 17; ++bit)
    square += (offset >> bit & 1) * (offset >> (18 - bit));
  int64_t sum = (segment.constant << table.shift) + table.bias +
                segment.slope * offset + segment.curvature * (square >> 1);
  return std::ldexp(sum >> (table.scale - fractionBits), -fractionBits);
}

static double approximatePower(double x) {
  if (std::abs(x) >= 128)
    return x > 0 ? INFINITY : 0;
  auto fixed = int64_t(x * 0x1p23);
  if (fixed < 0 && fixed % (1 << 23))
    --fixed;
  return std::ldexp(interpolate(recorded::kEx2Table, fixed & 0x7fffff, 22),
                    int(fixed >> 23) - 1);
}

static double approximateReciprocal(double x) {
  if (x == 0 || std::isinf(x))
    return 1 / x;
  int exponent = std::ilogb(x);
  auto place = int64_t((std::ldexp(std::abs(x), -exponent) - 1) * 0x1p24);
  return std::copysign(
      std::ldexp(interpolate(recorded::kRcpTable, place, 24), -exponent), x);
}

uint64_t reference::approximate(Op op, uint64_t bits) {
  double x = std::bit_cast<float>(uint32_t(bits));
  if (std::isnan(x))
    return kGpuNaN;
  double y = op == Op::Ex2 ? approximatePower(x) : approximateReciprocal(x);
  return std::bit_cast<uint32_t>(
      float(std::abs(y) < 0x1p-126 ? std::copysign(0, y) : y));
}
