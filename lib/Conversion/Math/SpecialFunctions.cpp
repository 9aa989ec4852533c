//===- SpecialFunctions.cpp - Approximations with a GPU's bits ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What an H100 does before and after it interpolates, found from its results
// for all operands. docs/exact.md says how to check that again.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Interpolation.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::ApproxFunction;
using ptx::Arithmetic;
using ptx::Rounding;

#include "InterpolationTables.inc"

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kSmallestNormal = 0x1p-126;
constexpr int kFractionBits = 23;
constexpr int kBinade = 1 << kFractionBits;
constexpr int kFractionMask = kBinade - 1;
constexpr int kBias = 127;
constexpr int kOne = kBias * kBinade;

//===----------------------------------------------------------------------===//
// From a sum to a float, always by truncation
//===----------------------------------------------------------------------===//

/// The bits of the sum at `place`, which lies from 2^exponent to twice that.
static Expr interpolateInBinade(const MathShortcuts &target, const Table &table,
                                Expr place, int exponent) {
  int dropped = table.scale + exponent - kFractionBits - Sum::kLowerBits;
  return (interpolate(target, table, place).upper >> dropped) +
         (kBias - 1 + exponent) * kBinade;
}

/// Neither is negative, and `large` is zero or at least `small`.
static Expr addTruncating(const MathShortcuts &target, Expr large, Expr small) {
  if (auto sum = target.round(Arithmetic::Add, Rounding::Zero, {large, small}))
    return *sum;
  Expr sum = large + small, bits = sum.asInteger();
  return select(sum - large > small, bits - 1, bits).asFloat();
}

/// For a sum below 2.
static Expr toFloat(const MathShortcuts &target, const Table &table, Sum sum) {
  // An f32 holds each part exactly.
  int split = table.scale - kFractionBits - Sum::kLowerBits;
  Expr moved = sum.upper & llvm::maxUIntN(split);
  Expr large = (sum.upper - moved).toFloat(32) * (1 << Sum::kLowerBits);
  Expr small = ((moved << Sum::kLowerBits) | sum.lower).toFloat(32);
  return addTruncating(target, large, small) * std::ldexp(1.0, -table.scale);
}

//===----------------------------------------------------------------------===//
// The unit's own functions, which flush
//===----------------------------------------------------------------------===//

static Expr isTiny(Expr x) { return abs(x) < kSmallestNormal; }

/// The limit also takes the place of a NaN.
static Expr limitSize(Expr x, double limit) {
  Expr size = abs(x);
  return select(size < limit, size, limit);
}

static Expr exp2(const MathShortcuts &target, Expr x) {
  Expr size = (limitSize(x, 128) * kBinade).toInteger(32);
  // A fraction is negated by its complement, which is one too low.
  Expr fixed = select(x < 0, -size - atMost(size & kFractionMask, 1), size);
  Expr fraction = fixed & kFractionMask;
  // The table has the powers from 2 to 4.
  Expr power = interpolateInBinade(target, kEx2Table, fraction, 1) +
               (fixed - fraction - kBinade);
  return select(x >= -126, power.asFloat(),
                select(isNaN(x), x.nan(), x.splat(0)));
}

static Expr log2(const MathShortcuts &target, Expr x) {
  Expr bits = x.asInteger();
  Sum sum = interpolate(target, kLg2Table, bits & kFractionMask);
  // A negative logarithm is complemented, once its last two bits are gone.
  Expr exponent = (bits >> kFractionBits) - kBias;
  Expr flip = shiftRightSigned(exponent, 31);
  sum.upper =
      (sum.upper ^ flip) & llvm::maxUIntN(kLg2Table.scale - Sum::kLowerBits);
  sum.lower = (sum.lower ^ flip) & ((1 << Sum::kLowerBits) - 4);
  Expr size = addTruncating(target, (exponent ^ flip).toFloat(32),
                            toFloat(target, kLg2Table, sum));
  Expr result = select(x == 1, x.splat(0), copySign(size, flip.asFloat()));
  result = select(x == kInfinity, x, select(x > 0, result, x.nan()));
  return select(isTiny(x), x.splat(-kInfinity), result);
}

static Expr reciprocal(const MathShortcuts &target, Expr x) {
  Expr bits = abs(x).asInteger(), fraction = bits & kFractionMask;
  // The table has twice as many segments as the others for one binade.
  Expr size = interpolateInBinade(target, kRcpTable, fraction << 1, -1) -
              (bits - fraction - kOne);
  size = select(size < kBinade, size.splat(0), size);
  Expr result = select(isTiny(x), x.splat(kInfinity), size.asFloat());
  return select(isNaN(x), x.nan(), copySign(result, x));
}

