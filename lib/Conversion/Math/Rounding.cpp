//===- Rounding.cpp - Directed rounding -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Changing the CPU's rounding mode is slow, and LLVM moves arithmetic across
// the change. So an operation is done to nearest, the sign of its error is
// found exactly, and the result steps to its neighbour where that sign says so.
//
// The formulas for the error need no case for special values: an overflow
// gives an infinite error of the right sign, and an exact infinity a NaN.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"

#include <cmath>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::Arithmetic;
using ptx::Rounding;

Expr expand::redirect(Expr nearest, Expr error, Rounding rounding) {
  Expr bits = nearest.asInteger();
  if (rounding == Rounding::Down || rounding == Rounding::Up) {
    Expr upwards = shiftRightSigned(bits, bits.getWidth() - 1) | 1;
    return (rounding == Rounding::Up ? select(error > 0, bits + upwards, bits)
                                     : select(error < 0, bits - upwards, bits))
        .asFloat();
  }
  Expr isNegative = bits < 0;
  Expr isTooLarge = isNegative ^ isSignSet(error);
  Expr truncated = select(isTooLarge, bits - 1, bits);
  return select(abs(error) > 0,
                rounding == Rounding::Odd ? truncated | 1 : truncated, bits)
      .asFloat();
}

/// What `sum`, the rounded a + b, lacks. Subtracting the larger term first is
/// exact, and cannot overflow as Knuth's branch-free form can.
static Expr getSumError(Expr a, Expr b, Expr sum) {
  Expr aIsLarger = abs(a) > abs(b);
  return select(aIsLarger, b, a) - (sum - select(aIsLarger, a, b));
}

/// In f64, a product of two f32 is exact and far from underflow.
static Expr getSingleError(Arithmetic kind, ArrayRef<Expr> inputs,
                           Expr nearest) {
  Expr a = inputs[0].toFloat(64);
  Expr result = nearest.toFloat(64);
  if (kind == Arithmetic::Sqrt)
    return a - result * result;
  Expr b = inputs[1].toFloat(64);
  if (kind == Arithmetic::Div)
    return (a - result * b) * b;
  Expr product = a * b;
  if (kind == Arithmetic::Mul)
    return product - result;
  Expr c = inputs[2].toFloat(64);
  Expr sum = product + c;
  return (sum - result) + getSumError(product, c, sum);
}

namespace {
/// An f64 as significand * 2^exponent, with a significand from 1 to 2 in size.
/// A zero, an infinity or a NaN is its own significand.
struct Split {
  Expr significand;
  Expr exponent;
};
} // namespace

constexpr int kFractionBits = 52;
constexpr int kBias = 1023;

static Split split(Expr x) {
  Expr subnormal = abs(x) < 0x1p-1022;
  Expr bits = select(subnormal, x * 0x1p64, x).asInteger();
  Expr biased = (bits >> kFractionBits) & 0x7ff;
  Expr significand = (bits - ((biased - kBias) << kFractionBits)).asFloat();
  return {select(isBelowUnsigned(biased - 1, 0x7fe), significand, x),
          biased - select(subnormal, bits.splat(kBias + 64), kBias)};
}

static Expr getPowerOfTwo(Expr exponent) {
  return ((exponent + kBias) << kFractionBits).asFloat();
}

/// x * 2^exponent, in steps that are each within the range of an f64.
static Expr scale(Expr x, Expr exponent) {
  Expr quarter = shiftRightSigned(exponent, 2);
  Expr step = getPowerOfTwo(quarter);
  return x * step * step * step * getPowerOfTwo(exponent - quarter * 3);
}

/// After Boldo and Muller, "Exact and Approximated Error of the FMA" (2011),
/// on operands scaled so that the product is near 1.
static Expr getFmaError(Split a, Split b, Split c, Expr nearest) {
  // A term this far below the other matters only through its sign.
  constexpr int kMaxGap = 200;
  Expr productExponent = a.exponent + b.exponent;
  Expr gap = select(c.significand == 0, c.exponent.splat(0),
                    c.exponent - productExponent);
  Expr addend =
      c.significand * getPowerOfTwo(atMost(atLeast(gap, -kMaxGap), kMaxGap));
  Expr result = scale(
      nearest, -select(gap > kMaxGap, c.exponent - kMaxGap, productExponent));

  Expr high = a.significand * b.significand;
  Expr low = fma(a.significand, b.significand, -high);
  Expr partial = addend + low;
  Expr sum = high + partial;
  Expr error = (sum - result) + getSumError(high, partial, sum) +
               getSumError(addend, low, partial);
  return select(high == 0, high, error);
}

