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

/// A chunk of sums while their terms are added.
struct Sum {
  /// In units of the last place, whose exponent is `keptBits` lower.
  Expr wrapped, rough;
  Expr exponent;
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
  Exprs combineFactors(Value left, Value right, Type type, unsigned index,
                       unsigned column, function_ref<Expr(Expr, Expr)> combine);
  Exprs addExponents(Split left, Split right, unsigned index, unsigned column) {
    return combineFactors(left.exponents, right.exponents, b.getI32Type(),
                          index, column, std::plus());
  }
  Sum start(Expr addend, Split left, Split right, unsigned column);
  void addProducts(Sum &sum, Split left, Split right, unsigned index,
                   unsigned column);
  Expr round(Sum sum);
  void buildSums(Value offset, Split left, Split right);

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

/// 2^n as a factor of a term. A low n only has to make it vanish, and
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

/// Applies `combine` to the factors of the four products that register `index`
/// of B gives.
Exprs ExactBuilder::combineFactors(Value left, Value right, Type type,
                                   unsigned index, unsigned column,
                                   function_ref<Expr(Expr, Expr)> combine) {
  unsigned indexInLeft = index / parts * height * parts + index % parts;
  Expr row = read(locate(b, left, type, indexInLeft, 0), type);
  Exprs results;
  for (unsigned word : llvm::seq(ptx::kLanesPerRow)) {
    Expr lhs(b, spreadLeft(b, row, word));
    results.push_back(
        combine(lhs, {b, spreadRight(b, right, type, index, word, column)}));
  }
  return results;
}

/// Combines four values by pairs, which keeps the chains short.
static Expr reduce(ArrayRef<Expr> four, auto combine) {
  Expr first = combine(four[0], four[1]);
  return combine(first, combine(four[2], four[3]));
}

/// Finds the exponent, and takes C as the first term.
Sum ExactBuilder::start(Expr addend, Split left, Split right, unsigned column) {
  Expr own = getExponent(addend, hasHalves ? -14 : -126);
  Expr exponent = own.splat(hasHalves ? -21 : -133);
  for (unsigned index : llvm::seq(depth * parts))
    exponent = largerOf(
        exponent, reduce(addExponents(left, right, index, column), largerOf));
  exponent = largerOf(exponent, ignoreZero(addend, own));
  Expr scale = scaleBy(own - exponent + (keptBits - 1));
  Expr term = getSignificand(addend, own) * scale;
  return {term.toInteger(32), term, exponent};
}

void ExactBuilder::addProducts(Sum &sum, Split left, Split right,
                               unsigned index, unsigned column) {
  Exprs terms = combineFactors(left.numbers, right.numbers, b.getF32Type(),
                               index, column, [&](Expr lhs, Expr rhs) {
                                 Expr product = lhs * rhs;
                                 return mode == ptx::MmaMode::Sparse
                                            ? select(Expr(b, isAbsent(b, lhs)),
                                                     product.splat(0), product)
                                            : product;
                               });
  Expr shift = sum.exponent.splat(keptBits) - sum.exponent;
  if (isWide) {
    shift = shift - 2;
    for (auto [term, exponent] :
         llvm::zip(terms, addExponents(left, right, index, column)))
      term = term * scaleBy(exponent + shift);
  } else {
    // Beyond these bounds, the products are all zero or one is infinite.
    Expr scale = powerOfTwo(atLeast(atMost(shift, kBias), 1 - kBias));
    for (Expr &term : terms)
      term = term * scale;
  }
  sum.rough = sum.rough + reduce(terms, std::plus());
  // What an infinity or a NaN converts to is not used.
  for (Expr &term : terms)
    term = term.toInteger(32);
  sum.wrapped = sum.wrapped + reduce(terms, std::plus());
}

Expr ExactBuilder::round(Sum sum) {
  Expr wrapped = sum.wrapped.toFloat(64);
  Expr turns = floor((sum.rough - sum.wrapped.toFloat(32)) * 0x1p-32 + 0.5);
  Expr unit = ((sum.exponent + (kDoubleBias - keptBits)).toInteger(64)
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

/// For a chunk of the even columns, at `offset`, and the same of the odd ones.
void ExactBuilder::buildSums(Value offset, Split left, Split right) {
  auto locateSum = [&](Value sums, unsigned column) {
    return b.advance(b.advance(sums, offset, 1), column * kRegisterBytes);
  };
  auto sums = llvm::map_to_vector<2>(llvm::seq(2U), [&](unsigned column) {
    return start(read(locateSum(memory.c, column), b.getF32Type()), left, right,
                 column);
  });
  for (unsigned index : llvm::seq(depth * parts))
    for (auto [column, sum] : llvm::enumerate(sums))
      addProducts(sum, left, right, index, column);
  for (auto [column, sum] : llvm::enumerate(sums)) {
    Value result = round(sum);
    b.write(locateSum(memory.d, column), result);
  }
}

void ExactBuilder::build() {
  Split left = split(memory.left, height * depth, aElement);
  auto advance = [&](Split factor, Value index, int64_t stride) -> Split {
    return {b.advance(factor.numbers, index, stride),
            b.advance(factor.exponents, index, stride)};
  };
  repeat(b, width, 1, [&](Value across) {
    Split columns = split(memory.getRight(across, 1), depth, bElement);
    repeat(b, height, 1, [&](Value down) {
      Split rows = advance(left, down, kRegisterBytes * parts);
      Value first =
          b.mul(b.add(b.mul(across, height), down), 2 * kRegisterBytes);
      repeat(b, kRegisterBytes, b.gang.chunk * sizeof(float), [&](Value at) {
        buildSums(b.add(first, at), advance(rows, at, 1), columns);
      });
    });
  });
}

void ptxjit::buildExactProduct(GangBuilder &b, const Product &product,
                               ProductMemory memory) {
  ExactBuilder(b, product, memory).build();
}
