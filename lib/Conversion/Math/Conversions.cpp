//===- Conversions.cpp - Conversions between number formats ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "ptxjit/Dialect/PTX/NarrowFormats.h"

#include <cmath>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::NarrowFormat;
using ptx::Rounding;

Expr expand::convertToFloat(Expr x, bool isSigned, unsigned width,
                            Rounding rounding) {
  Expr nearest = x.toFloat(width, isSigned);
  Expr result = nearest.toFloat(64);
  if (x.isFloat() || x.getWidth() == 32)
    return redirect(nearest, x.toFloat(64, isSigned) - result, rounding);
  // An f64 holds each half of the integer, and each difference, exactly.
  Expr high = (x >> 32).toInteger(32).toFloat(64, isSigned) * 0x1p32;
  Expr low = x.toInteger(32).toFloat(64, /*isSigned=*/false);
  return redirect(nearest, (high - result) + low, rounding);
}

// LLVM's saturating conversions would do, but it takes their vectors apart.
Expr expand::convertToInteger(Expr x, unsigned width, bool isSigned) {
  double limit = std::ldexp(1.0, static_cast<int>(width) - isSigned);
  double lowest = isSigned ? -limit : 0;
  Expr clamped = select(x > lowest, x, lowest);
  if (isSigned)
    clamped = select(isNaN(x), x.splat(0), clamped);
  if (width < 32)
    return atMost(clamped, limit - 1).toInteger(32).toInteger(width);
  Expr result = clamped.toInteger(width, isSigned);
  return select(x >= limit, result.splat(llvm::maxUIntN(width - isSigned)),
                result);
}

namespace {

constexpr int kSingleFractionBits = 23;
constexpr int kSingleBias = 127;
constexpr int kSingleInfinity = 0x7f800000;
constexpr int kSingleMagnitude = 0x7fffffff;

/// A narrow format in the terms of the f32 that it is converted to and from.
struct Layout {
  explicit Layout(NarrowFormat format) : Layout(ptx::getSemantics(format)) {}
  explicit Layout(const llvm::fltSemantics &semantics)
      : width(APFloat::getSizeInBits(semantics)),
        droppedBits(kSingleFractionBits + 1 -
                    APFloat::semanticsPrecision(semantics)),
        minExponent(APFloat::semanticsMinExponent(semantics)),
        biasChange(kSingleBias - 1 + minExponent),
        largest(APFloat::getLargest(semantics).bitcastToAPInt().getZExtValue()),
        hasInfinity(APFloat::semanticsHasInf(semantics)) {}

  uint64_t getMagnitudeMask() const { return llvm::maxUIntN(width - 1); }

  unsigned width;
  unsigned droppedBits;
  int minExponent;
  int biasChange;
  uint64_t largest;
  bool hasInfinity;
};

} // namespace

/// Where a mode that is not to nearest increases the magnitude.
static Expr roundsOutwards(Expr x, Rounding rounding) {
  Expr negative = isSignSet(x);
  if (rounding == Rounding::Zero)
    return negative.splat(0);
  return rounding == Rounding::Down ? negative : negative ^ 1;
}

/// Adds to `magnitude`, which belongs to x, what makes a shift to the right by
/// `amount` round.
static Expr addRounding(Expr x, Expr magnitude, Expr amount,
                        Rounding rounding) {
  Expr unit = magnitude.splat(1) << amount;
  if (rounding == Rounding::Nearest)
    return magnitude + ((unit >> 1) - 1) + ((magnitude >> amount) & 1);
  if (rounding == Rounding::NearestAway)
    return magnitude + (unit >> 1);
  return magnitude + select(roundsOutwards(x, rounding), unit - 1, 0);
}

/// The bits of |x| in `layout`, which may be beyond its largest number.
static Expr roundMagnitude(Expr x, Expr magnitude, const Layout &layout,
                           Rounding rounding) {
  Expr dropped = magnitude.splat(layout.droppedBits);
  if (layout.biasChange == 0)
    return addRounding(x, magnitude, dropped, rounding) >> dropped;
  // A result that is subnormal keeps exponent 1, which is its leading bit, and
  // drops more bits. Beyond 25 of them, the rounding no longer changes.
  Expr exponent = atLeast(magnitude >> kSingleFractionBits, 1);
  Expr change = atMost(exponent - 1, layout.biasChange);
  Expr amount = atMost(dropped + layout.biasChange - change, 25);
  return addRounding(x, magnitude - (change << kSingleFractionBits), amount,
                     rounding) >>
         amount;
}