/// An FMA gives the error once scaling keeps it from underflowing.
static Expr getDoubleError(Arithmetic kind, ArrayRef<Expr> inputs,
                           Expr nearest) {
  if (kind == Arithmetic::Sqrt) {
    Expr factor = select(inputs[0] < 1, nearest.splat(0x1p100), 1);
    Expr root = nearest * factor;
    return fma(-root, root, inputs[0] * factor * factor);
  }
  Split a = split(inputs[0]);
  Split b = split(inputs[1]);
  if (kind == Arithmetic::Mul)
    return fma(a.significand, b.significand,
               -scale(nearest, -(a.exponent + b.exponent)));
  if (kind == Arithmetic::Div)
    return fma(-scale(nearest, b.exponent - a.exponent), b.significand,
               a.significand) *
           b.significand;
  return getFmaError(a, b, split(inputs[2]), nearest);
}

Expr expand::calculateNearest(Arithmetic kind, ArrayRef<Expr> inputs) {
  switch (kind) {
  case Arithmetic::Add:
    return inputs[0] + inputs[1];
  case Arithmetic::Mul:
    return inputs[0] * inputs[1];
  case Arithmetic::Fma:
    return fma(inputs[0], inputs[1], inputs[2]);
  case Arithmetic::Div:
    return inputs[0] / inputs[1];
  case Arithmetic::Sqrt:
    return sqrt(inputs[0]);
  }
  llvm_unreachable("unknown operation");
}

/// Whether a * b + c is known to lie between c / 2 and 2 * c, with a product
/// that does not underflow. Adding a large constant so is the usual way to take
/// the integer part of a product.
static bool staysNearAddend(Arithmetic kind, ArrayRef<Expr> inputs) {
  if (kind != Arithmetic::Fma ||
      !Value(inputs[0]).getDefiningOp<ptx::SaturateOp>())
    return false;
  std::optional<double> b = inputs[1].getConstant();
  std::optional<double> c = inputs[2].getConstant();
  return b && c && 1 <= std::abs(*b) && std::abs(*b) <= std::abs(*c) / 2 &&
         std::abs(*c) < 0x1p100;
}

static Expr roundPortably(Arithmetic kind, Rounding rounding,
                          ArrayRef<Expr> inputs) {
  if (staysNearAddend(kind, inputs)) {
    // The subtraction is exact by Sterbenz's lemma.
    Expr nearest = calculateNearest(kind, inputs);
    return redirect(nearest, fma(inputs[0], inputs[1], inputs[2] - nearest),
                    rounding);
  }
  bool isSum = kind == Arithmetic::Add || kind == Arithmetic::Fma;
  if (isSum && rounding == Rounding::Down) {
    // Only this mode makes x - x negative.
    SmallVector<Expr, 3> negated(inputs);
    negated.front() = -negated.front();
    negated.back() = -negated.back();
    return -roundPortably(kind, Rounding::Up, negated);
  }
  Expr nearest = calculateNearest(kind, inputs);
  if (kind == Arithmetic::Add)
    return redirect(nearest, getSumError(inputs[0], inputs[1], nearest),
                    rounding);
  return redirect(nearest,
                  nearest.getWidth() == 32
                      ? getSingleError(kind, inputs, nearest)
                      : getDoubleError(kind, inputs, nearest),
                  rounding);
}

std::optional<Expr> expand::roundOnTarget(const MathShortcuts &target,
                                          Arithmetic kind, Rounding rounding,
                                          ArrayRef<Expr> inputs) {
  if (rounding != Rounding::Odd)
    return target.round(kind, rounding, inputs);
  std::optional<Expr> down = target.round(kind, Rounding::Down, inputs);
  std::optional<Expr> up = target.round(kind, Rounding::Up, inputs);
  if (!down || !up)
    return std::nullopt;
  return select((down->asInteger() & 1) == 0, *up, *down);
}

Expr expand::calculateRounded(const MathShortcuts &target, Arithmetic kind,
                              Rounding rounding, ArrayRef<Expr> inputs) {
  std::optional<Expr> shortcut = roundOnTarget(target, kind, rounding, inputs);
  Expr result = shortcut ? *shortcut : roundPortably(kind, rounding, inputs);
  // A result rounded to odd is narrowed next, which settles its NaN.
  if (rounding == Rounding::Odd || staysNearAddend(kind, inputs))
    return result;
  return select(isNaN(result), result.nan(), result);
}
