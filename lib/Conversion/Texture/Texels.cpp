//===- Texels.cpp - Reading and filtering the channels of texels ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Texels.h"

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

TexelReader::TexelReader(IntBuilder &b, const Descriptor &texture)
    : b(b), texture(texture),
      channelShift(texture.getShift(&Fields::channelShift)),
      texelShift(texture.getShift(&Fields::texelShift)),
      isSigned(texture.hasKind(abi::ChannelKind::Signed)),
      isFloat(texture.hasKind(abi::ChannelKind::Float)),
      isHalf(b.eq(channelShift, 1)),
      isNormalized(texture.test(&Fields::normalizedValues)) {}

/// Gives a word whose low bits are the channel. Reading aligned words takes one
/// gather for each, whatever the format, and never leaves the channel's page.
Value TexelReader::loadChannel(const Texel &texel, unsigned channel,
                               Value guard) {
  auto read = [&](Value offset, unsigned count) {
    Value inLevel =
        b.add(texel.row, b.resize(b.bitAnd(offset, ~3), b.widthOf(texel.row)));
    return loadGlobal(
        b, SmallVector<Type, 4>(count, b.getI32Type()),
        b.add(texel.data, b.resize(inLevel, 64, /*isSigned=*/true)), guard);
  };
  auto skipTo = [&](Value word, Value offset) {
    return b.shr(word, b.shl(b.bitAnd(offset, 3), 3));
  };
  Value start = b.shl(texel.x, texelShift);
  Value within = b.shl(channel, channelShift);
  if (!texture.isKnown()) {
    Value offset = b.add(start, within);
    return skipTo(read(offset, 1).front(), offset);
  }
  Values &words = texelWords[{texel.row, texel.x}];
  if (words.empty()) {
    unsigned bytes = 1U << *b.asConstant(texelShift);
    words = read(start, llvm::divideCeil(bytes, 4U));
    if (bytes < 4)
      words.front() = skipTo(words.front(), start);
  }
  return skipTo(words[*b.asConstant(within) / 4], within);
}

Values TexelReader::load(ArrayRef<Texel> texels, unsigned channel,
                         Value guard) {
  Value spareBits = b.bitAnd(b.shl(-8, channelShift), 31);
  Value mask = b.select(isSigned, -1, b.shr(-1, spareBits));
  DenseMap<std::pair<Value, Value>, Value> loaded;
  Values channels;
  for (const Texel &texel : texels) {
    Value &word = loaded[{texel.row, texel.x}];
    if (!word)
      word = loadChannel(texel, channel, guard);
    Value bits = texel.isBorder
                     ? b.select(texel.isBorder,
                                texture.get(&Fields::border, channel), word)
                     : word;
    channels.push_back(b.bitAnd(
        b.shr(b.shl(bits, spareBits), spareBits, /*isSigned=*/true), mask));
  }
  return channels;
}

static Value widenHalf(IntBuilder &b, Value half) {
  return ptx::WidenOp::create(b, b.getF32Type(), ptx::NarrowFormat::F16, half);
}

Value TexelReader::toFloatBits(Value channel) const {
  return b.select(isHalf, b.bits(widenHalf(b, b.resize(channel, 16))), channel);
}

/// An integer of this many bits, as a fraction of the largest.
Value TexelReader::toFraction(Value integer, Value bits) const {
  Value largest = b.sub(b.shl(1, b.sub(bits, b.resize(isSigned, 32))), 1);
  integer = b.select(
      isSigned, b.max(integer, b.sub(0, largest), /*isSigned=*/true), integer);
  return b.bits(Expr(b, integer).toFloat(32) / Expr(b, largest).toFloat(32));
}

Value TexelReader::decode(Value channel) const {
  return choose(
      b, isNormalized,
      [&] { return toFraction(channel, b.select(isHalf, b.i32(16), 8)); },
      [&] { return b.select(isFloat, toFloatBits(channel), channel); });
}

Value TexelReader::finishFloat(Value number) const {
  Value nan =
      b.select(isHalf, b.i32(INT32_MAX >> kHalfLacks << kHalfLacks), INT32_MAX);
  return b.select(isNaN(Expr(b, number)), nan,
                  b.bits(ptx::FlushOp::create(b, number)));
}

/// The result has 16 bits, to which a sum of bytes is stretched.
Value TexelReader::finishInteger(Value total) const {
  auto round = [&](Value value, int bits) {
    return b.shr(b.add(value, 1 << (bits - 1)), bits, /*isSigned=*/true);
  };
  constexpr int kByteToShort = 0x101;
  Value ofUnsigned = round(b.mul(total, kByteToShort), kFilterBits);
  Value ofSigned =
      b.add(total,
            round(b.mul(b.shr(total, 4, /*isSigned=*/true), kByteToShort), 11));
  Value result = b.select(isHalf, round(total, kFilterBits),
                          b.select(isSigned, ofSigned, ofUnsigned));
  return toFraction(result, b.i32(16));
}

