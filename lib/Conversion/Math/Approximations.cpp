//===- Approximations.cpp - The .approx functions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Programs are checked against a GPU's results with the tolerance that the
// manual allows the GPU itself, so these aim at the correctly rounded value.
// The polynomials are minimax fits with coefficients rounded to f32.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::ApproxFunction;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kFractionBits = 23;
constexpr int kBias = 127;
/// Adding this rounds to an integer, which is left in the sum's low bits.
constexpr double kRounder = 0x1.8p23;

/// The highest power's coefficient comes first.
static Expr evaluatePolynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.splat(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = fma(sum, x, coefficient);
  return sum;
}

static Expr isNotPositiveNormal(const MathShortcuts &target, Expr x) {
  if (std::optional<Expr> shortcut = target.isNotPositiveNormal(x))
    return *shortcut;
  // The sum wraps for an infinity or a NaN.
  constexpr int kSmallestNormal = 1 << kFractionBits;
  return x.asInteger() + kSmallestNormal < 2 * kSmallestNormal;
}

static Expr exp2NearZero(Expr x) {
  return evaluatePolynomial(x, {0.000153293295, 0.00133909716, 0.00961849932,
                                0.0555035956, 0.240226477, 0.693147182, 1});
}

static Expr exp2WithSubnormals(const MathShortcuts &target, Expr x) {
  if (std::optional<Expr> shortcut = target.exp2(x, exp2NearZero))
    return *shortcut;
  x = atMost(atLeast(x, -160), 128);
  Expr rounded = x + kRounder;
  Expr power = exp2NearZero(x - (rounded - kRounder));
  // Half of the exponent goes into the bits, and the rest into a factor, so
  // that a subnormal result is rounded once.
  Expr whole = rounded.asInteger();
  Expr half = whole >> 1;
  Expr factor = ((whole - half + kBias) << kFractionBits).asFloat();
  return select(isNaN(x), x + x,
                (power.asInteger() + (half << kFractionBits)).asFloat() *
                    factor);
}

/// 2^x where that is not subnormal.
static Expr exp2IfNormal(const MathShortcuts &target, Expr x) {
  if (std::optional<Expr> shortcut = target.exp2(x, exp2NearZero))
    return *shortcut;
  x = atMost(x, 128);
  Expr rounded = x + kRounder;
  Expr power = exp2NearZero(x - (rounded - kRounder));
  // A NaN must keep its exponent, so it gets a number that shifts to zero.
  constexpr double kLowest = kRounder - 512;
  Expr whole = select(rounded > kLowest, rounded, kLowest).asInteger();
  return (power.asInteger() + (whole << kFractionBits)).asFloat();
}

/// A subnormal operand gives 1 whether or not it is flushed.
static Expr exp2Flushed(const MathShortcuts &target, Expr x) {
  return select(x < -126, x.splat(0), exp2IfNormal(target, x));
}

/// The logarithm of x / 2^scaling, for a positive normal x.
static Expr log2OfNormal(Expr x, Term auto scaling) {
  // The significand is taken between sqrt(1/2) and sqrt(2).
  constexpr int kSqrtHalf = 0x3f3504f3;
  Expr bits = x.asInteger();
  Expr exponent = shiftRightSigned(bits - kSqrtHalf, kFractionBits);
  Expr offset = (bits - (exponent << kFractionBits)).asFloat() - 1;
  Expr slope =
      evaluatePolynomial(offset, {0.125816122, -0.206787229, 0.215490833,
                                  -0.239015281, 0.287952483, -0.360700548,
                                  0.48090899, -0.721347392, 1.44269502});
  return fma(slope, offset, (exponent - scaling).toFloat(32));
}

static Exprs log2(const MathShortcuts &target, ArrayRef<Expr> xs, bool ftz) {
  auto general = [&](Expr x) {
    x = ftz ? flush(x) : x;
    Expr tiny = x < 0x1p-126;
    Expr positive = log2OfNormal(select(tiny, x * 0x1p24, x),
                                 select(tiny, x.asInteger().splat(24), 0));
    Expr special =
        select(x == 0, x.splat(-kInfinity), select(x == kInfinity, x, x.nan()));
    return select((x > 0) & (x < kInfinity), positive, special);
  };
  return applyWithShortcut(
      xs, general, [&](Expr x) { return isNotPositiveNormal(target, x); },
      [](Expr x) { return log2OfNormal(x, 0); });
}

