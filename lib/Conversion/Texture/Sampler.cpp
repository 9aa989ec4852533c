//===- Sampler.cpp - From coordinates to a texture's values ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sampler.h"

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

/// Rounds towards zero. A NaN gives 0.
static Value toInteger(IntBuilder &b, Value number) {
  Expr given(b, number);
  Expr known = select(isNaN(given), given.splat(0), given);
  return atMost(atLeast(known, -kFar), kFar).toInteger(32);
}

/// The rounded product of two numbers in fixed point.
static Value multiplyWeights(IntBuilder &b, Value x, Value y) {
  if (b.asConstant(y) == 0)
    return y;
  return b.shr(b.add(b.mul(x, y), kOne / 2), kFilterBits);
}

Sampler::Sampler(IntBuilder &b, const Lookup &lookup)
    : b(b), lookup(lookup), texture(b, lookup.texture),
      sampler(b, lookup.sampler), reader(b, texture) {
  // Linear memory answers `tex.1d` with an integer, and nothing else does.
  bool wantsBuffer = lookup.geometry == ptx::Geometry::OneD &&
                     lookup.coordinates.front().getType().isInteger();
  channelCount =
      b.select(b.eq(texture.get(&Fields::isBuffer), int{wantsBuffer}),
               texture.get(&Fields::channels), 0);
  isNormalized = b.bitAnd(texture.test(&Fields::normalizedCoordinates),
                          b.bitNot(sampler.test(&Fields::forcesUnnormalized)));
  if (isCube(lookup.geometry))
    projectOntoCube();
}

/// Makes the lookup one in a face, which is a layer.
void Sampler::projectOntoCube() {
  Expr x(b, lookup.coordinates[0]), y(b, lookup.coordinates[1]),
      z(b, lookup.coordinates[2]);
  Expr onZ = (abs(z) >= abs(x)) & (abs(z) >= abs(y));
  Expr onY = abs(y) >= abs(x);
  auto byAxis = [&](Value forX, Value forY, Value forZ) {
    return Expr(b, b.select(onZ, forZ, b.select(onY, forY, forX)));
  };
  Expr major = byAxis(x, y, z), length = abs(major), down = -y;
  auto project = [](Expr minor, Expr by) -> Value {
    Expr ratio = minor / by;
    return select(isNaN(ratio), ratio.splat(0), ratio) * 0.5 + 0.5;
  };
  lookup.coordinates = {
      project(byAxis(-z, x, x), byAxis(major, length, major)),
      project(byAxis(down, z, down), byAxis(length, major, length))};

  Value face =
      b.add(byAxis(b.i32(0), b.i32(2), b.i32(4)), b.shr(b.bits(major), 31));
  if (lookup.layer) {
    Value last =
        b.sub(b.max(texture.get(&Fields::layers), 1, /*isSigned=*/false), 1);
    face = b.add(face, b.mul(b.min(lookup.layer, last, /*isSigned=*/false),
                             abi::kCubeFaces));
  }
  lookup.layer = face;
  isNormalized = b.i1(true);
}

/// Only normalised coordinates repeat; others are clamped instead.
Value Sampler::hasMode(unsigned axis, AddressMode mode) const {
  Value matches =
      b.eq(sampler.get(&Fields::addressModes, axis), static_cast<int>(mode));
  if (mode == AddressMode::Border)
    return matches;
  if (mode != AddressMode::Clamp)
    return b.bitAnd(matches, isNormalized);
  return b.bitOr(matches, b.bitNot(b.bitOr(hasMode(axis, AddressMode::Border),
                                           isNormalized)));
}

/// The coordinate in texels, rounded down to `kPositionBits` after the point.
/// If the axis repeats, it lies in the first period.
Value Sampler::toPosition(unsigned axis, Value extent) {
  Expr coordinate(b, b.createOrFold<ptx::FlushOp>(lookup.coordinates[axis]));
  auto ofNormalized = [&] {
    Expr whole = Expr(b, texture.get(&Fields::coordinateSteps)).asFloat();
    Expr one = whole.splat(1);
    Expr steps = floor(coordinate * whole);
    Expr mirrors(b, hasMode(axis, AddressMode::Mirror));
    Expr period = select(mirrors, whole * 2, whole);
    Expr skipped = floor(steps * (one / period)) * period;
    Expr wraps(b, hasMode(axis, AddressMode::Wrap));
    steps = select(mirrors | wraps, steps - skipped, steps);
    Expr size = Expr(b, b.shl(extent, kPositionBits)).toFloat(32);
    Expr perStep = size * (one / whole);
    return toInteger(b, floor(steps.toFloat(64) * perStep.toFloat(64)));
  };
  return choose(b, isNormalized, ofNormalized, [&] {
    return toInteger(b, floor(coordinate * (1 << kPositionBits)));
  });
}

