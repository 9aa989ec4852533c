//===- Packed.cpp - Instructions on bytes and halves ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace reference;

namespace {
/// f16 or bf16.
class Format {
public:
  explicit Format(Type type)
      : fractionBits(type.kind == 'h' ? 10 : 7),
        minExponent(type.kind == 'h' ? -14 : -126),
        infinity(type.kind == 'h' ? 0x7c00 : 0x7f80) {}

  double decode(uint64_t bits) const {
    int magnitude = int(bits & 0x7fff);
    int steps = std::max((magnitude >> fractionBits) - 1, 0);
    double value = std::ldexp(magnitude - (steps << fractionBits),
                              minExponent + steps - fractionBits);
    if (magnitude >= infinity)
      value = magnitude == infinity ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
  }

  /// Rounds the exact sum.
  uint64_t encodeSum(double a, double b) const {
    double sum = a + b;
    if (std::isnan(sum))
      return 0x7fff;
    uint64_t sign = std::signbit(sum) ? 0x8000 : 0;
    if (std::isinf(sum))
      return sign | infinity;
    double lost = std::abs(a) > std::abs(b) ? b - (sum - a) : a - (sum - b);
    int exponent =
        sum == 0 ? minExponent : std::max(std::ilogb(sum), minExponent);
    double units = std::ldexp(sum, fractionBits - exponent);
    if (lost != 0 && units - std::floor(units) == 0.5)
      units += std::copysign(0.25, lost);
    return sign | std::min(((exponent - minExponent) << fractionBits) +
                               int(std::abs(std::nearbyint(units))),
                           infinity);
  }

private:
  int fractionBits, minExponent, infinity;
};
} // namespace

static uint64_t computeHalf(Op op, Format format, double a, double b,
                            double c) {
  switch (op) {
  case Op::Add:
    return format.encodeSum(a, b);
  case Op::Sub:
    return format.encodeSum(a, -b);
  case Op::Mul:
    return format.encodeSum(a * b, -0.0);
  case Op::Mad:
    return format.encodeSum(a * b, c);
  default:
    throw Invalid("not an operation on halves");
  }
}

std::optional<uint64_t>
reference::computePacked(Op op, const Instruction &inst,
                         const std::array<Value, 3> &in) {
  uint32_t a = in[0].bits, b = in[1].bits, c = in[2].bits, result = 0;
  if (inst.type.kind == 'h' || inst.type.kind == 'g') {
    Format format(inst.type);
    if (op == Op::Cvt)
      return format.encodeSum(std::bit_cast<float>(a), -0.0) << 16 |
             format.encodeSum(std::bit_cast<float>(b), -0.0);
    for (int at : {0, 16})
      result |= computeHalf(op, format, format.decode(a >> at),
                            format.decode(b >> at), format.decode(c >> at))
                << at;
    return result;
  }
  if (op != Op::Dp4a && op != Op::AbsDiff4 && op != Op::Prmt)
    return std::nullopt;
  bool sums = op == Op::Dp4a || inst.combine == Op::Add;
  for (int at = 0; at < 32; at += 8) {
    auto x = int(Type{inst.type.kind, 8}.extend(a >> at));
    auto y = int(Type{inst.source.kind, 8}.extend(b >> at));
    uint32_t part = op == Op::Dp4a ? x * y : std::abs(x - y);
    if (op == Op::Prmt) {
      uint32_t selector = c >> at / 2;
      part = uint8_t((selector & 4 ? b : a) >> 8 * (selector & 3));
      part = selector & 8 ? part / 0x80 * 0xff : part;
    }
    result += sums ? part : part << at;
  }
  return uint32_t(sums ? result + c : result);
}
