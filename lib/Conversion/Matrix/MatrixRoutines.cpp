//===- MatrixRoutines.cpp - The arithmetic of tiles -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sums stay in the lanes where the program has them: the lane for word t of row
// r adds up D[r][2t] and D[r][2t + 1]. For each k it needs A[r][k], which is in
// one of the row's own four lanes, and so a cheap shuffle away. It also needs
// B[k][2t] and B[k][2t + 1], whatever its row. B is therefore unpacked into
// groups of four that a load can repeat across a vector.
//
// Bytes and bits stay in their words. Integers of 4 bits are multiplied as f32,
// since no shape has a sum that reaches 2^24.
//
//===----------------------------------------------------------------------===//

#include "MatrixRoutines.h"
#include "Conversion/Lanes/Outline.h"
#include "ptxjit/Dialect/PTX/NarrowFormats.h"

using namespace mlir;
using namespace ptxjit;
using abi::kWarpSize;
using ptx::kLanesPerRow;
using ptx::kTileRows;
using ptx::MatrixElement;
using ptx::MmaMode;

/// Of 16 bits.
static constexpr int64_t kTileElements = int64_t(kTileRows) * kTileRows;

static std::optional<ptx::NarrowFormat> getNarrowFormat(MatrixElement element) {
  return ptx::symbolizeNarrowFormat(stringifyEnum(element));
}

static bool isByte(MatrixElement element) {
  return element == MatrixElement::S8 || element == MatrixElement::U8;
}

static bool staysPacked(MatrixElement element) {
  return isByte(element) || element == MatrixElement::B1;
}

/// The values that a lane's register unpacks into.
static unsigned countParts(MatrixElement element) {
  unsigned width = ptx::getWidth(element);
  return staysPacked(element) || width > 32 ? 1 : 32 / width;
}

static Type getUnpackedType(Builder &b, MatrixElement element) {
  if (staysPacked(element))
    return b.getI32Type();
  return element == MatrixElement::F64 ? b.getF64Type() : b.getF32Type();
}

uint64_t Factor::getUnpackedBytes() const {
  return uint64_t(kWarpSize) * countParts(element) *
         (element == MatrixElement::F64 ? sizeof(double) : sizeof(float));
}

/// The address of `lane` of register `index`, among registers of `type`.
static Value locate(GangBuilder &b, Value registers, Type type, int64_t index,
                    int64_t lane) {
  return b.advance(registers,
                   (index * kWarpSize + lane) * ptx::getStoredBytes(type));
}

static Value shuffle(GangBuilder &b, Value source, int64_t length,
                     function_ref<int64_t(int64_t)> pick) {
  return vector::ShuffleOp::create(
      b, source, source, llvm::map_to_vector<64>(llvm::seq(length), pick));
}

//===----------------------------------------------------------------------===//
// Unpacking
//===----------------------------------------------------------------------===//

static Value unpackPart(GangBuilder &b, MatrixElement element, Value words,
                        unsigned part) {
  if (staysPacked(element) || element == MatrixElement::F64)
    return words;
  int64_t width = ptx::getWidth(element);
  Type singles = b.chunkType(b.getF32Type());
  if (element == MatrixElement::F16) {
    // One shuffle serves both parts.
    int64_t lanes = b.gang.chunk;
    Value halves = LLVM::BitcastOp::create(
        b, VectorType::get(2 * lanes, b.getI16Type()), words);
    Value sorted = shuffle(b, halves, 2 * lanes, [&](int64_t i) {
      return i % lanes * 2 + i / lanes;
    });
    Value both =
        ptx::WidenOp::create(b, VectorType::get(2 * lanes, b.getF32Type()),
                             ptx::NarrowFormat::F16, sorted);
    return shuffle(b, both, lanes, [&](int64_t i) { return part * lanes + i; });
  }
  if (auto format = getNarrowFormat(element))
    return ptx::WidenOp::create(b, singles, *format,
                                b.resize(b.shr(words, part * width), width));
  Value top = b.shl(words, 32 - (part + 1) * width);
  bool isSigned = element == MatrixElement::S4;
  return arith::SIToFPOp::create(b, singles,
                                 isSigned
                                     ? b.binary<arith::ShRSIOp>(top, 32 - width)
                                     : b.shr(top, 32 - width));
}

/// Where B's word `word` of `column` goes, among the 32 of a tile. No word
/// leaves its half of a vector of eight, which would take a slower shuffle.
static unsigned placeInRight(unsigned word, unsigned column) {
  return (word * 2 + column % 2) * kLanesPerRow + column / 2;
}

static Parts arrangeRight(GangBuilder &b, ArrayRef<Value> words) {
  std::array<int64_t, kWarpSize> picks{};
  for (unsigned lane : llvm::seq<unsigned>(kWarpSize))
    picks[placeInRight(lane % kLanesPerRow, lane / kLanesPerRow)] = lane;
  return b.forEachChunk([&](size_t chunk) {
    return b.permute(words,
                     ArrayRef(picks).slice(chunk * b.gang.chunk, b.gang.chunk));
  });
}