Sampler::Pair Sampler::locate(unsigned axis, Value extent, Value interpolates) {
  Value position = toPosition(axis, extent);
  // A texel's value belongs to its centre.
  Value fixed = b.select(
      interpolates, b.shr(b.add(position, 1 - kOne), 1, /*isSigned=*/true),
      b.bitAnd(b.shr(position, 1, /*isSigned=*/true), -kOne));
  Value first = b.shr(fixed, kFilterBits, /*isSigned=*/true);

  Value mirrors = hasMode(axis, AddressMode::Mirror);
  Value twice = b.shl(extent, 1);
  Value period = b.select(
      mirrors, twice, b.select(hasMode(axis, AddressMode::Wrap), extent, 0));
  if (!lookup.offsets.empty()) {
    first = b.add(first, lookup.offsets[axis]);
    Value repeats = b.less(0, period, /*isSigned=*/true);
    first = choose(
        b, repeats,
        [&] {
          return b.binary<arith::RemSIOp>(first,
                                          b.max(period, 1, /*isSigned=*/true));
        },
        [&] { return first; });
  }

  Pair pair;
  Value last = b.sub(extent, 1);
  for (unsigned side : {0, 1}) {
    Value index = b.add(first, side);
    index = b.select(b.less(index, 0, /*isSigned=*/true), b.add(index, period),
                     b.select(b.less(index, period, /*isSigned=*/true), index,
                              b.sub(index, period)));
    index = b.select(
        mirrors, b.min(index, b.sub(b.sub(twice, 1), index), /*isSigned=*/true),
        index);
    pair.index[side] = b.clamp(index, 0, last);
    pair.isBorder[side] = b.bitAnd(hasMode(axis, AddressMode::Border),
                                   b.ne(index, pair.index[side]));
  }
  Value isClamped = b.bitAnd(hasMode(axis, AddressMode::Clamp),
                             b.eq(pair.index[0], pair.index[1]));
  pair.fraction = b.select(isClamped, 0, b.bitAnd(fixed, kOne - 1));
  return pair;
}

Sampler::Footprint Sampler::locate(Value level, Value interpolates) {
  Value zero = b.i32(0), no = b.i1(false);
  Footprint result = {texture.getLevel(level), {}};
  result.pairs.fill({{zero, zero}, {no, no}, zero});
  auto &[x, y, z] = result.pairs;
  for (unsigned axis = 0; axis < lookup.coordinates.size(); ++axis)
    result.pairs[axis] = locate(axis, result.level.extents[axis], interpolates);
  if (lookup.layer)
    z.index[0] = b.min(lookup.layer, b.sub(result.level.extents[2], 1),
                       /*isSigned=*/false);
  // A GPU reads a row as an image, at y = 0: halfway to the row before it.
  if (lookup.geometry == ptx::Geometry::OneD) {
    // The sign of an offset spills into y.
    Value above = lookup.offsets.empty()
                      ? no
                      : b.less(lookup.offsets.front(), 0, /*isSigned=*/true);
    Value hasBorder = hasMode(1, AddressMode::Border);
    y.isBorder = {b.bitAnd(b.bitOr(interpolates, above), hasBorder),
                  b.bitAnd(above, hasBorder)};
    Value mixes =
        b.bitAnd(interpolates, b.bitNot(hasMode(1, AddressMode::Clamp)));
    y.fraction = b.select(mixes, b.i32(kOne / 2), 0);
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
      row = footprint.level.getRow(b, y.index[j], z.index[slice]);
    Value isBorder = b.bitOr(y.isBorder[j], z.isBorder[slice]);
    for (unsigned i : {0, 1})
      texels.push_back({footprint.level.data, row, x.index[i],
                        b.bitOr(x.isBorder[i], isBorder)});
  }
  return texels;
}

Values Sampler::readIfPresent(unsigned channel, const Values &otherwise,
                              function_ref<Values()> read) {
  return b.branch(b.less(channel, channelCount, /*isSigned=*/false), read,
                  [&] { return otherwise; });
}

