//===- Products.cpp - The arithmetic of tiles -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "Conversion/Lanes/Outline.h"
#include "MatrixRoutines.h"
#include "Tiles.h"
#include "ptxjit/Target/TargetInfo.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::tiles;
using ptx::kLanesPerRow;
using ptx::MatrixElement;
using ptx::MmaMode;

Product::Product(ptx::MmaOp op)
    : mode(op.getMode()), aElement(op.getAElement()),
      bElement(op.getBElement()), height(op.getC().size() / 2),
      depth(op.getB().size()), width(1), isExact(op.getExact()),
      hasHalves(op.getHalves()), isNativeFp8(false) {}

Product::Product(ptx::WgmmaOp op)
    : mode(op.getMode()), aElement(op.getAElement()),
      bElement(op.getBElement()), height(2), depth(op.getDepth()),
      width(op.getWidth()), isExact(op.getExact()),
      hasHalves(isExact && op.hasPackedSums()),
      isNativeFp8(isExact && ptx::getWidth(aElement) == 8) {}

std::string Product::getName() const {
  return llvm::formatv("{0}{1}{2}.{3}.{4}.a{5}b{6}{7}", stringifyEnum(mode),
                       isExact ? ".exact" : "", hasHalves ? ".halves" : "",
                       stringifyEnum(aElement), stringifyEnum(bElement),
                       height * depth, depth,
                       width > 1 ? "n" + std::to_string(width) : "");
}

namespace {

class ProductBuilder : Product {
public:
  ProductBuilder(GangBuilder &b, const Product &product, ProductMemory memory)
      : Product(product), b(b), memory(memory),
        type(getUnpackedType(b, aElement)),
        sumType(ptx::isFloat(aElement) ? type : b.getI32Type()),
        parts(countParts(aElement)) {}

  void build();

private:
  /// A chunk's worth of lanes of the sums that go with a tile of A: two for
  /// each of the tiles of B that are taken at once.
  struct Strip {
    unsigned tile;
    unsigned firstLane;
    SmallVector<Value, 4> totals;
  };

  void buildColumns(Value first, unsigned count);
  void buildStrips(MutableArrayRef<Strip> strips, Value c, Value d,
                   Value right);
  void addProducts(MutableArrayRef<Strip> strips, Value right, unsigned step,
                   unsigned part);
  Value multiplyAdd(Value lhs, Value rhs, Value total);
  Value addToInteger(Value sum, Value total);

  GangBuilder &b;
  ProductMemory memory;
  Type type, sumType;
  unsigned parts;
};

} // namespace

/// Directed rounding takes too much code to repeat for every product.
static Value callRoundedFma(GangBuilder &b, ptx::Rounding rounding,
                            ArrayRef<Value> operands) {
  Type type = operands.front().getType();
  b.releaseScratch();
  auto pointers = llvm::map_to_vector(operands, [&](Value operand) {
    Value pointer = b.scratch(b.gang.chunk * sizeof(double));
    b.write(pointer, operand);
    return pointer;
  });
  auto build = [&](GangBuilder &inner, ValueRange parameters) {
    auto terms = llvm::map_to_vector(
        parameters, [&](Value pointer) { return inner.read(pointer, type); });
    inner.write(parameters.back(),
                ptx::RoundedOp::create(inner, type, ptx::Arithmetic::Fma,
                                       rounding, terms));
  };
  callOutlined(b,
               "fma." + stringifyEnum(rounding) + ".f" +
                   Twine(getElementTypeOrSelf(type).getIntOrFloatBitWidth()),
               pointers, build);
  return b.read(pointers.back(), type);
}

Value ProductBuilder::multiplyAdd(Value lhs, Value rhs, Value total) {
  if (mode == MmaMode::And || mode == MmaMode::Xor) {
    Value bits = mode == MmaMode::And ? b.bitAnd(lhs, rhs)
                                      : b.binary<arith::XOrIOp>(lhs, rhs);
    return b.add(total, Value(math::CtPopOp::create(b, bits)));
  }
  if (isByte(aElement))
    return ptx::DotOp::create(b, lhs, rhs, total, aElement == MatrixElement::S8,
                              bElement == MatrixElement::S8);
  if (auto rounding = ptx::symbolizeRounding(stringifyEnum(mode)))
    return callRoundedFma(b, *rounding, {lhs, rhs, total});
  Value result = math::FmaOp::create(b, lhs, rhs, total);
  if (mode != MmaMode::Sparse)
    return result;
  return b.select(isAbsent(b, lhs), total, result);
}

Value ProductBuilder::addToInteger(Value sum, Value total) {
  if (type != sumType)
    total = arith::FPToSIOp::create(b, sum.getType(), total);
  return mode == MmaMode::Satfinite ? LLVM::SAddSat::create(b, sum, total)
                                    : b.add(sum, total);
}