/// Row k of `tile` has B[k], in elements of 16 bits.
static void unpackTransposed(GangBuilder &b, MatrixElement element, Value tile,
                             Value unpacked) {
  std::array<int64_t, kTileElements> picks{};
  for (unsigned k : llvm::seq<unsigned>(kTileRows))
    for (unsigned column : llvm::seq<unsigned>(kTileRows))
      picks[k % 2 * kWarpSize + placeInRight(k / 2, column)] =
          k * kTileRows + column;
  Value halves = b.read(tile, VectorType::get(kTileElements, b.getI16Type()));
  b.write(unpacked, ptx::WidenOp::create(
                        b, VectorType::get(kTileElements, b.getF32Type()),
                        *getNarrowFormat(element),
                        shuffle(b, halves, kTileElements,
                                [&](int64_t i) { return picks[i]; })));
}

static void buildUnpack(GangBuilder &b, Factor factor, Value unpacked,
                        ValueRange tiles) {
  Type type = getUnpackedType(b, factor.element);
  for (auto [number, tile] : llvm::enumerate(tiles)) {
    int64_t index = int64_t(number) * countParts(factor.element);
    if (factor.transposed >> number & 1) {
      unpackTransposed(b, factor.element, tile,
                       locate(b, unpacked, type, index, 0));
      continue;
    }
    Parts words = b.reload({tile, type.isF64() ? type : b.getI32Type()});
    if (factor.isRight)
      words = arrangeRight(b, words);
    for (unsigned part : llvm::seq(countParts(factor.element))) {
      for (auto [chunk, word] : llvm::enumerate(words))
        b.write(locate(b, unpacked, type, index, int64_t(chunk) * b.gang.chunk),
                unpackPart(b, factor.element, word, part));
      ++index;
    }
  }
}

void ptxjit::unpackFactor(GangBuilder &b, Factor factor, Value unpacked,
                          ValueRange tiles) {
  SmallVector<Value> arguments{unpacked};
  llvm::append_range(arguments, tiles);
  callOutlined(
      b,
      Twine(factor.isRight ? "unpack_b." : "unpack_a.") +
          stringifyEnum(factor.element) + ".x" + Twine(tiles.size()) +
          (factor.transposed ? ".t" + std::to_string(factor.transposed) : ""),
      arguments, [&](GangBuilder &inner, ValueRange parameters) {
        buildUnpack(inner, factor, parameters.front(), parameters.drop_front());
      });
}

//===----------------------------------------------------------------------===//
// Multiplying
//===----------------------------------------------------------------------===//

namespace {

class ProductBuilder {
public:
  ProductBuilder(GangBuilder &b, ptx::MmaOp op, ValueRange arguments)
      : b(b), sums(arguments[0]), left(arguments[1]), right(arguments[2]),
        aElement(op.getAElement()), bElement(op.getBElement()),
        mode(op.getMode()), type(getUnpackedType(b, op.getAElement())),
        sumType(op.getC().front().getType()),
        parts(countParts(op.getAElement())), depth(op.getB().size()),
        height(op.getA().size() / depth) {}

  void build();

private:
  /// A chunk's worth of lanes of the two sums that go with a tile of A.
  struct Strip {
    unsigned tile;
    unsigned firstLane;
    std::array<Value, 2> totals = {};
  };

  void buildStrips(MutableArrayRef<Strip> strips);
  void addProducts(MutableArrayRef<Strip> strips, unsigned step, unsigned part);
  Value multiplyAdd(Value lhs, Value rhs, Value total);
  Value addToInteger(Value sum, Value total);

