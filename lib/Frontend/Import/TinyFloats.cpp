//===- TinyFloats.cpp - Formats that the dialect lacks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TinyFloats.h"

#include "ptxjit/Dialect/PTX/Utils/Expr.h"

using namespace mlir;
using namespace ptxjit;
using expand::Expr;
using ptx::Rounding;

static constexpr int kSingleFractionBits = 23;
static constexpr int kSingleBias = 127;
static constexpr int kSingleInfinity = 0x7f800000;
static constexpr int kSingleMagnitude = 0x7fffffff;
/// The bits of 2^-127.
static constexpr int kSingleUnderflow = 0x00400000;
static constexpr int kRandomBits = 16;
/// An s2f6 is a signed byte that counts in units of one over this.
static constexpr double kFixedPointScale = 64;

namespace {
/// A format with subnormal numbers and the usual bias.
struct Format {
  int getMinExponent() const { return 2 - (1 << (exponentBits - 1)); }
  int getMagnitudeBits() const { return exponentBits + fractionBits; }
  /// A NaN's code. In a format without NaNs, it is that of the largest number.
  int getAllOnes() const { return (1 << getMagnitudeBits()) - 1; }

  int exponentBits;
  int fractionBits;
  /// The code of the largest number. The next, if any, is what overflow gives.
  int largest;
  bool isSigned = true;
};
} // namespace

static Format getFormat(DataType type) {
  switch (type) {
  case DataType::E2M1:
  case DataType::E2M1P4:
    return {2, 1, 0x7};
  case DataType::E2M3:
    return {2, 3, 0x1f};
  case DataType::E3M2:
    return {3, 2, 0x1f};
  case DataType::E4M3:
    return {4, 3, 0x7e};
  case DataType::E5M2:
    return {5, 2, 0x7b};
  case DataType::UE5M3:
    return {5, 3, 0xfe, /*isSigned=*/false};
  case DataType::F16:
    return {5, 10, 0x7bff};
  case DataType::BF16:
    return {8, 7, 0x7f7f};
  default:
    llvm_unreachable("not a narrow float");
  }
}

/// A ue8m0 is the exponent of an f32, except that 0 stands for 2^-127.
static Expr decodeExponent(Expr code) {
  Expr bits = atLeast(code << kSingleFractionBits, kSingleUnderflow);
  return select(code == 0xff, bits.splat(kSingleMagnitude), bits).asFloat();
}

static Expr encodeExponent(Expr x, FloatMode mode) {
  Expr magnitude = atMost(abs(x).asInteger(), kSingleInfinity);
  if (mode.rounding == Rounding::Up)
    magnitude = select(magnitude > kSingleUnderflow,
                       magnitude + llvm::maxUIntN(kSingleFractionBits), 0);
  Expr code = magnitude >> kSingleFractionBits;
  return select(isNaN(x), code.splat(0xff),
                mode.satfinite ? atMost(code, 0xfe) : code);
}

static Expr encodeFixedPoint(Expr x, FloatMode mode) {
  Expr steps =
      select(isNaN(x), x.splat(INT8_MAX),
             atMost(atLeast(x * kFixedPointScale, INT8_MIN), INT8_MAX));
  if (mode.rounding == Rounding::Nearest)
    steps = steps.build<math::RoundEvenOp>(steps);
  return steps.toInteger(32) & 0xff;
}

static Expr decode(Expr code, Format format) {
  Expr magnitude = code & format.getAllOnes();
  // The subnormal numbers and the least normal ones are evenly spaced.
  Expr binade = atLeast(magnitude >> format.fractionBits, 1) - 1;
  Expr steps = magnitude - (binade << format.fractionBits);
  Expr x = steps.toFloat(32) *
           powerOfTwo(binade + (format.getMinExponent() - format.fractionBits));
  if (format.largest < format.getAllOnes())
    x = select(magnitude > format.largest, x.nan(), x);
  if (!format.isSigned)
    return x;
  return copySign(x, (code << (31 - format.getMagnitudeBits())).asFloat());
}

