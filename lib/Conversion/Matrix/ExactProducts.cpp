//===- ExactProducts.cpp - Sums of products, as an H100 makes them --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/exact.md gives the rule. A first pass over the products of a sum finds
// its exponent, and a second scales each product to units of the last place
// that is kept, and converts it to an integer, which truncates it. A product of
// two factors has at most 22 bits, so f32 holds it exactly.
//
// The integers may add up to more than 2^31, and so wrap around. The same sum
// in f32 tells how often they did, and also carries infinities and NaNs.
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "Tiles.h"
#include "ptxjit/Dialect/PTX/NarrowFormats.h"
#include "ptxjit/Dialect/PTX/Utils/Expr.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using namespace ptxjit::tiles;
using ptx::MatrixElement;
using ptx::NarrowFormat;

namespace {

constexpr int kFractionBits = 23, kBias = 127;
constexpr int kDoubleFractionBits = 52, kDoubleBias = 1023;
/// So low that no product with a zero decides the exponent of a sum.
constexpr int kExponentOfZero = -1000;

/// A sum while its terms are added, in units of its last place.
struct Sum {
  Expr wrapped, rough;

  void add(Expr term) {
    // What an infinity or a NaN converts to is not used.
    wrapped = wrapped + term.toInteger(32);
    rough = rough + term;
  }
};

class ExactBuilder : Product {
public:
  ExactBuilder(GangBuilder &b, const Product &product, ProductMemory memory)
      : Product(product), b(b), memory(memory), parts(countParts(aElement)),
        keptBits(isNativeFp8 ? 13 : 25),
        isWide(aElement == MatrixElement::BF16 ||
               aElement == MatrixElement::TF32) {}

  void build();

private:
  /// A factor in memory, as two arrays of the same layout.
  struct Split {
    Value numbers, exponents;
  };

  Expr read(Value pointer, Type type) {
    return {b, b.read(pointer, b.chunkType(type))};
  }
  int getMinExponent(MatrixElement element) const;
  Split split(Value factor, unsigned tiles, MatrixElement element);
  SmallVector<std::array<Expr, 2>> readFactors(Value left, Value right,
                                               Type type, unsigned index,
                                               unsigned column);
  void buildSum(Value pointer, Split left, Split right, unsigned column);
  Expr round(Sum sum, Expr exponent);

  GangBuilder &b;
  ProductMemory memory;
  unsigned parts;
  /// Below the exponent of a sum.
  int keptBits;
  /// Whether a product may lie beyond the range of f32.
  bool isWide;
};

} // namespace

static Expr largerOf(Expr x, Expr y) { return x.build<arith::MaxSIOp>(x, y); }

/// 2^n, for an n that gives a normal f32.
static Expr powerOfTwo(Expr n) {
  return ((n + kBias) << kFractionBits).asFloat();
}

/// The same for a factor of a term. A low n only has to make it vanish, and
/// must leave an infinity as it is.
static Expr scaleBy(Expr n) { return powerOfTwo(largerOf(n, n.splat(-64))); }

/// The exponent of x in a format whose smallest normal number has `least`.
static Expr getExponent(Expr x, int least) {
  Expr field = (x.asInteger() >> kFractionBits) & 0xff;
  return largerOf(atMost(field - kBias, kBias), field.splat(least));
}

/// x / 2^(exponent - 1). Unlike 2^-exponent, that factor is never subnormal.
static Expr getSignificand(Expr x, Expr exponent) {
  return x * powerOfTwo(exponent.splat(1) - exponent);
}

static Expr ignoreZero(Expr x, Expr exponent) {
  return select(x == 0, exponent.splat(kExponentOfZero), exponent);
}

int ExactBuilder::getMinExponent(MatrixElement element) const {
  return APFloat::semanticsMinExponent(ptx::getSemantics(
      isWide || isNativeFp8 ? *getNarrowFormat(element) : NarrowFormat::F16));
}

/// The numbers of wide factors are their significands.
ExactBuilder::Split ExactBuilder::split(Value factor, unsigned tiles,
                                        MatrixElement element) {
  uint64_t bytes = kRegisterBytes * tiles * parts;
  Split result{isWide ? b.allocateStack(bytes) : factor,
               b.allocateStack(bytes)};
  repeat(b, bytes, b.gang.chunk * sizeof(float), [&](Value offset) {
    Expr x = read(b.advance(factor, offset, 1), b.getF32Type());
    Expr exponent = getExponent(x, getMinExponent(element));
    b.write(b.advance(result.exponents, offset, 1), ignoreZero(x, exponent));
    if (isWide)
      b.write(b.advance(result.numbers, offset, 1),
              getSignificand(x, exponent));
  });
  return result;
}

