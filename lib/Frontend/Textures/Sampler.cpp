//===- Sampler.cpp - From coordinates to a texture's values ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sampler.h"
#include "Frontend/Import/Floats.h"

using namespace mlir;

namespace ptxjit::texture {

using abi::AddressMode;
using abi::kFilterBits;
using Fields = Descriptor::Fields;

/// 1 in fixed point.
static constexpr int kOne = 1 << kFilterBits;
/// A position along an axis has one more bit than a weight, for rounding.
static constexpr int kPositionBits = kFilterBits + 1;
/// Past every texture, but safe to add to.
static constexpr int kFar = 1 << 30;

static Value scale(ptx::IntBuilder &b, Value number, double factor) {
  return b.binary<arith::MulFOp>(number,
                                 b.floatConstant(number.getType(), factor));
}

/// Rounds towards zero. A NaN gives 0.
static Value toInteger(ptx::IntBuilder &b, Value number) {
  Value integer =
      ptx::ToIntegerOp::create(b, b.getI32Type(), number, /*isSigned=*/true);
  return b.clamp(integer, -kFar, kFar);
}

static Value floorToInteger(ptx::IntBuilder &b, Value number) {
  return toInteger(b, math::FloorOp::create(b, number));
}

/// The rounded product of two numbers in fixed point.
static Value multiplyWeights(ptx::IntBuilder &b, Value x, Value y) {
  if (b.asConstant(y) == 0)
    return y;
  return b.shr(b.add(b.mul(x, y), kOne / 2), kFilterBits);
}

Sampler::Sampler(Emitter &e, const Lookup &lookup)
    : e(e), lookup(lookup), texture(e, lookup.texture),
      sampler(e, lookup.sampler), reader(e, texture) {
  // Linear memory answers `tex.1d` with an integer, and nothing else does.
  bool wantsBuffer = lookup.geometry.size() == 1 &&
                     lookup.coordinates.front().getType().isInteger();
  channelCount =
      e.select(e.eq(texture.get(&Fields::isBuffer), int{wantsBuffer}),
               texture.get(&Fields::channels), 0);
  isNormalized = e.bitAnd(texture.test(&Fields::normalizedCoordinates),
                          e.bitNot(sampler.test(&Fields::forcesUnnormalized)));
  if (lookup.geometry.isCube)
    projectOntoCube();
}

/// Makes the lookup one in a face, which is a layer.
void Sampler::projectOntoCube() {
  Value x = lookup.coordinates[0], y = lookup.coordinates[1],
        z = lookup.coordinates[2];
  auto dominates = [&](Value a, Value b) -> Value {
    return arith::CmpFOp::create(e, arith::CmpFPredicate::OGE,
                                 math::AbsFOp::create(e, a),
                                 math::AbsFOp::create(e, b));
  };
  Value onZ = e.bitAnd(dominates(z, x), dominates(z, y));
  Value onY = dominates(y, x);
  auto byAxis = [&](Value forX, Value forY, Value forZ) {
    return e.select(onZ, forZ, e.select(onY, forY, forX));
  };
  Value major = byAxis(x, y, z);
  Value length = math::AbsFOp::create(e, major);
  auto project = [&](Value minor, Value by) {
    Value ratio = e.binary<arith::DivFOp>(minor, by);
    ratio = e.select(isNaN(e, ratio), e.floatConstant(x.getType(), 0), ratio);
    return e.binary<arith::AddFOp>(scale(e, ratio, 0.5),
                                   e.floatConstant(x.getType(), 0.5));
  };
  Value down = arith::NegFOp::create(e, y);
  lookup.coordinates = {
      project(byAxis(arith::NegFOp::create(e, z), x, x),
              byAxis(major, length, major)),
      project(byAxis(down, z, down), byAxis(length, major, length))};

  Value face =
      e.add(byAxis(e.i32(0), e.i32(2), e.i32(4)), e.shr(e.bits(major), 31));
  if (lookup.layer) {
    Value last =
        e.sub(e.max(texture.get(&Fields::layers), 1, /*isSigned=*/false), 1);
    face = e.add(face, e.mul(e.min(lookup.layer, last, /*isSigned=*/false),
                             abi::kCubeFaces));
  }
  lookup.layer = face;
  isNormalized = e.i1(true);
}

/// Only normalised coordinates repeat; others are clamped instead.
Value Sampler::hasMode(unsigned axis, AddressMode mode) const {
  Value matches =
      e.eq(sampler.get(&Fields::addressModes, axis), static_cast<int>(mode));
  if (mode == AddressMode::Border)
    return matches;
  if (mode != AddressMode::Clamp)
    return e.bitAnd(matches, isNormalized);
  return e.bitOr(matches, e.bitNot(e.bitOr(hasMode(axis, AddressMode::Border),
                                           isNormalized)));
}

/// The coordinate in texels, rounded down to `kPositionBits` after the point.
/// If the axis repeats, it lies in the first period.
Value Sampler::toPosition(unsigned axis, Value extent) {
  Value coordinate = flushSubnormal(e, DataType::F32, lookup.coordinates[axis]);
  auto ofNormalized = [&] {
    auto widen = [&](Value number) -> Value {
      return arith::ExtFOp::create(e, e.getF64Type(), number);
    };
    auto floor = [&](Value a, Value b) -> Value {
      return math::FloorOp::create(e, e.binary<arith::MulFOp>(a, b));
    };
    auto inverse = [&](Value number) {
      return e.binary<arith::DivFOp>(e.floatConstant(number.getType(), 1),
                                     number);
    };
    Value whole =
        e.bitcast(texture.get(&Fields::coordinateSteps), e.getF32Type());
    Value steps = floor(coordinate, whole);
    Value mirrors = hasMode(axis, AddressMode::Mirror);
    Value period = e.select(mirrors, scale(e, whole, 2), whole);
    Value skipped =
        e.binary<arith::MulFOp>(floor(steps, inverse(period)), period);
    steps = e.select(e.bitOr(mirrors, hasMode(axis, AddressMode::Wrap)),
                     e.binary<arith::SubFOp>(steps, skipped), steps);
    Value size = arith::SIToFPOp::create(e, e.getF32Type(),
                                         e.shl(extent, kPositionBits));
    return floorToInteger(
        e, e.binary<arith::MulFOp>(widen(steps), widen(e.binary<arith::MulFOp>(
                                                     size, inverse(whole)))));
  };
  return choose(e, isNormalized, ofNormalized, [&] {
    return floorToInteger(e, scale(e, coordinate, 1 << kPositionBits));
  });
}

Sampler::Pair Sampler::locate(unsigned axis, Value extent, Value interpolates) {
  Value position = toPosition(axis, extent);
  // A texel's value belongs to its centre.
  Value fixed = e.select(
      interpolates, e.shr(e.add(position, 1 - kOne), 1, /*isSigned=*/true),
      e.bitAnd(e.shr(position, 1, /*isSigned=*/true), -kOne));
  Value first = e.shr(fixed, kFilterBits, /*isSigned=*/true);

  Value mirrors = hasMode(axis, AddressMode::Mirror);
  Value twice = e.shl(extent, 1);
  Value period = e.select(
      mirrors, twice, e.select(hasMode(axis, AddressMode::Wrap), extent, 0));
  if (!lookup.offsets.empty()) {
    first = e.add(first, lookup.offsets[axis]);
    Value repeats = e.less(0, period, /*isSigned=*/true);
    first = choose(
        e, repeats,
        [&] {
          return e.binary<arith::RemSIOp>(first,
                                          e.max(period, 1, /*isSigned=*/true));
        },
        [&] { return first; });
  }

  Pair pair;
  Value last = e.sub(extent, 1);
  for (unsigned side : {0, 1}) {
    Value index = e.add(first, side);
    index = e.select(e.less(index, 0, /*isSigned=*/true), e.add(index, period),
                     e.select(e.less(index, period, /*isSigned=*/true), index,
                              e.sub(index, period)));
    index = e.min(index, e.sub(e.select(mirrors, e.sub(twice, 1), kFar), index),
                  /*isSigned=*/true);
    pair.index[side] = e.clamp(index, 0, last);
    pair.isBorder[side] = e.bitAnd(hasMode(axis, AddressMode::Border),
                                   e.ne(index, pair.index[side]));
  }
  Value isClamped = e.bitAnd(hasMode(axis, AddressMode::Clamp),
                             e.eq(pair.index[0], pair.index[1]));
  pair.fraction = e.select(isClamped, 0, e.bitAnd(fixed, kOne - 1));
  return pair;
}

Sampler::Footprint Sampler::locate(Value level, Value interpolates) {
  Value zero = e.i32(0), no = e.i1(false);
  Footprint result = {texture.getLevel(level), {}};
  result.pairs.fill({{zero, zero}, {no, no}, zero});
  auto &[x, y, z] = result.pairs;
  for (unsigned axis = 0; axis < lookup.coordinates.size(); ++axis)
    result.pairs[axis] = locate(axis, result.level.extents[axis], interpolates);
  if (lookup.layer)
    z.index[0] = e.min(lookup.layer, e.sub(result.level.extents[2], 1),
                       /*isSigned=*/false);
  // A GPU reads a row as an image, at y = 0: halfway to the row before it.
  if (lookup.geometry.size() == 1) {
    // The sign of an offset spills into y.
    Value above = lookup.offsets.empty()
                      ? no
                      : e.less(lookup.offsets.front(), 0, /*isSigned=*/true);
    Value hasBorder = hasMode(1, AddressMode::Border);
    y.isBorder = {e.bitAnd(e.bitOr(interpolates, above), hasBorder),
                  e.bitAnd(above, hasBorder)};
    Value mixes =
        e.bitAnd(interpolates, e.bitNot(hasMode(1, AddressMode::Clamp)));
    y.fraction = e.select(mixes, e.i32(kOne / 2), 0);
  }
  return result;
}

SmallVector<Texel, 4> Sampler::getSquare(const Footprint &footprint,
                                         unsigned slice) {
  const auto &[x, y, z] = footprint.pairs;
  SmallVector<Texel, 4> texels;
  Value row;
  for (unsigned j : {0, 1}) {
    if (!row || y.index[0] != y.index[1])
      row = footprint.level.getRow(e, y.index[j], z.index[slice]);
    Value isBorder = e.bitOr(y.isBorder[j], z.isBorder[slice]);
    for (unsigned i : {0, 1})
      texels.push_back({row, x.index[i], e.bitOr(x.isBorder[i], isBorder)});
  }
  return texels;
}

Values Sampler::readIfPresent(unsigned channel, const Values &otherwise,
                              function_ref<Values()> read) {
  return branch(e, e.less(channel, channelCount, /*isSigned=*/false), read,
                [&] { return otherwise; });
}

Values Sampler::fetch(Channels channels, Value index) {
  bool clamps = index != nullptr;
  if (!clamps)
    index = e.i32(0);
  Value inside =
      e.less(index, texture.get(&Fields::levelCount), /*isSigned=*/false);
  Level level = texture.getLevel(e.bitAnd(index, abi::kMaxTextureLevels - 1));
  Value zero = e.i32(0);
  std::array<Value, 3> at = {zero, zero, lookup.layer ? lookup.layer : zero};
  llvm::copy(lookup.coordinates, at.begin());
  for (auto [coordinate, offset] : llvm::zip(at, lookup.offsets))
    coordinate = e.add(coordinate, offset);
  for (auto [coordinate, extent] : llvm::zip(at, level.extents)) {
    if (!clamps)
      inside = e.bitAnd(inside, e.less(coordinate, extent, /*isSigned=*/false));
    else if (lookup.layer && &coordinate == &at.back())
      coordinate = e.min(coordinate, e.sub(extent, 1), /*isSigned=*/false);
    else
      coordinate = e.clamp(coordinate, 0, e.sub(extent, 1));
  }
  Texel texel = {level.getRow(e, at[1], at[2]), at[0]};

  Values results;
  for (unsigned channel : channels) {
    // With a constant stride, neighbouring threads can share one load.
    auto readWord = [&] {
      return loadGlobal(
          e, 32, e.add(texel.row, e.shl(e.resize(texel.x, 64), 2)), inside);
    };
    auto readAny = [&] {
      return reader.decode(reader.load(texel, channel, inside).front());
    };
    results.append(readIfPresent(channel, {zero}, [&] {
      Value result = channel == 0
                         ? choose(e, reader.isOneWord(), readWord, readAny)
                         : readAny();
      return Values{e.select(inside, result, 0)};
    }));
  }
  return results;
}

Values Sampler::sampleNearest(Channels channels, Value level) {
  Texel texel = getSquare(locate(level, e.i1(false)), 0).front();
  Values results;
  for (unsigned channel : channels)
    results.append(readIfPresent(channel, {e.i32(0)}, [&] {
      return Values{reader.decode(reader.load(texel, channel).front())};
    }));
  return results;
}

/// Splits `weight` along z, then x, then y, rounding each time.
void Sampler::addLevel(Channels channels, MutableArrayRef<Sum> sums,
                       Value level, Value weight, Value isFirst) {
  Footprint footprint = locate(level, sampler.test(&Fields::filtersTexels));
  const auto &[x, y, z] = footprint.pairs;
  Value front = e.asConstant(z.fraction) == 0
                    ? weight
                    : multiplyWeights(e, weight, e.sub(kOne, z.fraction));
  for (unsigned slice = 0; slice < (lookup.coordinates.size() == 3 ? 2 : 1);
       ++slice) {
    Value whole = slice ? e.sub(weight, front) : front;
    Value right = multiplyWeights(e, whole, x.fraction);
    Value left = e.sub(whole, right);
    Value first = multiplyWeights(e, left, e.sub(kOne, y.fraction));
    Value last = multiplyWeights(e, right, y.fraction);
    Value counts = e.ne(weight, 0);
    if (slice)
      counts = e.bitAnd(counts, e.ne(z.fraction, 0));
    Value rightCounts = e.bitAnd(counts, e.ne(x.fraction, 0));
    Value hasSecondRow = e.ne(y.fraction, 0);
    Tap taps[] = {{nullptr, first, counts},
                  {nullptr, e.sub(right, last), rightCounts},
                  {nullptr, e.sub(left, first), e.bitAnd(counts, hasSecondRow)},
                  {nullptr, last, e.bitAnd(rightCounts, hasSecondRow)}};
    SmallVector<Texel, 4> square = getSquare(footprint, slice);
    for (auto [channel, sum] : llvm::zip(channels, sums)) {
      Values next = readIfPresent(channel, {sum.total, sum.exponent}, [&] {
        for (auto [tap, value] : llvm::zip(taps, reader.load(square, channel)))
          tap.channel = value;
        Sum added = reader.add(sum, taps, slice ? e.i1(false) : isFirst);
        return Values{added.total, added.exponent};
      });
      sum = {next[0], next[1]};
    }
  }
}

/// A loop over the one or two levels, which keeps the code to one copy.
Values Sampler::sampleFiltered(Channels channels, Value detail) {
  Value lower = e.shr(detail, kFilterBits);
  Value upper = e.shr(e.add(detail, kOne - 1), kFilterBits);
  Value fraction = e.bitAnd(detail, kOne - 1);
  Block *exit = e.addBlock();
  Block *body = e.addBlock();
  SmallVector<Sum, 4> sums(channels.size(), reader.getEmptySum());
  auto getState = [&](bool isFirst) {
    Values state = {e.i1(isFirst)};
    for (const Sum &sum : sums)
      state.append({sum.total, sum.exponent});
    return state;
  };
  cf::BranchOp::create(e, body, getState(/*isFirst=*/true));
  Value isFirst = body->addArgument(e.getI1Type(), e.getLoc());
  for (Sum &sum : sums)
    for (Value *part : {&sum.total, &sum.exponent})
      *part = body->addArgument(part->getType(), e.getLoc());

  e.continueIn(body);
  addLevel(channels, sums, e.select(isFirst, lower, upper),
           e.select(isFirst, e.sub(kOne, fraction), fraction), isFirst);
  cf::CondBranchOp::create(
      e, e.bitAnd(isFirst, texture.test(&Fields::filtersLevels)), body,
      getState(/*isFirst=*/false), exit, ValueRange());

  e.continueIn(exit);
  Values results;
  for (auto [channel, sum] : llvm::zip(channels, sums))
    results.append(readIfPresent(channel, {e.i32(0)},
                                 [&] { return Values{reader.finish(sum)}; }));
  return results;
}

Values Sampler::sample(Channels channels, Value detail) {
  Value fixed = detail ? e.add(texture.get(&Fields::levelBias),
                               toInteger(e, scale(e, detail, kOne)))
                       : e.i32(0);
  fixed = e.clamp(fixed, texture.get(&Fields::minLevel),
                  texture.get(&Fields::maxLevel));
  Value nearest = e.bitAnd(e.add(fixed, kOne / 2), -kOne);
  Value filtersLevels = texture.test(&Fields::filtersLevels);
  Value filters = e.bitOr(filtersLevels, sampler.test(&Fields::filtersTexels));
  return branch(
      e, e.bitAnd(filters, reader.givesFloats()),
      [&] {
        return sampleFiltered(channels,
                              e.select(filtersLevels, fixed, nearest));
      },
      [&] { return sampleNearest(channels, e.shr(nearest, kFilterBits)); });
}

/// A GPU's estimate of the length of a vector with up to three components.
static Value estimateLength(ptx::IntBuilder &b, Values parts) {
  for (Value &part : parts)
    part = math::AbsFOp::create(b, part);
  for (size_t i = 0; i < parts.size(); ++i)
    for (size_t j = i + 1; j < parts.size(); ++j)
      std::tie(parts[i], parts[j]) =
          std::pair<Value, Value>{ptx::MaxOp::create(b, parts[i], parts[j]),
                                  ptx::MinOp::create(b, parts[i], parts[j])};
  constexpr double kShares[] = {11.0 / 32, 1.0 / 4};
  Value length = parts.front();
  for (auto [part, share] : llvm::zip(llvm::drop_begin(parts), kShares))
    length = b.binary<arith::AddFOp>(length, scale(b, part, share));
  return length;
}

/// The longest of the two gradients and their diagonals decides.
Value Sampler::getDetail(ArrayRef<Value> dx, ArrayRef<Value> dy) {
  constexpr double kDiagonalShare = 11.0 / 16;
  std::array<Values, 4> vectors;
  for (auto [x, y, extent] :
       llvm::zip(dx, dy, texture.getLevel(e.i32(0)).extents)) {
    Value size = arith::SIToFPOp::create(e, e.getF32Type(), extent);
    Value a = e.binary<arith::MulFOp>(x, size);
    Value b = e.binary<arith::MulFOp>(y, size);
    vectors[0].push_back(a);
    vectors[1].push_back(b);
    vectors[2].push_back(
        scale(e, e.binary<arith::AddFOp>(a, b), kDiagonalShare));
    vectors[3].push_back(
        scale(e, e.binary<arith::SubFOp>(a, b), kDiagonalShare));
  }
  Value longest = estimateLength(e, vectors[0]);
  for (const Values &vector : llvm::drop_begin(vectors))
    longest = ptx::MaxOp::create(e, longest, estimateLength(e, vector));
  return ptx::ApproxOp::create(e, ptx::ApproxFunction::Lg2, longest,
                               /*ftz=*/true);
}

Values Sampler::gather(unsigned channel) {
  SmallVector<Texel, 4> square = getSquare(locate(e.i32(0), e.i1(true)), 0);
  return readIfPresent(channel, Values(4, e.i32(0)), [&] {
    Values results =
        reader.load({square[2], square[3], square[1], square[0]}, channel);
    for (Value &result : results)
      result = reader.filterAlone(result);
    return results;
  });
}

} // namespace ptxjit::texture