Values Sampler::fetch(Channels channels, Value index) {
  bool clamps = index != nullptr;
  if (!clamps)
    index = b.i32(0);
  Value inside =
      b.less(index, texture.get(&Fields::levelCount), /*isSigned=*/false);
  Level level = texture.getLevel(b.bitAnd(index, abi::kMaxTextureLevels - 1));
  Value zero = b.i32(0);
  std::array<Value, 3> at = {zero, zero, lookup.layer ? lookup.layer : zero};
  llvm::copy(lookup.coordinates, at.begin());
  for (auto [coordinate, offset] : llvm::zip(at, lookup.offsets))
    coordinate = b.add(coordinate, offset);
  for (auto [coordinate, extent] : llvm::zip(at, level.extents)) {
    if (!clamps)
      inside = b.bitAnd(inside, b.less(coordinate, extent, /*isSigned=*/false));
    else if (lookup.layer && &coordinate == &at.back())
      coordinate = b.min(coordinate, b.sub(extent, 1), /*isSigned=*/false);
    else
      coordinate = b.clamp(coordinate, 0, b.sub(extent, 1));
  }
  Texel texel = {level.data, level.getRow(b, at[1], at[2]), at[0]};

  Values results;
  for (unsigned channel : channels) {
    // With a constant stride, neighbouring threads can share one load.
    auto readWord = [&] {
      Value row = b.add(texel.data, b.resize(texel.row, 64));
      return loadGlobal(b, 32, b.add(row, b.shl(b.resize(texel.x, 64), 2)),
                        inside);
    };
    auto readAny = [&] {
      return reader.decode(reader.load(texel, channel, inside).front());
    };
    results.append(readIfPresent(channel, {zero}, [&] {
      Value result = channel == 0
                         ? choose(b, reader.isOneWord(), readWord, readAny)
                         : readAny();
      return Values{b.select(inside, result, 0)};
    }));
  }
  return results;
}

Values Sampler::sampleNearest(Channels channels, Value level) {
  Texel texel = getSquare(locate(level, b.i1(false)), 0).front();
  Values results;
  for (unsigned channel : channels)
    results.append(readIfPresent(channel, {b.i32(0)}, [&] {
      return Values{reader.decode(reader.load(texel, channel).front())};
    }));
  return results;
}

/// Splits `weight` along z, then x, then y, rounding each time.
void Sampler::addLevel(Channels channels, MutableArrayRef<Sum> sums,
                       Value level, Value weight, Value isFirst) {
  Footprint footprint = locate(level, sampler.test(&Fields::filtersTexels));
  const auto &[x, y, z] = footprint.pairs;
  Value front = b.asConstant(z.fraction) == 0
                    ? weight
                    : multiplyWeights(b, weight, b.sub(kOne, z.fraction));
  for (unsigned slice = 0; slice < (lookup.coordinates.size() == 3 ? 2 : 1);
       ++slice) {
    Value whole = slice ? b.sub(weight, front) : front;
    Value right = multiplyWeights(b, whole, x.fraction);
    Value left = b.sub(whole, right);
    Value first = multiplyWeights(b, left, b.sub(kOne, y.fraction));
    Value last = multiplyWeights(b, right, y.fraction);
    Value counts = b.ne(weight, 0);
    if (slice)
      counts = b.bitAnd(counts, b.ne(z.fraction, 0));
    Value rightCounts = b.bitAnd(counts, b.ne(x.fraction, 0));
    Value hasSecondRow = b.ne(y.fraction, 0);
    Tap taps[] = {{nullptr, first, counts},
                  {nullptr, b.sub(right, last), rightCounts},
                  {nullptr, b.sub(left, first), b.bitAnd(counts, hasSecondRow)},
                  {nullptr, last, b.bitAnd(rightCounts, hasSecondRow)}};
    SmallVector<Texel, 4> square = getSquare(footprint, slice);
    for (auto [channel, sum] : llvm::zip(channels, sums)) {
      sum = Sum::from(readIfPresent(channel, sum.getParts(), [&] {
        for (auto [tap, value] : llvm::zip(taps, reader.load(square, channel)))
          tap.channel = value;
        return reader.add(sum, taps, slice ? b.i1(false) : isFirst).getParts();
      }));
    }
  }
}

