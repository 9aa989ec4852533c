//===- ByteTiles.cpp - ldmatrix and stmatrix of bytes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These forms move whole tiles, and put the bytes in order with shuffles.
// PTXMatrixOps.td says what a tile is.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

using namespace mlir;
using namespace ptxjit;
using ptx::kLanesPerRow;
using ptx::kTileRows;

static constexpr unsigned kBytesPerLane = 4;

namespace {
/// Where a lane is in a tile.
struct Place {
  explicit Place(Emitter &e) {
    Value lane = ptx::LaneIdOp::create(e);
    row = e.div(lane, kLanesPerRow);
    word = e.rem(lane, kLanesPerRow);
  }

  Value row, word;
};
} // namespace

static Value takeWord(Emitter &e, Value tile, Value row, Value word) {
  return takeFrom(e, tile, e.add(e.mul(row, kLanesPerRow), word));
}

/// Byte `index` of `word`.
static Value takeByte(Emitter &e, Value word, Value index) {
  return e.resize(e.shr(word, e.mul(index, 8)), 8);
}

/// Gives each of the four lowest fields of `bits` a byte.
static Value spreadFields(Emitter &e, Value bits, unsigned width,
                          bool isSigned = false) {
  SmallVector<Value> bytes;
  for (unsigned index = 0; index < kBytesPerLane; ++index)
    bytes.push_back(
        e.resize(e.extractField(bits, index * width, width, isSigned), 8));
  return e.pack(bytes);
}

/// Each row starts with 16 fields of `width` bits, which become its bytes.
static Value expandTile(Emitter &e, Value tile, unsigned width) {
  Place place(e);
  Value at = e.mul(place.word, kBytesPerLane * width);
  Value word = e.div(at, 32);
  Value lower = takeWord(e, tile, place.row, word);
  Value both = e.pack({lower, takeWord(e, tile, place.row, e.add(word, 1))});
  return spreadFields(e, e.resize(e.shr(both, e.resize(e.rem(at, 32), 64)), 32),
                      width);
}

/// The tile whose rows are 8 columns, from `firstColumn` on, of the 16 rows of
/// `top` and `bottom`.
static Value takeColumns(Emitter &e, Value top, Value bottom,
                         unsigned firstColumn) {
  Place place(e);
  Value column = e.add(place.row, firstColumn);
  SmallVector<Value> bytes;
  for (unsigned index = 0; index < kBytesPerLane; ++index) {
    Value row = e.add(e.mul(place.word, kBytesPerLane), index);
    auto take = [&](Value tile) {
      return takeWord(e, tile, e.rem(row, kTileRows),
                      e.div(column, kBytesPerLane));
    };
    Value isInTop = e.less(row, kTileRows, /*isSigned=*/false);
    Value fromTop = take(top);
    bytes.push_back(takeByte(e, e.select(isInTop, fromTop, take(bottom)),
                             e.rem(column, kBytesPerLane)));
  }
  return e.pack(bytes);
}

static unsigned countTiles(const ast::Opcode &opcode) {
  return (opcode.get("count").back() - '0') * (opcode.has("m16n16") ? 2 : 1);
}

static void emitLoad(Emitter &e) {
  SmallVector<Type> types(countTiles(e.opcode()), e.getI32Type());
  Registers tiles =
      ptx::LoadTilesOp::create(e, types, toTileAddress(e, e.address('a')).value,
                               /*transposed=*/false, /*guard=*/nullptr)
          .getTiles();
  if (!e.has("b8"))
    for (Value &tile : tiles)
      tile = expandTile(e, tile, e.has("b4x16_p64") ? 4 : 6);
  for (size_t index = 0; e.has("trans") && index < tiles.size(); index += 2) {
    Value top = tiles[index], bottom = tiles[index + 1];
    tiles[index] = takeColumns(e, top, bottom, 0);
    tiles[index + 1] = takeColumns(e, top, bottom, kTileRows);
  }
  e.writeVector('d', tiles);
}

/// These rows have only 8 bytes, so each lane reads its own two.
static void emitLoadSigned(Emitter &e) {
  auto [space, start] = e.address('a');
  if (space == ptx::Space::Generic)
    start = ptx::FromGenericOp::create(e, ptx::Space::Shared, start);
  Place place(e);
  Registers tiles;
  for (unsigned index = 0; index < countTiles(e.opcode()); ++index) {
    Value row = takeFrom(e, start, e.add(place.row, index * kTileRows));
    Value fields = e.load(ptx::Space::Shared, e.add(row, e.mul(place.word, 2)),
                          e.getI16Type());
    tiles.push_back(
        spreadFields(e, e.resize(fields, 32), 4, /*isSigned=*/true));
  }
  e.writeVector('d', tiles);
}

/// The registers hold 16 rows of 8 bytes. A lane has two neighbours in its row,
/// and then the two that lie 8 rows below. Each column is stored as a row.
static void emitStore(Emitter &e) {
  Place place(e);
  Registers tiles;
  for (Value source : e.readVector('b')) {
    SmallVector<Value> bytes;
    for (unsigned index = 0; index < kBytesPerLane; ++index) {
      Value row = e.add(e.mul(place.word, kBytesPerLane), index);
      Value word =
          takeWord(e, source, e.rem(row, kTileRows), e.div(place.row, 2));
      Value pair = e.mul(e.div(row, kTileRows), 2);
      bytes.push_back(takeByte(e, word, e.add(pair, e.rem(place.row, 2))));
    }
    tiles.push_back(e.pack(bytes));
  }
  ptx::StoreTilesOp::create(e, toTileAddress(e, e.address('a')).value,
                            /*transposed=*/false, tiles, /*guard=*/nullptr);
}

static std::string checkAccess(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  if (instruction.opcode->has("m16n16") && instruction.opcode->has("x4"))
    return "'.m16n16' loads one matrix or two";
  return checkRegisterCounts(instruction, {{instruction.find('d') ? 'd' : 'b',
                                            countTiles(*instruction.opcode)}});
}

static constexpr ModifierSet kSets[] = {
    {"count", "x1|x2|x4"},
    {"own", "shared|shared::cta"},
    {"padded", "b4x16_p64|b6x16_p32"},
};

// Shuffles take no guard.
static constexpr Row access(llvm::StringLiteral syntax,
                            void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch, checkAccess};
}

static constexpr Row kRows[] = {
    access("ldmatrix.sync.aligned.m16n16.$count.trans{.$own}.b8 d:b32*, [a] "
           "@sm_100a @8.6",
           emitLoad),
    access("ldmatrix.sync.aligned.m16n16.$count.trans{.$own}.b8x16.$padded "
           "d:b32*, [a] @sm_100a @8.6",
           emitLoad),
    access("ldmatrix.sync.aligned.m8n16.$count{.$own}.b8x16.$padded d:b32*, "
           "[a] @sm_100a @8.6",
           emitLoad),
    access("ldmatrix.sync.aligned.m8n16.$count{.$own}.s8.s4 d:b32*, [a] "
           "@sm_90a @9.4",
           emitLoadSigned),
    access("stmatrix.sync.aligned.m16n8.$count.trans{.$own}.b8 [a], b:b32* "
           "@sm_100a @8.6",
           emitStore),
};

constexpr Family ptxjit::kByteTilesFamily = {"Matrices of bytes", kRows, kSets};
