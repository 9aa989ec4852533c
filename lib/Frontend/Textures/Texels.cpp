//===- Texels.cpp - Reading and filtering the channels of texels ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Texels.h"
#include "Frontend/Import/Floats.h"

using namespace mlir;

namespace ptxjit::texture {

using abi::kFilterBits;
using Fields = Descriptor::Fields;

// Of an f32.
static constexpr int kFractionBits = 23;
static constexpr int kExponentBias = 127;
static constexpr int kSpecialExponent = 255;
static constexpr int32_t kSignBit = INT32_MIN;

/// How many fewer bits an f16 has, and the least exponent of a normal one.
static constexpr int kHalfLacks = 13;
static constexpr int kLeastHalfExponent = kExponentBias - 14;
/// The filter keeps this many bits below the last of a square's largest texel.
static constexpr int kGuardBits = 4;

TexelReader::TexelReader(Emitter &e, const Descriptor &texture)
    : e(e), texture(texture),
      channelShift(texture.getShift(&Fields::channelShift)),
      texelShift(texture.getShift(&Fields::texelShift)),
      isSigned(texture.hasKind(abi::ChannelKind::Signed)),
      isFloat(texture.hasKind(abi::ChannelKind::Float)),
      isHalf(e.eq(channelShift, 1)),
      isNormalized(texture.test(&Fields::normalizedValues)) {}

/// Reading the aligned word round a channel takes one gather, whatever the
/// format, and never leaves the channel's page.
Values TexelReader::load(ArrayRef<Texel> texels, unsigned channel,
                         Value guard) const {
  Value spareBits = e.bitAnd(e.shl(-8, channelShift), 31);
  Value mask = e.select(isSigned, -1, e.shr(-1, spareBits));
  DenseMap<std::pair<Value, Value>, Value> loaded;
  Values channels;
  for (const Texel &texel : texels) {
    Value &word = loaded[{texel.row, texel.x}];
    if (!word) {
      Value offset =
          e.add(e.shl(texel.x, texelShift), e.shl(channel, channelShift));
      Value address = e.add(texel.row, e.resize(e.bitAnd(offset, ~3), 64));
      word = e.shr(loadGlobal(e, 32, address, guard),
                   e.shl(e.bitAnd(offset, 3), 3));
    }
    Value bits = texel.isBorder
                     ? e.select(texel.isBorder,
                                texture.get(&Fields::border, channel), word)
                     : word;
    channels.push_back(e.bitAnd(
        e.shr(e.shl(bits, spareBits), spareBits, /*isSigned=*/true), mask));
  }
  return channels;
}

Value TexelReader::toFloatBits(Value channel) const {
  Value widened = decodeFloat(e, DataType::F16, e.resize(channel, 16));
  return e.select(isHalf, e.bits(widened), channel);
}

/// An integer of this many bits, as a fraction of the largest.
Value TexelReader::toFraction(Value integer, Value bits) const {
  auto toFloat = [&](Value value) -> Value {
    return arith::SIToFPOp::create(e, e.getF32Type(), value);
  };
  Value largest = e.sub(e.shl(1, e.sub(bits, e.resize(isSigned, 32))), 1);
  integer = e.max(integer, e.sub(0, largest), /*isSigned=*/true);
  return e.bits(e.binary<arith::DivFOp>(toFloat(integer), toFloat(largest)));
}

Value TexelReader::decode(Value channel) const {
  return choose(
      e, isNormalized,
      [&] { return toFraction(channel, e.select(isHalf, e.i32(16), 8)); },
      [&] { return e.select(isFloat, toFloatBits(channel), channel); });
}

Value TexelReader::finishFloat(Value number) const {
  Value nan =
      e.select(isHalf, e.i32(INT32_MAX >> kHalfLacks << kHalfLacks), INT32_MAX);
  return e.select(isNaN(e, number), nan,
                  e.bits(flushSubnormal(e, DataType::F32, number)));
}

/// The result has 16 bits, to which a sum of bytes is stretched.
Value TexelReader::finishInteger(Value total) const {
  auto round = [&](Value value, int bits) {
    return e.shr(e.add(value, 1 << (bits - 1)), bits, /*isSigned=*/true);
  };
  constexpr int kByteToShort = 0x101;
  Value ofUnsigned = round(e.mul(total, kByteToShort), kFilterBits);
  Value ofSigned =
      e.add(total,
            round(e.mul(e.shr(total, 4, /*isSigned=*/true), kByteToShort), 11));
  Value result = e.select(isHalf, round(total, kFilterBits),
                          e.select(isSigned, ofSigned, ofUnsigned));
  return toFraction(result, e.i32(16));
}

Value TexelReader::filterAlone(Value channel) const {
  return choose(
      e, isNormalized,
      [&] { return finishInteger(e.shl(channel, kFilterBits)); },
      [&] {
        Value number = e.bitcast(toFloatBits(channel), e.getF32Type());
        return e.select(isFloat, finishFloat(number), channel);
      });
}

Sum TexelReader::getEmptySum() const {
  return {e.floatConstant(e.getF64Type(), -0.0), e.i32(0)};
}

/// Each texel is cut to the precision of the largest; the rest is exact. An
/// infinity or a NaN prevails even if its weight was rounded to 0.
Sum TexelReader::sumFloats(ArrayRef<Tap> taps) const {
  Type f64 = e.getF64Type();
  Sum sum = {nullptr, e.select(isHalf, e.i32(kLeastHalfExponent), 1)};
  Values numbers, exponents;
  for (const Tap &tap : taps) {
    numbers.push_back(e.select(tap.counts, toFloatBits(tap.channel), kSignBit));
    Value exponent = e.extractField(numbers.back(), kFractionBits, 8);
    Value matters =
        e.bitOr(e.ne(tap.weight, 0), e.eq(exponent, kSpecialExponent));
    exponents.push_back(e.select(matters, exponent, 0));
    sum.exponent = e.max(sum.exponent, exponents.back(), /*isSigned=*/true);
  }
  Value exactFrom =
      e.add(sum.exponent,
            e.select(isHalf, e.i32(kHalfLacks - kGuardBits), -kGuardBits));
  for (auto [tap, number, exponent] : llvm::zip(taps, numbers, exponents)) {
    Value lost = e.clamp(e.sub(exactFrom, exponent), 0, 31);
    Value vanishes = e.bitOr(e.less(kFractionBits, lost, /*isSigned=*/true),
                             e.eq(exponent, 0));
    Value kept =
        e.bitAnd(number, e.select(vanishes, kSignBit, e.shl(-1, lost)));
    Value term = e.binary<arith::MulFOp>(
        arith::ExtFOp::create(e, f64, e.bitcast(kept, e.getF32Type())),
        arith::SIToFPOp::create(e, f64,
                                e.max(tap.weight, 1, /*isSigned=*/true)));
    sum.total = sum.total ? e.binary<arith::AddFOp>(sum.total, term) : term;
  }
  return sum;
}

/// Both are rounded down to a unit that follows the larger exponent in steps
/// of four.
Sum TexelReader::addFloatSums(Sum first, Sum second) const {
  auto powerOfTwo = [&](Value exponent) {
    return e.bitcast(e.shl(e.resize(e.add(exponent, 1023), 64), 52),
                     e.getF64Type());
  };
  Value exponent = e.max(first.exponent, second.exponent, /*isSigned=*/true);
  Value unit = e.add(
      e.sub(e.bitAnd(exponent, ~3), kExponentBias + kFractionBits + kGuardBits),
      e.select(isHalf, e.i32(kHalfLacks), 0));
  auto toUnits = [&](Value total) -> Value {
    return math::FloorOp::create(
        e, e.binary<arith::MulFOp>(total, powerOfTwo(e.sub(0, unit))));
  };
  Value units =
      e.binary<arith::AddFOp>(toUnits(first.total), toUnits(second.total));
  return {e.binary<arith::MulFOp>(units, powerOfTwo(unit)), exponent};
}

Sum TexelReader::add(Sum sum, ArrayRef<Tap> taps, Value isFirst) const {
  auto addFloats = [&] {
    Sum square = sumFloats(taps);
    return branch(
        e, isFirst, [&] { return Values{square.total, square.exponent}; },
        [&] {
          Sum both = addFloatSums(sum, square);
          return Values{both.total, both.exponent};
        });
  };
  auto addIntegers = [&] {
    Value total = e.i32(0);
    for (const Tap &tap : taps)
      total = e.add(e.mul(tap.channel, tap.weight), total);
    total = arith::SIToFPOp::create(e, e.getF64Type(), total);
    return Values{e.binary<arith::AddFOp>(sum.total, total), sum.exponent};
  };
  Values result = branch(e, isFloat, addFloats, addIntegers);
  return {result[0], result[1]};
}

Value TexelReader::finish(Sum sum) const {
  auto ofFloats = [&] {
    // A sum has too few bits for this nudge to do more than break a tie, away
    // from zero.
    constexpr double kScale = (1 + 0x1p-48) / (1 << kFilterBits);
    Value exact = e.binary<arith::MulFOp>(
        sum.total, e.floatConstant(e.getF64Type(), kScale));
    auto roundTo = [&](DataType type) {
      return [&, type] {
        return decodeFloat(e, type, encodeFloat(e, type, exact));
      };
    };
    return finishFloat(
        choose(e, isHalf, roundTo(DataType::F16), roundTo(DataType::F32)));
  };
  return choose(e, isFloat, ofFloats, [&] {
    return finishInteger(ptx::ToIntegerOp::create(e, e.getI32Type(), sum.total,
                                                  /*isSigned=*/true));
  });
}

} // namespace ptxjit::texture
