//===- MatrixRoutines.cpp - Moving and unpacking tiles --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MatrixRoutines.h"
#include "Conversion/Lanes/Outline.h"
#include "Tiles.h"
#include "ptxjit/Dialect/PTX/Utils/SharedFactor.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::tiles;
using abi::kWarpSize;
using ptx::kLanesPerRow;
using ptx::kTileRows;
using ptx::MatrixElement;

/// Of 16 bits.
static constexpr int64_t kTileElements = int64_t(kTileRows) * kTileRows;

uint64_t Factor::getUnpackedBytes() const {
  return uint64_t(kWarpSize) * countParts(element) *
         (element == MatrixElement::F64 ? sizeof(double) : sizeof(float));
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

static Parts arrangeRight(GangBuilder &b, ArrayRef<Value> words) {
  std::array<int64_t, kWarpSize> picks{};
  for (unsigned lane : llvm::seq<unsigned>(kWarpSize))
    picks[placeInRight(lane % kLanesPerRow, lane / kLanesPerRow)] = lane;
  return b.forEachChunk([&](size_t chunk) {
    return b.permute(words,
                     ArrayRef(picks).slice(chunk * b.gang.chunk, b.gang.chunk));
  });
}

static VectorType getHalves(GangBuilder &b, int64_t count) {
  return VectorType::get(count, b.getI16Type());
}

/// Row k of `halves` has B[k], in elements of 16 bits.
static void unpackTransposed(GangBuilder &b, MatrixElement element,
                             Value halves, Value unpacked) {
  std::array<int64_t, kTileElements> picks{};
  for (unsigned k : llvm::seq<unsigned>(kTileRows))
    for (unsigned column : llvm::seq<unsigned>(kTileRows))
      picks[k % 2 * kWarpSize + placeInRight(k / 2, column)] =
          k * kTileRows + column;
  b.write(unpacked, ptx::WidenOp::create(
                        b, VectorType::get(kTileElements, b.getF32Type()),
                        *getNarrowFormat(element),
                        shuffle(b, halves, kTileElements,
                                [&](int64_t i) { return picks[i]; })));
}

static void unpackWords(GangBuilder &b, Factor factor, Parts words,
                        Value unpacked) {
  Type type = getUnpackedType(b, factor.element);
  if (factor.isRight)
    words = arrangeRight(b, words);
  for (unsigned part : llvm::seq(countParts(factor.element)))
    for (auto [chunk, word] : llvm::enumerate(words))
      b.write(locate(b, unpacked, type, part, int64_t(chunk) * b.gang.chunk),
              unpackPart(b, factor.element, word, part));
}

static void buildUnpack(GangBuilder &b, Factor factor, Value unpacked,
                        ValueRange tiles) {
  Type word = factor.element == MatrixElement::F64 ? Type(b.getF64Type())
                                                   : b.getI32Type();
  for (auto [number, tile] : llvm::enumerate(tiles)) {
    Value target =
        b.advance(unpacked, int64_t(number * factor.getUnpackedBytes()));
    if (factor.transposed >> number & 1)
      unpackTransposed(b, factor.element,
                       b.read(tile, getHalves(b, kTileElements)), target);
    else
      unpackWords(b, factor, b.reload({tile, word}), target);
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
// Loading and storing
//===----------------------------------------------------------------------===//

static Value readRows(GangBuilder &b, ArrayRef<Value> rows) {
  return b.concatenate(llvm::map_to_vector<kTileRows>(
      rows, [&](Value row) { return b.read(row, getHalves(b, kTileRows)); }));
}

static void transferTile(GangBuilder &b, TileTransfer transfer, Value tile,
                         ArrayRef<Value> rows) {
  auto orient = [&](Value elements) {
    if (!transfer.transposed)
      return elements;
    return shuffle(b, elements, kTileElements, [](int64_t i) {
      return i % kTileRows * kTileRows + i / kTileRows;
    });
  };
  if (!transfer.isStore)
    return b.write(tile, orient(readRows(b, rows)));
  Value elements = orient(b.read(tile, getHalves(b, kTileElements)));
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

//===----------------------------------------------------------------------===//
// The operands of wgmma
//===----------------------------------------------------------------------===//

/// Gives stack memory that holds the address of each row of B.
static Value listRows(GangBuilder &b, ptx::WgmmaOp op, Value start,
                      Value descriptor) {
  ptx::SharedFactor scalar(b, start, descriptor, op.getTransposed());
  ptx::SharedFactor factor = scalar;
  for (Value *field : {&factor.leadingOffset, &factor.strideOffset,
                       &factor.baseOffset, &factor.swizzle, &factor.mask})
    *field = b.splat(*field);
  unsigned perLine = op.getDepth() * kTileRows;
  Parts offsets;
  for (unsigned first = 0; first < perLine; first += b.gang.chunk)
    offsets.push_back(
        factor.findRow(b, b.chunkConstant(b.getI32Type(), [&](unsigned lane) {
          return first + lane;
        })));

  int64_t bytes = perLine * int64_t{sizeof(uint32_t)};
  Value list = b.allocateStack(op.getWidth() * bytes);
  repeat(b, op.getWidth(), 1, [&](Value line) {
    Value first = b.splat(scalar.findLine(b, b.resize(line, 32)));
    Value entries = b.advance(list, line, bytes);
    for (auto [chunk, offset] : llvm::enumerate(offsets))
      b.write(
          locate(b, entries, b.getI32Type(), 0, int64_t(chunk) * b.gang.chunk),
          factor.applySwizzle(b, b.add(first, offset)));
  });
  return list;
}

SharedRight::SharedRight(GangBuilder &b, ptx::WgmmaOp op, Value shared,
                         Value start, Value descriptor)
    : b(b), op(op), factor{/*isRight=*/true, op.getBElement()}, shared(shared),
      rows(listRows(b, op, start, descriptor)) {}

void SharedRight::unpackTile(Value addresses, Value unpacked) {
  auto findRow = [&](unsigned row) {
    Value place = locate(b, addresses, b.getI32Type(), 0, row);
    return b.advance(shared, b.read(place, b.getI32Type()), 1);
  };
  Value halves =
      readRows(b, llvm::map_to_vector(llvm::seq(kTileRows), findRow));
  if (op.getTransposed())
    return unpackTransposed(b, factor.element, halves, unpacked);
  Value words = LLVM::BitcastOp::create(
      b, VectorType::get(kWarpSize, b.getI32Type()), halves);
  Parts chunks = b.forEachChunk([&](int64_t chunk) {
    return shuffle(b, words, b.gang.chunk,
                   [&](int64_t lane) { return chunk * b.gang.chunk + lane; });
  });
  unpackWords(b, factor, chunks, unpacked);
}

Value SharedRight::get(Value first, unsigned count) {
  constexpr int64_t kListed = kTileRows * sizeof(uint32_t);
  auto bytes = int64_t(factor.getUnpackedBytes());
  int64_t depth = op.getDepth(), tiles = count * depth;
  Value buffers = b.allocateStack(2 * tiles * bytes);
  auto findBuffer = [&](Value column) {
    return b.advance(buffers, b.bitAnd(column, count), depth * bytes);
  };
  auto unpackIf = [&](Value condition, Value column) {
    performIf(b, condition, [&] {
      Value addresses = b.advance(rows, column, depth * kListed);
      Value unpacked = findBuffer(column);
      for (int64_t tile : llvm::seq(tiles))
        unpackTile(b.advance(addresses, tile * kListed),
                   b.advance(unpacked, tile * bytes));
    });
  };
  Value next = b.add(first, count);
  unpackIf(b.eq(first, 0), b.i64(0));
  unpackIf(b.less(next, op.getWidth(), /*isSigned=*/false), next);
  return findBuffer(first);
}

/// Calls a routine that runs `body` for each chunk of `count` registers, with
/// the addresses of that chunk in `words` and in two registers of `pairs`.
static void forEachPair(
    GangBuilder &b, const Twine &name, size_t count, Value words, Value pairs,
    function_ref<void(GangBuilder &, Value, std::array<Value, 2>)> body) {
  auto build = [&](GangBuilder &inner, ValueRange parameters) {
    Type type = inner.getI32Type();
    repeat(inner, count, 1, [&](Value index) {
      Value word = inner.advance(parameters[0], index, kRegisterBytes);
      Value pair = inner.advance(parameters[1], index, 2 * kRegisterBytes);
      for (unsigned lane = 0; lane < kWarpSize; lane += inner.gang.chunk)
        body(inner, locate(inner, word, type, 0, lane),
             {locate(inner, pair, type, 0, lane),
              locate(inner, pair, type, 1, lane)});
    });
  };
  callOutlined(b, name + ".x" + Twine(count), {words, pairs}, build);
}

void ptxjit::widenSums(GangBuilder &b, size_t count, Value packed, Value sums) {
  forEachPair(b, "widen_sums", count, packed, sums,
              [](GangBuilder &inner, Value word, std::array<Value, 2> pair) {
                Value both =
                    inner.read(word, inner.chunkType(inner.getI32Type()));
                for (unsigned part : {0, 1})
                  inner.write(pair[part], unpackPart(inner, MatrixElement::F16,
                                                     both, part));
              });
}

void ptxjit::narrowSums(GangBuilder &b, size_t count, Value packed,
                        Value sums) {
  forEachPair(
      b, "narrow_sums", count, packed, sums,
      [](GangBuilder &inner, Value word, std::array<Value, 2> pair) {
        auto narrow = [&](Value pointer) {
          Value sum = inner.read(pointer, inner.chunkType(inner.getF32Type()));
          return inner.resize(roundToHalf(inner, sum), 32);
        };
        Value low = narrow(pair[0]);
        inner.write(word, inner.bitOr(low, inner.shl(narrow(pair[1]), 16)));
      });
}

void ptxjit::clearRegisters(GangBuilder &b, size_t count, Value registers) {
  callOutlined(
      b, "clear.x" + Twine(count), registers,
      [&](GangBuilder &inner, ValueRange parameters) {
        repeat(inner, count, 1, [&](Value index) {
          inner.write(
              inner.advance(parameters[0], index, kRegisterBytes),
              inner.zero(VectorType::get(kWarpSize, inner.getI32Type())));
        });
      });
}