/// Rounds a count of steps, which is not negative.
static Expr roundSteps(Expr steps, Rounding rounding, Value random) {
  if (random)
    return ((steps * (1 << kRandomBits)).toInteger(32) +
            Expr(steps.getBuilder(), random)) >>
           kRandomBits;
  if (rounding == Rounding::Nearest)
    steps = steps.build<math::RoundEvenOp>(steps);
  else if (rounding == Rounding::Up)
    steps = steps.build<math::CeilOp>(steps);
  return steps.toInteger(32);
}

static Expr encode(Expr x, Format format, FloatMode mode, Value random) {
  Expr magnitude = x.asInteger() & kSingleMagnitude;
  Expr finite = atMost(magnitude, kSingleInfinity - 1);
  Expr exponent = atLeast((finite >> kSingleFractionBits) - kSingleBias,
                          format.getMinExponent());
  // Both factors are normal numbers for any exponent, so the product is exact.
  Expr steps = finite.asFloat() * powerOfTwo(exponent.splat(1) - exponent) *
               (1 << (format.fractionBits - 1));
  Expr code = ((exponent - format.getMinExponent()) << format.fractionBits) +
              roundSteps(steps, mode.rounding, random);

  int beyond = format.largest + !mode.satfinite;
  code =
      atMost(code, mode.rounding == Rounding::Zero ? format.largest : beyond);
  code = select(magnitude == kSingleInfinity, code.splat(beyond), code);
  if (!format.isSigned)
    return select(isNaN(x), code.splat(format.getAllOnes()), code);
  // Where overflow gives a NaN, that has no sign either.
  Expr givesNaN = isNaN(x);
  if (!mode.satfinite)
    givesNaN = givesNaN | (code == format.getAllOnes());
  Expr sign = (x.asInteger() >> 31) << format.getMagnitudeBits();
  if (mode.positiveZero)
    sign = select(code > 0, sign, 0);
  return select(givesNaN, code.splat(format.getAllOnes()), code | sign);
}

static bool isInDialect(DataType type) {
  return type == DataType::F32 || ptx::symbolizeNarrowFormat(type.name());
}

Value ptxjit::decodeCode(ptx::IntBuilder &b, DataType type, Value code) {
  if (type == DataType::UE8M0)
    return decodeExponent({b, code});
  if (type == DataType::S2F6)
    return Expr(b, b.extractField(code, 0, 8, /*isSigned=*/true)).toFloat(32) *
           (1 / kFixedPointScale);
  return decode({b, code}, getFormat(type));
}

Value ptxjit::encodeCode(ptx::IntBuilder &b, DataType type, Value value,
                         FloatMode mode, Value random) {
  // `ptx.narrow` always saturates an e4m3.
  if (isInDialect(type) && !random &&
      (mode.satfinite || type != DataType::E4M3))
    return b.resize(encodeFloat(b, type, value, mode), 32);
  Expr x(b, encodeFloat(b, DataType::F32, value,
                        {.rounding = Rounding::Odd, .relu = mode.relu}));
  if (type == DataType::UE8M0)
    return encodeExponent(x, mode);
  if (type == DataType::S2F6)
    return encodeFixedPoint(x, mode);
  return encode(x, getFormat(type), mode, random);
}

SmallVector<Value> ptxjit::decodePacked(ptx::IntBuilder &b, DataType type,
                                        Value value, bool flush) {
  DataType element = type.element();
  if (isInDialect(element))
    return decodeFloats(b, type, value, flush);
  Value word = b.resize(value, 32);
  SmallVector<Value> values;
  for (unsigned at = 0; at < type.bits(); at += element.bits())
    values.push_back(
        decodeCode(b, element, b.extractField(word, at, element.bits())));
  return values;
}

Value ptxjit::packCodes(ptx::IntBuilder &b, DataType type,
                        ArrayRef<Value> codes) {
  Value word = b.i32(0);
  for (auto [index, code] : llvm::enumerate(codes))
    word = b.bitOr(b.shl(code, index * type.element().bits()), word);
  return b.resize(word, type.bits());
}