/// The factors of the four products that register `index` of B gives.
SmallVector<std::array<Expr, 2>>
ExactBuilder::readFactors(Value left, Value right, Type type, unsigned index,
                          unsigned column) {
  unsigned indexInLeft = index / parts * height * parts + index % parts;
  Expr row = read(locate(b, left, type, indexInLeft, 0), type);
  return llvm::map_to_vector(llvm::seq(ptx::kLanesPerRow), [&](unsigned word) {
    Expr lhs(b, spreadLeft(b, row, word));
    return std::array{
        lhs, Expr(b, spreadRight(b, right, type, index, word, column))};
  });
}

Expr ExactBuilder::round(Sum sum, Expr exponent) {
  Expr wrapped = sum.wrapped.toFloat(64);
  Expr turns = floor((sum.rough - sum.wrapped.toFloat(32)) * 0x1p-32 + 0.5);
  Expr unit = ((exponent + (kDoubleBias - keptBits)).toInteger(64)
               << kDoubleFractionBits)
                  .asFloat();
  Expr whole = (wrapped + turns.toFloat(64) * 0x1p32) * unit;

  Expr nearest = whole.toFloat(32), back = nearest.toFloat(64);
  Expr bits = nearest.asInteger();
  bits =
      select((abs(back) > abs(whole)) & (abs(whole) < 0x1p128), bits - 1, bits);
  Expr result =
      (bits & -(1 << std::max(kFractionBits - keptBits, 0))).asFloat();
  if (hasHalves) {
    // With its last bit set, an inexact f32 rounds as the sum itself would.
    Expr odd = select(back == whole, bits, bits | 1).asFloat();
    result = odd.build<ptx::WidenOp>(odd.getType(), NarrowFormat::F16,
                                     roundToHalf(b, odd));
  }
  result = select(result == 0, result.splat(0), result);
  return select(abs(sum.rough) < 0x1p64, result,
                select(isNaN(sum.rough), result.nan(), sum.rough));
}

/// Updates one chunk of sums.
void ExactBuilder::buildSum(Value pointer, Split left, Split right,
                            unsigned column) {
  Type single = b.getF32Type(), word = b.getI32Type();
  Expr addend = read(pointer, single);
  Expr own = getExponent(addend, hasHalves ? -14 : -126);
  Expr exponent =
      largerOf(ignoreZero(addend, own), own.splat(hasHalves ? -21 : -133));
  for (unsigned index : llvm::seq(depth * parts))
    for (auto [lhs, rhs] :
         readFactors(left.exponents, right.exponents, word, index, column))
      exponent = largerOf(exponent, lhs + rhs);

  Expr shift = exponent.splat(keptBits) - exponent;
  Expr first = getSignificand(addend, own) * scaleBy(own + shift - 1);
  Sum sum{first.toInteger(32), first};
  // Beyond these bounds, narrow products are all zero or one is infinite.
  Expr scale = powerOfTwo(atLeast(atMost(shift, kBias), 1 - kBias));
  Expr wideShift = shift - 2;
  for (unsigned index : llvm::seq(depth * parts)) {
    auto numbers =
        readFactors(left.numbers, right.numbers, single, index, column);
    if (isWide) {
      auto exponents =
          readFactors(left.exponents, right.exponents, word, index, column);
      for (auto [pair, powers] : llvm::zip(numbers, exponents))
        pair[1] = pair[1] * scaleBy(powers[0] + powers[1] + wideShift);
    }
    for (auto [lhs, rhs] : numbers) {
      Expr term = isWide ? lhs * rhs : lhs * rhs * scale;
      if (mode == ptx::MmaMode::Sparse)
        term = select(Expr(b, isAbsent(b, lhs)), term.splat(0), term);
      sum.add(term);
    }
  }
  b.write(pointer, round(sum, exponent));
}

void ExactBuilder::build() {
  Split left = split(memory.left, height * depth, aElement);
  Split right = split(memory.right, width * depth, bElement);
  auto advance = [&](Split factor, Value index, int64_t stride) -> Split {
    return {b.advance(factor.numbers, index, stride),
            b.advance(factor.exponents, index, stride)};
  };
  repeat(b, width, 1, [&](Value across) {
    Split columns = advance(right, across, kRegisterBytes * depth * parts);
    repeat(b, height, 1, [&](Value down) {
      Split rows = advance(left, down, kRegisterBytes * parts);
      Value sums = b.advance(memory.sums, b.add(b.mul(across, height), down),
                             2 * kRegisterBytes);
      repeat(b, kRegisterBytes, b.gang.chunk * sizeof(float), [&](Value at) {
        for (unsigned column : {0, 1})
          buildSum(b.advance(b.advance(sums, at, 1), column * kRegisterBytes),
                   advance(rows, at, 1), columns, column);
      });
    });
  });
}

void ptxjit::buildExactProduct(GangBuilder &b, const Product &product,
                               ProductMemory memory) {
  ExactBuilder(b, product, memory).build();
}