/// A loop over the one or two levels, which keeps the code to one copy.
void Sampler::addLevels(Channels channels, MutableArrayRef<Sum> sums,
                        Value detail) {
  Value lower = b.shr(detail, kFilterBits);
  Value upper = b.shr(b.add(detail, kOne - 1), kFilterBits);
  Value fraction = b.bitAnd(detail, kOne - 1);
  Block *exit = b.addBlock();
  Block *body = b.addBlock();
  auto getState = [&](bool isFirst) {
    Values state = {b.i1(isFirst)};
    for (const Sum &sum : sums)
      state.append(sum.getParts());
    return state;
  };
  cf::BranchOp::create(b, body, getState(/*isFirst=*/true));
  Value isFirst = body->addArgument(b.getI1Type(), b.getLoc());
  for (Sum &sum : sums)
    for (Value *part : {&sum.total, &sum.exponent, &sum.integer})
      *part = body->addArgument(part->getType(), b.getLoc());

  b.setInsertionPointToEnd(body);
  addLevel(channels, sums, b.select(isFirst, lower, upper),
           b.select(isFirst, b.sub(kOne, fraction), fraction), isFirst);
  cf::CondBranchOp::create(
      b, b.bitAnd(isFirst, texture.test(&Fields::filtersLevels)), body,
      getState(/*isFirst=*/false), exit, ValueRange());
  b.setInsertionPointToEnd(exit);
}

Values Sampler::sampleFiltered(Channels channels, Value detail) {
  SmallVector<Sum, 4> sums(channels.size(), reader.getEmptySum());
  if (b.asConstant(texture.test(&Fields::filtersLevels)) == 0)
    addLevel(channels, sums, b.shr(detail, kFilterBits), b.i32(kOne),
             /*isFirst=*/b.i1(true));
  else
    addLevels(channels, sums, detail);
  Values results;
  for (auto [channel, sum] : llvm::zip(channels, sums))
    results.append(readIfPresent(channel, {b.i32(0)},
                                 [&] { return Values{reader.finish(sum)}; }));
  return results;
}

Values Sampler::sample(Channels channels, Value detail) {
  Value fixed = detail ? b.add(texture.get(&Fields::levelBias),
                               toInteger(b, Expr(b, detail) * kOne))
                       : b.i32(0);
  fixed = b.clamp(fixed, texture.get(&Fields::minLevel),
                  texture.get(&Fields::maxLevel));
  Value nearest = b.bitAnd(b.add(fixed, kOne / 2), -kOne);
  Value filtersLevels = texture.test(&Fields::filtersLevels);
  Value filters = b.bitOr(filtersLevels, sampler.test(&Fields::filtersTexels));
  return b.branch(
      b.bitAnd(filters, reader.givesFloats()),
      [&] {
        return sampleFiltered(channels,
                              b.select(filtersLevels, fixed, nearest));
      },
      [&] { return sampleNearest(channels, b.shr(nearest, kFilterBits)); });
}

/// A GPU's estimate of the length of a vector with up to three components.
static Value estimateLength(IntBuilder &b, Values parts) {
  for (Value &part : parts)
    part = abs(Expr(b, part));
  for (size_t i = 0; i < parts.size(); ++i)
    for (size_t j = i + 1; j < parts.size(); ++j)
      std::tie(parts[i], parts[j]) =
          std::pair<Value, Value>{ptx::MaxOp::create(b, parts[i], parts[j]),
                                  ptx::MinOp::create(b, parts[i], parts[j])};
  constexpr double kShares[] = {11.0 / 32, 1.0 / 4};
  Expr length(b, parts.front());
  for (auto [part, share] : llvm::zip(llvm::drop_begin(parts), kShares))
    length = length + Expr(b, part) * share;
  return length;
}

/// The longest of the two gradients and their diagonals decides.
Value Sampler::getDetail(ValueRange dx, ValueRange dy) {
  constexpr double kDiagonalShare = 11.0 / 16;
  std::array<Values, 4> vectors;
  for (auto [x, y, extent] :
       llvm::zip(dx, dy, texture.getLevel(b.i32(0)).extents)) {
    Expr size = Expr(b, extent).toFloat(32);
    Expr across = Expr(b, x) * size, down = Expr(b, y) * size;
    vectors[0].push_back(across);
    vectors[1].push_back(down);
    vectors[2].push_back((across + down) * kDiagonalShare);
    vectors[3].push_back((across - down) * kDiagonalShare);
  }
  Value longest = estimateLength(b, vectors[0]);
  for (const Values &vector : llvm::drop_begin(vectors))
    longest = ptx::MaxOp::create(b, longest, estimateLength(b, vector));
  return ptx::ApproxOp::create(b, ptx::ApproxFunction::Lg2, longest,
                               /*ftz=*/true);
}

Values Sampler::gather(unsigned channel) {
  SmallVector<Texel, 4> square = getSquare(locate(b.i32(0), b.i1(true)), 0);
  return readIfPresent(channel, Values(4, b.i32(0)), [&] {
    Values results =
        reader.load({square[2], square[3], square[1], square[0]}, channel);
    for (Value &result : results)
      result = reader.filterAlone(result);
    return results;
  });
}

} // namespace ptxjit::texture