/// These ten instructions beat a square root and a division on AVX-512, whose
/// divider is no wider than AVX2's. On AVX2 they lose, but the bits must agree.
static Expr rsqrtOfNormal(Expr x) {
  // Halving the bits halves the logarithm. This guess is near 2^(-1/3) of the
  // result, which saves the Newton step its factor of 1/2.
  Expr guess =
      (x.asInteger().splat(0x5f0b4000) - (x.asInteger() >> 1)).asFloat();
  Expr y = guess * fma(-(x * guess), guess, 1.891);
  // y has 10 good bits, and a step of third order follows.
  Expr error = fma(-(x * y), y, 1);
  return fma(y * error, evaluatePolynomial(error, {0.375000179, 0.500000775}),
             y);
}

static Exprs rsqrt(const MathShortcuts &target, ArrayRef<Expr> xs, bool ftz) {
  auto general = [&](Expr x) {
    x = ftz ? flush(x) : x;
    Expr tiny = x < 0x1p-126;
    Expr root = rsqrtOfNormal(ftz ? x : select(tiny, x * 0x1p24, x));
    root = ftz ? root : select(tiny, root * 0x1p12, root);
    if (std::optional<Expr> fixed = target.fixReciprocalRoot(root, x))
      return *fixed;
    // The one NaN that the target's shortcut can give.
    Expr nan = x.asInteger().splat(0xffc00000).asFloat();
    return select((x > 0) & (x < kInfinity), root,
                  select(x >= 0, x.splat(1) / x, nan));
  };
  return applyWithShortcut(
      xs, general, [&](Expr x) { return isNotPositiveNormal(target, x); },
      rsqrtOfNormal);
}

/// Reduces x by a multiple of pi for the sine, or by an odd multiple of pi / 2
/// for the cosine. Either leaves the sine of what remains, up to its sign.
static Expr sinusoid(Expr x, bool isCosine) {
  // Both parts are positive, which keeps the sign of a zero.
  constexpr double kPiHigh = 0x1.921fb4p1;
  constexpr double kPiLow = std::numbers::pi - kPiHigh;
  Expr rounded = isCosine ? fma(x, std::numbers::inv_pi, 0.5) + kRounder
                          : fma(x, std::numbers::inv_pi, kRounder);
  Expr multiple = isCosine ? rounded - kRounder - 0.5 : rounded - kRounder;
  Expr rest = fma(multiple, -kPiLow, fma(multiple, -kPiHigh, x));
  Expr sine =
      rest * evaluatePolynomial(rest * rest, {2.59874309e-06, -0.000198060123,
                                              0.00833300874, -0.166666567, 1});
  Expr result = (sine.asInteger() ^ (rounded.asInteger() << 31)).asFloat();
  // The reduction fails for a huge x, for which only the range is kept.
  return select(isNaN(result), x.nan(), atMost(atLeast(result, -1), 1));
}

static Expr tanh(const MathShortcuts &target, Expr x) {
  Expr size = abs(x);
  Expr growth = exp2IfNormal(target, size * (2 * std::numbers::log2e));
  Expr large = copySign(x.splat(1) - x.splat(2) / (growth + 1), x);
  // Near zero that difference cancels, and Taylor's series takes over.
  return select(size < 0.125,
                x * evaluatePolynomial(x * x, {2.0 / 15, -1.0 / 3, 1}), large);
}

Exprs expand::approximate(const MathShortcuts &target, ApproxFunction function,
                          ArrayRef<Expr> xs, bool ftz) {
  switch (function) {
  case ApproxFunction::Ex2:
    return applyInterleaved(xs, [&](Expr x) {
      return ftz ? exp2Flushed(target, x) : exp2WithSubnormals(target, x);
    });
  case ApproxFunction::Lg2:
    return log2(target, xs, ftz);
  case ApproxFunction::Rsqrt:
    return rsqrt(target, xs, ftz);
  case ApproxFunction::Sin:
    return applyInterleaved(xs, [&](Expr x) {
      return sinusoid(ftz ? flush(x) : x, /*isCosine=*/false);
    });
  case ApproxFunction::Cos:
    return applyInterleaved(
        xs, [](Expr x) { return sinusoid(x, /*isCosine=*/true); });
  case ApproxFunction::Tanh:
    return applyInterleaved(
        xs, [&](Expr x) { return tanh(target, ftz ? flush(x) : x); });
  case ApproxFunction::Rcp:
    return applyInterleaved(xs, [&](Expr x) {
      return ftz ? flush(x.splat(1) / flush(x)) : x.splat(1) / x;
    });
  case ApproxFunction::Sqrt:
    return applyInterleaved(xs,
                            [&](Expr x) { return sqrt(ftz ? flush(x) : x); });
  }
  llvm_unreachable("unknown function");
}