Expr expand::narrow(const MathShortcuts &target, Expr x, NarrowFormat format,
                    Rounding rounding, bool satfinite) {
  if (format == NarrowFormat::F16 && rounding == Rounding::Nearest &&
      target.convertsHalves()) {
    constexpr double kLargestHalf = 65504;
    Expr bounded =
        satfinite ? atMost(atLeast(x, -kLargestHalf), kLargestHalf) : x;
    return select(isNaN(x), x.nan(), bounded).toFloat(16).asInteger();
  }
  if (format == NarrowFormat::F16 && rounding == Rounding::Zero && !satfinite &&
      target.convertsHalves()) {
    // The nearest is the result, or else one step too far from zero.
    Expr nearest = select(isNaN(x), x.nan(), x).toFloat(16);
    Expr isTooFar = abs(nearest.toFloat(32)) > abs(x);
    return nearest.asInteger() + isTooFar.toInteger(16, /*isSigned=*/true);
  }
  Layout layout(format);
  Expr bits = x.asInteger();
  if (format == NarrowFormat::BF16 && !satfinite) {
    // Only a NaN could carry into the sign. The last shift comes after the
    // choice, where it cancels against one that widens the result again.
    Expr sum = addRounding(x, bits, bits.splat(layout.droppedBits), rounding);
    return (select(isNaN(x), bits.splat(kSingleMagnitude), sum) >>
            layout.droppedBits)
        .toInteger(layout.width);
  }
  Expr magnitude = bits & kSingleMagnitude;
  Expr result = roundMagnitude(x, magnitude, layout, rounding);
  if (satfinite || !layout.hasInfinity) {
    result = atMost(result, layout.largest);
  } else if (layout.biasChange != 0) {
    Expr limit = bits.splat(layout.largest + 1);
    if (rounding != Rounding::Nearest && rounding != Rounding::NearestAway)
      limit =
          select(roundsOutwards(x, rounding) | (magnitude == kSingleInfinity),
                 limit, layout.largest);
    result = atMost(result, limit);
  }
  result = result | ((bits & x.signMask()) >> (32 - layout.width));
  result = select(isNaN(x), bits.splat(layout.getMagnitudeMask()), result);
  if (format == NarrowFormat::TF32)
    return result << layout.droppedBits;
  return result.toInteger(layout.width);
}

Expr expand::widen(const MathShortcuts &target, Expr bits,
                   NarrowFormat format) {
  if (format == NarrowFormat::F16 && target.convertsHalves())
    return bits.asFloat().toFloat(32);
  Layout layout(format);
  if (format == NarrowFormat::TF32)
    return (bits & ~llvm::maxUIntN(layout.droppedBits)).asFloat();
  Expr wide = bits.toInteger(32, /*isSigned=*/false);
  Expr sign = wide << (32 - layout.width);
  if (layout.biasChange == 0)
    return sign.asFloat();

  int fractionBits = kSingleFractionBits - static_cast<int>(layout.droppedBits);
  Expr magnitude = wide & layout.getMagnitudeMask();
  Expr shifted = magnitude << layout.droppedBits;
  Expr subnormal = magnitude.toFloat(32) *
                   std::ldexp(1.0, layout.minExponent - fractionBits);
  Expr result = select(magnitude < 1 << fractionBits, subnormal.asInteger(),
                       shifted + (layout.biasChange << kSingleFractionBits));
  // A NaN keeps its payload and becomes quiet, as in a conversion by the CPU.
  constexpr int kQuietNaN = 0x7fc00000;
  result = select(magnitude > layout.largest, shifted | kQuietNaN, result);
  if (layout.hasInfinity)
    result = select(magnitude == layout.largest + 1,
                    wide.splat(kSingleInfinity), result);
  return copySign(result.asFloat(), sign.asFloat());
}