  GangBuilder &b;
  Value sums, left, right;
  MatrixElement aElement, bElement;
  MmaMode mode;
  Type type, sumType;
  unsigned parts;
  /// Of A, in tiles.
  unsigned depth, height;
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
  unsigned width = type.getIntOrFloatBitWidth();
  Value bits = b.bitcast(lhs, b.chunkType(b.getIntegerType(width)));
  return b.select(
      b.compare(GangBuilder::Predicate::eq, bits, llvm::minIntN(width)), total,
      result);
}

Value ProductBuilder::addToInteger(Value sum, Value total) {
  if (type != sumType)
    total = arith::FPToSIOp::create(b, sum.getType(), total);
  return mode == MmaMode::Satfinite ? LLVM::SAddSat::create(b, sum, total)
                                    : b.add(sum, total);
}

/// Adds the four products of one part of the words of one tile of B.
void ProductBuilder::addProducts(MutableArrayRef<Strip> strips, unsigned step,
                                 unsigned part) {
  auto rows = llvm::map_to_vector(strips, [&](const Strip &strip) {
    unsigned index = (step * height + strip.tile) * parts + part;
    return b.read(locate(b, left, type, index, strip.firstLane),
                  b.chunkType(type));
  });
  for (unsigned word : llvm::seq(kLanesPerRow)) {
    auto columns = llvm::map_to_vector<2>(llvm::seq(2U), [&](unsigned column) {
      Value group = b.read(locate(b, right, type, step * parts + part,
                                  placeInRight(word, column)),
                           VectorType::get(kLanesPerRow, type));
      return shuffle(b, group, b.gang.chunk,
                     [](int64_t lane) { return lane % kLanesPerRow; });
    });
    for (auto [strip, row] : llvm::zip(strips, rows)) {
      Value lhs = shuffle(b, row, b.gang.chunk, [&](int64_t lane) {
        return lane - lane % kLanesPerRow + word;
      });
      for (auto [total, rhs] : llvm::zip(strip.totals, columns))
        total = multiplyAdd(lhs, rhs, total);
    }
  }
}

void ProductBuilder::buildStrips(MutableArrayRef<Strip> strips) {
  auto forEachSum = [&](function_ref<void(Value &, Value)> visit) {
    for (Strip &strip : strips)
      for (auto [column, total] : llvm::enumerate(strip.totals))
        visit(total, locate(b, sums, sumType, 2L * strip.tile + int64_t(column),
                            strip.firstLane));
  };
  Type sumChunk = b.chunkType(sumType);
  bool addsInPlace = type == sumType && mode != MmaMode::Satfinite;
  forEachSum([&](Value &total, Value pointer) {
    total = addsInPlace ? b.read(pointer, sumChunk) : b.zero(b.chunkType(type));
  });
  for (unsigned step : llvm::seq(depth))
    for (unsigned part : llvm::seq(parts))
      addProducts(strips, step, part);
  forEachSum([&](Value &total, Value pointer) {
    b.write(pointer, addsInPlace
                         ? total
                         : addToInteger(b.read(pointer, sumChunk), total));
  });
}

void ProductBuilder::build() {
  // Eight sums hide the latency of an FMA, and fit 16 registers with the rest.
  constexpr size_t kStripsAtOnce = 4;
  SmallVector<Strip> strips;
  for (unsigned tile : llvm::seq(height))
    for (unsigned chunk : llvm::seq(b.gang.chunks()))
      strips.push_back({tile, chunk * b.gang.chunk});
  for (size_t first = 0; first < strips.size(); first += kStripsAtOnce)
    buildStrips(
        MutableArrayRef(strips).drop_front(first).take_front(kStripsAtOnce));
}

void ptxjit::multiply(GangBuilder &b, ptx::MmaOp op, Value sums, Value left,
                      Value right) {
  callOutlined(b,
               "mma." + stringifyEnum(op.getMode()) + "." +
                   stringifyEnum(op.getAElement()) + "." +
                   stringifyEnum(op.getBElement()) + ".a" +
                   Twine(op.getA().size()) + "b" + Twine(op.getB().size()),
               {sums, left, right},
               [&](GangBuilder &inner, ValueRange parameters) {
                 ProductBuilder(inner, op, parameters).build();
               });
}

//===----------------------------------------------------------------------===//
// Loading and storing
//===----------------------------------------------------------------------===//

static void transferTile(GangBuilder &b, TileTransfer transfer, Value tile,
                         ArrayRef<Value> rows) {
  auto halves = [&](int64_t count) {
    return VectorType::get(count, b.getI16Type());
  };
  auto orient = [&](Value elements) {
    if (!transfer.transposed)
      return elements;
    return shuffle(b, elements, kTileElements, [](int64_t i) {
      return i % kTileRows * kTileRows + i / kTileRows;
    });
  };
  if (!transfer.isStore) {
    auto loaded = llvm::map_to_vector<kTileRows>(
        rows, [&](Value row) { return b.read(row, halves(kTileRows)); });
    return b.write(tile, orient(b.concatenate(loaded)));
  }
  Value elements = orient(b.read(tile, halves(kTileElements)));
  for (auto [index, row] : llvm::enumerate(rows))
    b.write(row, shuffle(b, elements, kTileRows, [&](int64_t i) {
              return int64_t(index) * kTileRows + i;
            }));
}

void ptxjit::transferTiles(GangBuilder &b, TileTransfer transfer,
                           Value registers, GangBuilder::LaneArray addresses) {
  bool isShared = addresses.element.isInteger(32);
  SmallVector<Value> arguments{registers, addresses.pointer};
  if (isShared)
    arguments.push_back(b.windowPointer(ptx::Space::Shared));
  auto build = [&](GangBuilder &inner, ValueRange parameters) {
    auto findRow = [&](int64_t lane) {
      Value address =
          inner.read(locate(inner, parameters[1], addresses.element, 0, lane),
                     addresses.element);
      return isShared ? inner.advance(parameters[2], address, 1)
                      : inner.pointerTo(ptx::Space::Generic, address);
    };
    for (int64_t tile : llvm::seq(int64_t(transfer.count)))
      transferTile(
          inner, transfer,
          locate(inner, parameters[0], inner.getI32Type(), tile, 0),
          llvm::map_to_vector<kTileRows>(
              llvm::seq(tile * kTileRows, (tile + 1) * kTileRows), findRow));
  };
  callOutlined(b,
               Twine(transfer.isStore ? "store" : "load") + "_tiles" +
                   (isShared ? ".shared" : "") +
                   (transfer.transposed ? ".transposed.x" : ".x") +
                   Twine(transfer.count),
               arguments, build);
}