static Expr root(const MathShortcuts &target, Expr x, bool isReciprocal) {
  // The tables go from 1 to 4.
  Expr fromOne = x.asInteger() - kOne;
  Expr place = fromOne & (2 * kBinade - 1);
  Expr scaling = shiftRightSigned(fromOne - place, 1);
  Expr bits =
      isReciprocal
          ? select(place == 0, place.splat(kOne),
                   interpolateInBinade(target, kRsqrtTable, place, -1)) -
                scaling
          : interpolateInBinade(target, kSqrtTable, place, 0) + scaling;
  Expr result = select(x > 0, bits.asFloat(), x.nan());
  result = select(x == kInfinity, isReciprocal ? x.splat(0) : x, result);
  return select(isTiny(x), copySign(x.splat(isReciprocal ? kInfinity : 0), x),
                result);
}

static Expr sinusoid(const MathShortcuts &target, Expr x, bool isCosine) {
  // From this limit on, every product is a whole number of turns.
  Expr size = limitSize(x, 0x1p26), factor = x.splat(0x1.45f306p-3);
  std::optional<Expr> turns =
      target.round(Arithmetic::Mul, Rounding::Zero, {size, factor});
  if (!turns) {
    Expr nearest = size * factor;
    turns = redirect(nearest, fma(size, factor, -nearest), Rounding::Zero);
  }
  // Two bits give the quadrant, and the table has the first.
  Expr angle = ((*turns - turns->toInteger(32).toFloat(32)) * (4 * kBinade))
                   .toInteger(32);
  if (isCosine)
    angle = angle + kBinade;
  Expr mirror = shiftRightSigned(angle << (31 - kFractionBits), 31);
  Sum sum = interpolate(target, kSinTable, (angle ^ mirror) & kFractionMask);
  Expr sign = angle << (30 - kFractionBits);
  if (!isCosine)
    sign = sign ^ x.asInteger();
  return select(abs(x) < kInfinity,
                copySign(toFloat(target, kSinTable, sum), sign.asFloat()),
                x.nan());
}

/// This one keeps subnormal numbers.
static Expr tanh(const MathShortcuts &target, Expr x) {
  // For each binade: the place at which it starts, and in the lowest bits, how
  // many bits of the fraction it ignores.
  SmallVector<int32_t> binades;
  int start = 0;
  for (int split : kTanhSplits) {
    binades.push_back(start + kFractionBits - kOffsetBits - split);
    start += 1 << (kOffsetBits + split);
  }
  Expr size = abs(x);
  Expr bits = size.asInteger() - (kOne - 8 * kBinade);
  bits = atMost(atLeast(bits, 0), binades.size() * kBinade - 1);
  Expr binade = lookUp(target, "tanh.binades", binades, bits >> kFractionBits);
  Expr ignored = binade & 31;
  Expr place = binade - ignored + ((bits & kFractionMask) >> ignored);
  Expr result =
      toFloat(target, kTanhTable, interpolate(target, kTanhTable, place));
  result = select(size < 0x1p-8, size, select(size < 8, result, 1));
  return select(isNaN(x), x.nan(), copySign(result, x));
}

static Expr evaluate(const MathShortcuts &target, ApproxFunction function,
                     Expr x) {
  switch (function) {
  case ApproxFunction::Ex2:
    return exp2(target, x);
  case ApproxFunction::Lg2:
    return log2(target, x);
  case ApproxFunction::Rcp:
    return reciprocal(target, x);
  case ApproxFunction::Rsqrt:
  case ApproxFunction::Sqrt:
    return root(target, x, /*isReciprocal=*/function == ApproxFunction::Rsqrt);
  case ApproxFunction::Sin:
  case ApproxFunction::Cos:
    return sinusoid(target, x, /*isCosine=*/function == ApproxFunction::Cos);
  case ApproxFunction::Tanh:
    return tanh(target, x);
  }
  llvm_unreachable("unknown function");
}

//===----------------------------------------------------------------------===//
// Without .ftz, an operand is scaled to where nothing is subnormal
//===----------------------------------------------------------------------===//

Expr expand::approximateAsGpu(const MathShortcuts &target,
                              ApproxFunction function, Expr x, bool ftz) {
  auto scaleWhere = [&](Expr condition, Expr factor, Formula undo) {
    Expr y = evaluate(target, function, select(condition, x * factor, x));
    return select(isNaN(y), y, select(condition, undo(y), y));
  };
  if (ftz)
    return evaluate(target, function,
                    function == ApproxFunction::Tanh ? flush(x) : x);
  switch (function) {
  case ApproxFunction::Ex2:
    return scaleWhere(x < -126, x.splat(0.5), [](Expr y) { return y * y; });
  case ApproxFunction::Lg2:
    return scaleWhere(isTiny(x), x.splat(0x1p24),
                      [](Expr y) { return y - 24; });
  case ApproxFunction::Rcp: {
    Expr tiny = isTiny(x), factor = select(tiny, x.splat(0x1p24), 0.25);
    return scaleWhere(tiny | (abs(x) > 0x1p126), factor,
                      [&](Expr y) { return y * factor; });
  }
  case ApproxFunction::Rsqrt:
  case ApproxFunction::Sqrt:
    return scaleWhere(isTiny(x), x.splat(0x1p24), [&](Expr y) {
      return y * (function == ApproxFunction::Sqrt ? 0x1p-12 : 0x1p12);
    });
  default:
    return evaluate(target, function, x);
  }
}
