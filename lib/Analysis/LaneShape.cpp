//===- LaneShape.cpp - How a value varies across lanes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/LaneShape.h"

using namespace mlir;
using namespace ptxjit;
using llvm::KnownBits;

LaneShape LaneShape::uniform(Level level, Type type) {
  return {level, Proof::Exact, {}, KnownBits(type.getIntOrFloatBitWidth())};
}

std::optional<int64_t> LaneShape::getStride() const {
  if (!isExact() || level > Level::Gang)
    return std::nullopt;
  if (!pattern)
    return 0;
  int64_t stride = offset(1);
  for (auto [lane, distance] : llvm::enumerate(pattern.asArrayRef()))
    if (uint64_t(distance) != lane * stride)
      return std::nullopt;
  return stride;
}

bool LaneShape::operator==(const LaneShape &other) const {
  return level == other.level && proof == other.proof &&
         pattern == other.pattern &&
         (level == Level::Undefined || base == other.base);
}

raw_ostream &ptxjit::operator<<(raw_ostream &os, const LaneShape &shape) {
  static constexpr std::array kNames = {"undefined", "block", "gang", "chunk",
                                        "varying"};
  os << (shape.isLikely() ? "likely chunk" : kNames[unsigned(shape.level)]);
  if (shape.pattern) {
    os << " + [";
    llvm::interleave(shape.pattern.asArrayRef(), os, " ");
    os << "]";
  }
  return os << (shape.isGuarded() ? " guarded" : "");
}

LaneShape ShapeLattice::varying(unsigned bits) const {
  return {gang.width == 1 ? Level::Gang : Level::Varying,
          LaneShape::Proof::Exact,
          {},
          KnownBits(bits)};
}

LaneShape ShapeLattice::likely(const LaneShape &shape) const {
  LaneShape result = varying(shape.base.getBitWidth());
  if (result.isVarying()) {
    result.proof = LaneShape::Proof::Likely;
    result.pattern = perChunk(shape).pattern;
  }
  return result;
}

DenseI64ArrayAttr
ShapeLattice::makePattern(Level level, unsigned bits,
                          function_ref<uint64_t(unsigned)> value) const {
  unsigned sharing = level >= Level::Chunk ? gang.chunk : gang.width;
  SmallVector<int64_t, 64> offsets;
  uint64_t base = 0;
  for (unsigned lane : llvm::seq(gang.width)) {
    uint64_t own = value(lane);
    if (lane % sharing == 0)
      base = own;
    offsets.push_back(llvm::SignExtend64(own - base, bits));
  }
  if (llvm::all_equal(offsets))
    return {};
  return DenseI64ArrayAttr::get(context, offsets);
}

LaneShape ShapeLattice::constant(unsigned bits,
                                 function_ref<uint64_t(unsigned)> value) const {
  return {Level::Block, LaneShape::Proof::Exact,
          makePattern(Level::Block, bits, value),
          KnownBits::makeConstant(APInt(64, value(0)).trunc(bits))};
}

LaneShape ShapeLattice::perChunk(const LaneShape &shape) const {
  if (shape.level >= Level::Chunk || !shape.pattern || gang.chunks() == 1)
    return shape;
  unsigned bits = shape.base.getBitWidth();
  LaneShape result = shape;
  result.level = Level::Chunk;
  result.pattern = makePattern(
      Level::Chunk, bits, [&](unsigned lane) { return shape.offset(lane); });
  for (unsigned chunk : llvm::seq(1U, gang.chunks())) {
    APInt step(bits, shape.offset(chunk * gang.chunk), /*isSigned=*/true);
    result.base = result.base.intersectWith(
        KnownBits::add(shape.base, KnownBits::makeConstant(step)));
  }
  return result;
}

LaneShape ShapeLattice::join(const LaneShape &lhs, const LaneShape &rhs) const {
  if (lhs.level == Level::Undefined || rhs.level == Level::Undefined)
    return lhs.level == Level::Undefined ? rhs : lhs;

  bool asTheyAre = lhs.pattern == rhs.pattern;
  LaneShape a = asTheyAre ? lhs : perChunk(lhs);
  LaneShape b = asTheyAre ? rhs : perChunk(rhs);
  if (a.pattern != b.pattern || a.isIrregular() || b.isIrregular())
    return varying(a.base.getBitWidth());
  if (a.isLikely() || b.isLikely())
    return likely(a);
  return {std::max(a.level, b.level), std::max(a.proof, b.proof), a.pattern,
          a.base.intersectWith(b.base)};
}

LaneShape ShapeLattice::choose(const LaneShape &shape, Level agreement) const {
  if (shape.level == Level::Undefined || (shape.isVarying() && shape.pattern))
    return shape;
  if (agreement <= Level::Gang) {
    LaneShape result = shape;
    result.level = std::max(shape.level, agreement);
    return result;
  }
  // Lanes that walk an array side by side tend to choose alike. Of lanes that
  // merely started out equal, as in a search, nothing can be guessed.
  LaneShape guess = likely(shape);
  return guess.pattern ? guess : varying(shape.base.getBitWidth());
}