/// Adds the four products of one part of the words of one step along K.
void ProductBuilder::addProducts(MutableArrayRef<Strip> strips, Value right,
                                 unsigned step, unsigned part) {
  auto rows = llvm::map_to_vector(strips, [&](const Strip &strip) {
    unsigned index = (step * height + strip.tile) * parts + part;
    return b.read(locate(b, memory.left, type, index, strip.firstLane),
                  b.chunkType(type));
  });
  for (unsigned word : llvm::seq(kLanesPerRow)) {
    auto columns = llvm::map_to_vector<4>(
        llvm::seq<unsigned>(strips.front().totals.size()),
        [&](unsigned column) {
          unsigned index = (column / 2 * depth + step) * parts + part;
          return spreadRight(b, right, type, index, word, column % 2);
        });
    for (auto [strip, row] : llvm::zip(strips, rows)) {
      Value lhs = spreadLeft(b, row, word);
      for (auto [total, rhs] : llvm::zip(strip.totals, columns))
        total = multiplyAdd(lhs, rhs, total);
    }
  }
}

void ProductBuilder::buildStrips(MutableArrayRef<Strip> strips, Value c,
                                 Value d, Value right) {
  auto forEachSum = [&](function_ref<void(Value &, int64_t)> visit) {
    for (Strip &strip : strips)
      for (auto [column, total] : llvm::enumerate(strip.totals)) {
        size_t index = 2 * (column / 2 * height + strip.tile) + column % 2;
        visit(total, int64_t(index * abi::kWarpSize + strip.firstLane) *
                         ptx::getStoredBytes(sumType));
      }
  };
  auto readC = [&](int64_t offset) {
    return b.read(b.advance(c, offset), b.chunkType(sumType));
  };
  bool startsWithC = type == sumType && mode != MmaMode::Satfinite;
  forEachSum([&](Value &total, int64_t offset) {
    total = startsWithC ? readC(offset) : b.zero(b.chunkType(type));
  });
  for (unsigned step : llvm::seq(depth))
    for (unsigned part : llvm::seq(parts))
      addProducts(strips, right, step, part);
  forEachSum([&](Value &total, int64_t offset) {
    Value sum = startsWithC ? total : addToInteger(readC(offset), total);
    b.write(b.advance(d, offset), sum);
  });
}

/// Multiplies by `count` columns of tiles of B, from number `first` on.
void ProductBuilder::buildColumns(Value first, unsigned count) {
  // Eight sums hide the latency of an FMA, and fit 16 registers with the rest.
  constexpr size_t kStripsAtOnce = 4;
  Value c = b.advance(memory.c, first, 2 * kRegisterBytes * height);
  Value d = b.advance(memory.d, first, 2 * kRegisterBytes * height);
  Value right = memory.getRight(first, count);
  SmallVector<Strip> strips;
  for (unsigned tile : llvm::seq(height))
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      strips.push_back(
          {tile, chunk * b.gang.chunk, SmallVector<Value, 4>(2UL * count)});
  for (size_t at = 0; at < strips.size(); at += kStripsAtOnce)
    buildStrips(
        MutableArrayRef(strips).drop_front(at).take_front(kStripsAtOnce), c, d,
        right);
}

void ProductBuilder::build() {
  // Two columns share the shuffles of A, and take twice the registers.
  const CostModel &costs =
      TargetInfo::lookup(b.getEntry()->getParentOp())->getCosts();
  unsigned count =
      costs.vectorRegisters >= 32 && width % 2 == 0 && !b.isCompact ? 2 : 1;
  repeat(b, width, count, [&](Value first) { buildColumns(first, count); });
}

static void buildProduct(GangBuilder &b, const Product &product,
                         ProductMemory memory) {
  if (product.isExact)
    buildExactProduct(b, product, memory);
  else
    ProductBuilder(b, product, memory).build();
}

void ptxjit::multiply(GangBuilder &b, ptx::MmaOp op, Value sums, Value left,
                      Value right) {
  Product product(op);
  callOutlined(b, "mma." + product.getName(), {sums, left, right},
               [&](GangBuilder &inner, ValueRange parameters) {
                 auto getRight = [&](Value, unsigned) { return parameters[2]; };
                 buildProduct(
                     inner, product,
                     {parameters[0], parameters[0], parameters[1], getRight});
               });
}

void ptxjit::multiply(GangBuilder &b, ptx::WgmmaOp op, Value c, Value d,
                      Value left, Value start, Value descriptor) {
  Product product(op);
  auto build = [&](GangBuilder &inner, ValueRange parameters) {
    inner.isCompact = b.isCompact;
    SharedRight right(inner, op, parameters[3], parameters[4], parameters[5]);
    auto getRight = [&](Value first, unsigned count) {
      return right.get(first, count);
    };
    buildProduct(inner, product,
                 {parameters[0], parameters[1], parameters[2], getRight});
  };
  callOutlined(
      b,
      "wgmma." + product.getName() + (op.getTransposed() ? ".transposed" : ""),
      {c, d, left, b.windowPointer(ptx::Space::Shared), start, descriptor},
      build);
}
