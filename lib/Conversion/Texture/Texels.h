//===- Texels.h - Reading and filtering the channels of texels ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The arithmetic is that of NVIDIA's texture unit, bit for bit;
// docs/textures.md describes it. A channel and a result are `i32`s, also where
// they hold a float.
//
//===----------------------------------------------------------------------===//

#ifndef PTXJIT_LIB_CONVERSION_TEXTURE_TEXELS_H
#define PTXJIT_LIB_CONVERSION_TEXTURE_TEXELS_H

#include "Descriptor.h"

namespace ptxjit::texture {

/// Where a texel is.
struct Texel {
  /// The address of its level, the offset of its row, and its index in that.
  Value data;
  Value row;
  Value x;
  /// If given, whether the border takes its place. It must exist all the same.
  Value isBorder = nullptr;
};

/// One channel of a texel that goes into a weighted sum.
struct Tap {
  Value channel;
  /// The weights of a sum add up to 1, in fixed point.
  Value weight;
  /// Whether the weight was above 0 before it was rounded.
  Value counts;
};

/// A weighted sum so far.
struct Sum {
  static Sum from(mlir::ValueRange parts) {
    return {parts[0], parts[1], parts[2]};
  }
  Values getParts() const { return {total, exponent, integer}; }

  /// Of floats: an f64, which holds it exactly, and their largest exponent.
  Value total;
  Value exponent;
  /// Of integers.
  Value integer = nullptr;
};

/// The code that depends on a texture's format.
class TexelReader {
public:
  TexelReader(IntBuilder &b, const Descriptor &texture);

  /// Whether its results are floats, which alone can be filtered.
  Value givesFloats() const { return b.bitOr(isFloat, isNormalized); }
  /// Whether a texel is one 32-bit channel.
  Value isOneWord() const {
    return b.bitAnd(b.eq(texelShift, 2), b.eq(channelShift, 2));
  }

  /// The channel of each texel, extended as an integer.
  Values load(llvm::ArrayRef<Texel> texels, unsigned channel,
              Value guard = nullptr);
  /// What a read without a filter gives for a channel.
  Value decode(Value channel) const;
  /// What the filter gives for a channel that has all the weight.
  Value filterAlone(Value channel) const;

  Sum getEmptySum() const;
  /// Adds the four texels of one square.
  Sum add(Sum sum, llvm::ArrayRef<Tap> taps, Value isFirst) const;
  Value finish(Sum sum) const;

private:
  Value loadChannel(const Texel &texel, unsigned channel, Value guard);
  Value toFloatBits(Value channel) const;
  Value toFraction(Value integer, Value bits) const;
  Value finishFloat(Value number) const;
  Value finishInteger(Value total) const;
  Sum sumFloats(llvm::ArrayRef<Tap> taps) const;
  Sum addFloatSums(Sum first, Sum second) const;

  IntBuilder &b;
  const Descriptor &texture;
  Value channelShift;
  Value texelShift;
  Value isSigned;
  Value isFloat;
  Value isHalf;
  Value isNormalized;
  /// Of a known format, the words of the texels that have been read, by row and
  /// index. No branch then lies round the code of one channel.
  llvm::DenseMap<std::pair<Value, Value>, Values> texelWords;
};

} // namespace ptxjit::texture

#endif // PTXJIT_LIB_CONVERSION_TEXTURE_TEXELS_H