Value TexelReader::filterAlone(Value channel) const {
  return choose(
      b, isNormalized,
      [&] { return finishInteger(b.shl(channel, kFilterBits)); },
      [&] {
        Value number = b.bitcast(toFloatBits(channel), b.getF32Type());
        return b.select(isFloat, finishFloat(number), channel);
      });
}

Sum TexelReader::getEmptySum() const {
  return {b.floatConstant(b.getF64Type(), -0.0), b.i32(0), b.i32(0)};
}

/// Each texel is cut to the precision of the largest; the rest is exact. An
/// infinity or a NaN prevails even if its weight was rounded to 0.
Sum TexelReader::sumFloats(ArrayRef<Tap> taps) const {
  Sum sum = {nullptr, b.select(isHalf, b.i32(kLeastHalfExponent), 1)};
  Values numbers, exponents;
  for (const Tap &tap : taps) {
    numbers.push_back(b.select(tap.counts, toFloatBits(tap.channel), kSignBit));
    Value exponent = b.extractField(numbers.back(), kFractionBits, 8);
    Value matters =
        b.bitOr(b.ne(tap.weight, 0), b.eq(exponent, kSpecialExponent));
    exponents.push_back(b.select(matters, exponent, 0));
    sum.exponent = b.max(sum.exponent, exponents.back(), /*isSigned=*/true);
  }
  Value exactFrom =
      b.add(sum.exponent,
            b.select(isHalf, b.i32(kHalfLacks - kGuardBits), -kGuardBits));
  for (auto [tap, number, exponent] : llvm::zip(taps, numbers, exponents)) {
    Value lost = b.clamp(b.sub(exactFrom, exponent), 0, 31);
    Value vanishes = b.bitOr(b.less(kFractionBits, lost, /*isSigned=*/true),
                             b.eq(exponent, 0));
    Value kept =
        b.bitAnd(number, b.select(vanishes, kSignBit, b.shl(-1, lost)));
    Expr term = Expr(b, kept).asFloat().toFloat(64) *
                Expr(b, b.max(tap.weight, 1, /*isSigned=*/true)).toFloat(64);
    sum.total = sum.total ? Expr(b, sum.total) + term : term;
  }
  return sum;
}

/// Both are rounded down to a unit that follows the larger exponent in steps
/// of four.
Sum TexelReader::addFloatSums(Sum first, Sum second) const {
  auto powerOfTwo = [&](Value exponent) {
    return Expr(b, b.shl(b.resize(b.add(exponent, 1023), 64), 52)).asFloat();
  };
  Value exponent = b.max(first.exponent, second.exponent, /*isSigned=*/true);
  Value unit = b.add(
      b.sub(b.bitAnd(exponent, ~3), kExponentBias + kFractionBits + kGuardBits),
      b.select(isHalf, b.i32(kHalfLacks), 0));
  auto toUnits = [&](Value total) {
    return floor(Expr(b, total) * powerOfTwo(b.sub(0, unit)));
  };
  Expr units = toUnits(first.total) + toUnits(second.total);
  return {units * powerOfTwo(unit), exponent};
}

Sum TexelReader::add(Sum sum, ArrayRef<Tap> taps, Value isFirst) const {
  auto addFloats = [&] {
    Sum square = sumFloats(taps);
    Values parts = b.branch(
        isFirst, [&] { return Values{square.total, square.exponent}; },
        [&] {
          Sum both = addFloatSums(sum, square);
          return Values{both.total, both.exponent};
        });
    parts.push_back(sum.integer);
    return parts;
  };
  auto addIntegers = [&] {
    Sum added = sum;
    for (const Tap &tap : taps)
      added.integer = b.add(b.mul(tap.channel, tap.weight), added.integer);
    return added.getParts();
  };
  return Sum::from(b.branch(isFloat, addFloats, addIntegers));
}

Value TexelReader::finish(Sum sum) const {
  auto ofFloats = [&] {
    // A sum has too few bits for this nudge to do more than break a tie, away
    // from zero.
    constexpr double kScale = (1 + 0x1p-48) / (1 << kFilterBits);
    Expr exact = Expr(b, sum.total) * kScale;
    auto toHalf = [&] {
      Value single =
          ptx::ToFloatOp::create(b, b.getF32Type(), ptx::Rounding::Odd, exact);
      return widenHalf(
          b, ptx::NarrowOp::create(b, b.getI16Type(), ptx::NarrowFormat::F16,
                                   ptx::Rounding::Nearest, single));
    };
    auto toSingle = [&]() -> Value { return exact.toFloat(32); };
    return finishFloat(choose(b, isHalf, toHalf, toSingle));
  };
  return choose(b, isFloat, ofFloats,
                [&] { return finishInteger(sum.integer); });
}

} // namespace ptxjit::texture
