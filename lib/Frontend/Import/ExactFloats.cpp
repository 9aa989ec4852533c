//===- ExactFloats.cpp - Instructions as a GPU computes them --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExactFloats.h"

#include "ptxjit/Dialect/PTX/Utils/Expr.h"

#include <limits>

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::ApproxFunction;
using ptx::Arithmetic;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Value ptxjit::settleNaN(ptx::IntBuilder &b, DataType type, Value result,
                        Value source, bool flush) {
  if (isa<FloatType>(result.getType()))
    return ptx::SettleOp::create(
        b, result, type == DataType::F64 ? ValueRange(source) : ValueRange());
  Value minusZeros = b.constant(result.getType(), 0x80008000);
  return calculateFloat(b, Arithmetic::Add, type, {result, minusZeros},
                        {.flush = flush});
}

/// The last product may fuse with a sum.
Value ptxjit::divideAsGpu(ptx::IntBuilder &b, Value dividend, Value divisor,
                          bool isFull, bool flush) {
  auto multiply = [&](Value x, Value y, bool contract) {
    return calculateFloat(
        b, Arithmetic::Mul, DataType::F32, {x, y},
        {.flush = flush, .contract = contract, .exact = true});
  };
  if (isFull || !flush) {
    // Both are scaled, so that the divisor and its reciprocal are normal.
    Expr size = abs(Expr(b, divisor)), factor = size.splat(1);
    if (isFull)
      factor = select(size > 0x1p126, size.splat(0.25), factor);
    if (!flush)
      factor = select(size < 0x1p-126, size.splat(0x1p24), factor);
    dividend = multiply(dividend, factor, /*contract=*/false);
    divisor = Expr(b, divisor) * factor;
  }
  Value reciprocal =
      ptx::ApproxOp::create(b, ApproxFunction::Rcp, divisor, /*ftz=*/true);
  return multiply(dividend, reciprocal, /*contract=*/true);
}

Value ptxjit::approximateUpperWord(ptx::IntBuilder &b, ApproxFunction function,
                                   Value x) {
  constexpr int kBinade = 1 << 20, kOne = 0x3ff00000,
                kWordInfinity = 0x7ff00000;
  constexpr int kSingleOne = 0x3f800000, kExtraBits = 3;
  bool isRoot = function == ApproxFunction::Rsqrt;
  Expr word = (Expr(b, x).asInteger() >> 32).toInteger(32);
  Expr size = word & llvm::maxIntN(32), sign = word ^ size;

  // The function of an f32 from 1 to 2, or to 4, gives the fraction.
  Expr place = (size - kOne) & ((isRoot ? 2 : 1) * kBinade - 1);
  Expr single = word.build<ptx::ApproxOp>(
      function, ((place << kExtraBits) + kSingleOne).asFloat(), /*ftz=*/true,
      /*exact=*/true);
  Expr result = shiftRightSigned(single.asInteger() - kSingleOne, kExtraBits) +
                kOne - shiftRightSigned(size - kOne - place, isRoot);

  result = select((result < kBinade) | (size == kWordInfinity), word.splat(0),
                  result);
  result = select(size < kBinade, word.splat(kWordInfinity), result) | sign;
  Expr isInvalid = size > kWordInfinity;
  if (isRoot)
    isInvalid = isInvalid | ((word < 0) & (size >= kBinade));
  result = select(isInvalid, word.splat(llvm::maxIntN(32)), result);
  return (result.toInteger(64, /*isSigned=*/false) << 32).asFloat();
}

/// One step of third order follows the approximation.
Value ptxjit::refineReciprocalRoot(ptx::IntBuilder &b, Value value) {
  Expr x(b, value), isTiny = x < 0x1p-1022;
  Expr scaled = select(isTiny, x * 0x1p54, x);
  Expr guess(b, approximateUpperWord(b, ApproxFunction::Rsqrt, scaled));
  Expr error = fma(scaled, -(guess * guess), 1);
  Expr root = fma(fma(error, 0.375, 0.5), guess * error, guess);
  root = select(isTiny, root * 0x1p27, root);
  root = select((x == 0) | (x == kInfinity), guess, root);
  return settleNaN(b, DataType::F64, root, x);
}

/// A NaN keeps its sign and the upper bits of its payload.
static Expr narrowDoubleNaN(DataType to, Expr x) {
  int fractionBits = to == DataType::F16 ? 10 : 7;
  Expr bits = x.asInteger();
  Expr payload = (bits >> (52 - fractionBits)) & llvm::maxUIntN(fractionBits);
  return (((bits >> 48) & 0x8000) | payload).toInteger(16) |
         (0x8000 - (1 << (fractionBits - 1)));
}

Value ptxjit::convertAsGpu(ptx::IntBuilder &b, DataType to, DataType from,
                           Value value, FloatMode mode) {
  Expr x(b, value), result(b, encodeFloat(b, to, value, mode));
  if (from == DataType::F64 && to == DataType::F32 && mode.flush) {
    // As in `ptx.exact`, what counts is the result with 24 bits.
    Expr twice(b, encodeFloat(b, to, x + x, {.rounding = mode.rounding}));
    return select(abs(twice) < 0x1p-125, copySign(result.splat(0), result),
                  result);
  }
  if (from == DataType::F64 && to.bits() == 16 && !mode.saturate)
    return select(isNaN(x), narrowDoubleNaN(to, x), result);
  if (mode.rounding == ptx::Rounding::NearestAway) {
    // It is done on the bits, so that a NaN is cut and then made smaller.
    constexpr int kUnit = 1 << 13;
    Expr cut = x.asInteger() & -kUnit;
    return select(isNaN(x), mode.satfinite ? cut - kUnit : cut, result);
  }
  return result;
}
