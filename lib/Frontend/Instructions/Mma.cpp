//===- Mma.cpp - mma, ldmatrix, stmatrix and movmatrix --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

#include "Frontend/Import/Floats.h"

using namespace mlir;
using namespace ptxjit;
using ptx::kLanesPerRow;

namespace {
/// The order of an instruction's types.
enum TypeIndex : uint8_t { kD, kA, kB, kC };
} // namespace

static Value takeFrom(Emitter &e, Value value, Value lane) {
  Value bits =
      ptx::ShuffleOp::create(e, e.i32(-1), e.bits(value), lane, nullptr);
  return e.bitcast(bits, value.getType());
}

/// Element `index` of the `values` of `lane`.
static Value takeFrom(Emitter &e, ArrayRef<Value> values, Value lane,
                      Value index) {
  if (std::optional<uint64_t> known = Emitter::asConstant(index))
    return takeFrom(e, values[*known], lane);
  Value result = takeFrom(e, values.front(), lane);
  for (size_t i = 1; i < values.size(); ++i)
    result = e.select(e.eq(index, i), takeFrom(e, values[i], lane), result);
  return result;
}

/// Whether a warp computes four separate products.
static bool isFourfold(const ast::Opcode &opcode) {
  return opcode.has("m8n8k4") && opcode.type(kA) == DataType::F16;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static void emitProduct(Emitter &e, ArrayRef<Value> a) {
  SmallVector<Value> b = e.readVector('b');
  Registers sums(multiplyTiles(e, {e.type(kA), a}, {e.type(kB), b},
                               readSums(e, e.type(kC))));
  writeSums(e, e.type(kD), sums);
}

static void emitDense(Emitter &e) { emitProduct(e, e.readVector('a')); }

/// Spreads the stored half of a sparse tile over one of the two that it stands
/// for. `indices` has four bits for each pair of stored `unit`-bit pieces,
/// which say where among four they belong. `absent` is a word of gaps.
static Value spreadTile(Emitter &e, Value stored, Value indices, unsigned unit,
                        unsigned half, Value absent) {
  Value lane = ptx::LaneIdOp::create(e);
  Value word = e.add(e.bitAnd(lane, kLanesPerRow - 1), half * kLanesPerRow);
  Value source = e.bitOr(e.bitAnd(lane, ~(kLanesPerRow - 1)), e.shr(word, 1));
  Value pair = takeFrom(e, stored, source), isOdd = e.bitAnd(word, 1);
  // Four 16-bit pieces take two words, and a stored word has two 8-bit pairs.
  Value first = unit == 16 ? e.mul(isOdd, 2) : e.i32(0);
  if (unit == 8)
    pair = e.shr(pair, e.mul(isOdd, 16));
  indices = e.shr(indices, e.mul(unit == 16 ? e.shr(word, 1) : word, 4));

  SmallVector<Value> pieces = e.unpack(absent, unit);
  for (auto [place, piece] : llvm::enumerate(pieces))
    for (unsigned i : {0, 1})
      piece = e.select(
          e.eq(e.bitAnd(e.shr(indices, 2 * i), 3), e.add(first, place)),
          e.resize(e.shr(pair, i * unit), unit), piece);
  return e.pack(pieces);
}

/// Turns -0, which would count as absent, into +0.
static Value dropNegativeZeros(Emitter &e, Value word, unsigned width) {
  SmallVector<Value> elements = e.unpack(word, width);
  for (Value &element : elements)
    element = e.select(e.eq(element, llvm::minIntN(width)), 0, element);
  return e.pack(elements);
}

static void emitSparse(Emitter &e) {
  DataType type = e.type(kA);
  SmallVector<Value> stored = e.readVector('a');
  Value absent = e.i32(0);
  if (type.isFloat()) {
    absent = e.pack(
        Registers(32 / type.bits(), e.constant(e.getIntegerType(type.bits()),
                                               llvm::minIntN(type.bits()))));
    for (Value &word : stored)
      word = dropNegativeZeros(e, word, type.bits());
  }

  // A row's indices are in one of its own lanes. For wide elements, the two
  // tiles of a column share that lane's word.
  unsigned unit = type.bits() >= 16 ? 16 : 8, tilesPerWord = unit / 8;
  Value metadata = e.read('e');
  Value firstLane =
      e.add(e.bitAnd(ptx::LaneIdOp::create(e), ~(kLanesPerRow - 1)),
            e.operand('f').value * int64_t(stored.size() / tilesPerWord));
  Registers dense(2 * stored.size());
  for (auto [tile, word] : llvm::enumerate(stored)) {
    Value indices =
        e.shr(takeFrom(e, metadata, e.add(firstLane, tile / tilesPerWord)),
              tile % tilesPerWord * 16);
    for (unsigned half : {0, 1})
      dense[(tile / 2 * 2 + half) * 2 + tile % 2] =
          spreadTile(e, word, indices, unit, half, absent);
  }
  emitProduct(e, dense);
}

namespace {

/// The f16 form of `m8n8k4`. Each product belongs to eight *members*: four
/// consecutive lanes, and the four that come 16 later.
class FourfoldProduct {
public:
  explicit FourfoldProduct(Emitter &e)
      : e(e), lane(ptx::LaneIdOp::create(e)),
        member(e.bitOr(e.bitAnd(lane, 3), e.bitAnd(e.shr(lane, 2), 4))) {}

  void emit();

private:
  Value laneOf(Value other) {
    return e.bitOr(e.bitAnd(lane, 12),
                   e.bitOr(e.bitAnd(other, 3), e.shl(e.bitAnd(other, 4), 2)));
  }
  Registers readLine(char name, bool isAlongK);

  Emitter &e;
  Value lane, member;
};

} // namespace

/// The row of A, or the column of B, that has this member's number.
Registers FourfoldProduct::readLine(char name, bool isAlongK) {
  Registers elements;
  for (Value pair : e.readVector(name))
    elements.append(decodeFloats(e, DataType::F16x2, pair));
  if (isAlongK)
    return elements;
  return llvm::map_to_vector<8>(llvm::seq(kLanesPerRow), [&](unsigned k) {
    return takeFrom(e, elements, laneOf(e.bitOr(e.bitAnd(member, 4), k)),
                    e.bitAnd(member, 3));
  });
}

void FourfoldProduct::emit() {
  Registers a = readLine('a', e.modifier("alayout") == "row");
  Registers b = readLine('b', e.modifier("blayout") == "col");
  Registers c = readSums(e, e.type(kC)), d;
  for (unsigned i : llvm::seq(c.size())) {
    Value row = member, column = e.i32(i);
    // With f32, a member has traded half of its row with another.
    if (e.type(kD) == DataType::F32) {
      row = e.bitOr(e.bitAnd(member, 5), i & 2);
      column = e.bitOr(e.bitAnd(member, 2), i & 5);
    }
    Value sum = c[i];
    if (e.type(kC) != e.type(kD))
      sum = takeFrom(e, {c[i & 5], c[i | 2]}, laneOf(row),
                     e.shr(e.bitAnd(member, 2), 1));
    for (auto [lhs, rhs] : llvm::zip(a, b)) {
      Value fromRow = takeFrom(e, lhs, laneOf(row));
      sum = math::FmaOp::create(e, fromRow, takeFrom(e, rhs, laneOf(column)),
                                sum);
    }
    d.push_back(sum);
  }
  writeSums(e, e.type(kD), d);
}

static void emitFourfold(Emitter &e) { FourfoldProduct(e).emit(); }

static std::string checkProduct(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  MatrixShape shape(opcode);
  const ast::Operand *selector = instruction.find('f');
  auto count = [&](TypeIndex index, unsigned elements) {
    return countRegisters(opcode.type(index),
                          isFourfold(opcode) ? 4 * elements : elements);
  };
  if (isFourfold(opcode) && opcode.type(kC).bits() > opcode.type(kD).bits())
    return "D cannot be .f16 where C is .f32";
  unsigned tiles = count(kA, shape.m * shape.k / (selector ? 2 : 1));
  unsigned choices = (opcode.type(kA).bits() >= 16 ? 8 : 4) / tiles;
  if (selector && uint64_t(selector->value) >= choices)
    return "the sparsity selector must be less than " + std::to_string(choices);
  return checkRegisterCounts(instruction,
                             {{'d', count(kD, shape.m * shape.n)},
                              {'a', tiles},
                              {'b', count(kB, shape.k * shape.n)},
                              {'c', count(kC, shape.m * shape.n)}});
}

//===----------------------------------------------------------------------===//
// Moving tiles
//===----------------------------------------------------------------------===//

static unsigned countTiles(const ast::Opcode &opcode) {
  return opcode.get("count").back() - '0';
}

static void emitLoad(Emitter &e) {
  SmallVector<Type> types(countTiles(e.opcode()), e.getI32Type());
  auto load =
      ptx::LoadTilesOp::create(e, types, toTileAddress(e, e.address('a')).value,
                               e.has("trans"), e.guard());
  e.writeVector('d', load.getTiles());
}

static void emitStore(Emitter &e) {
  Value address = toTileAddress(e, e.address('a')).value;
  ptx::StoreTilesOp::create(e, address, e.has("trans"), e.readVector('b'),
                            e.guard());
}

static std::string checkAccess(const ast::Instruction &instruction,
                               const ast::Module & /*module*/) {
  return checkRegisterCounts(instruction, {{instruction.find('d') ? 'd' : 'b',
                                            countTiles(*instruction.opcode)}});
}

static void emitTranspose(Emitter &e) {
  Value tile = e.read('a'), lane = ptx::LaneIdOp::create(e);
  Value row = e.shr(lane, 2);
  Value source = e.add(
      e.mul(e.bitAnd(lane, kLanesPerRow - 1), 2 * kLanesPerRow), e.shr(row, 1));
  Value shift = e.mul(e.bitAnd(row, 1), 16);
  auto fetch = [&](Value from) {
    return e.resize(e.shr(takeFrom(e, tile, from), shift), 16);
  };
  e.write('d', e.pack({fetch(source), fetch(e.add(source, kLanesPerRow))}));
}

static constexpr ModifierSet kSets[] = {
    {"alayout", "row|col"},
    {"blayout", "row|col"},
    {"sum", "f16|f32"},
    {"fp8", "e4m3|e5m2"},
    {"int8", "s8|u8"},
    {"int4", "s4|u4"},
    {"sp", "sp|sp::ordered_metadata"},
    {"count", "x1|x2|x4"},
};

// Shuffles take no guard, so a branch deals with it for all products.
static constexpr Row product(llvm::StringLiteral syntax,
                             void (*emit)(Emitter &) = emitDense) {
  return {syntax, emit, Guarding::Branch, checkProduct};
}

#define DENSE(SHAPES, TYPES, SINCE)                                            \
  product("mma.sync.aligned." SHAPES ".row.col" TYPES                          \
          " d:b32*, a:b32*, b:b32*, c:b32* " SINCE)
#define SPARSE(SHAPES, TYPES, SINCE)                                           \
  product("mma.$sp.sync.aligned." SHAPES ".row.col" TYPES                      \
          " d:b32*, a:b32*, b:b32*, c:b32*, e:b32, f:imm " SINCE,              \
          emitSparse)

static constexpr Row kRows[] = {
    product("mma.sync.aligned.m8n8k4.$alayout.$blayout.$sum.f16.f16.$sum "
            "d:b32*, a:b32*, b:b32*, c:b32* @sm_70 @6.4",
            emitFourfold),
    DENSE("m16n8k8|m16n8k16", ".$sum.f16.f16.$sum", "@sm_75 @6.5"),
    DENSE("m16n8k8|m16n8k16", ".f32.bf16.bf16.f32", "@sm_80 @7.0"),
    DENSE("m16n8k4|m16n8k8", ".f32.tf32.tf32.f32", "@sm_80 @7.0"),
    DENSE("m16n8k16|m16n8k32", ".$sum.$fp8.$fp8.$sum", "@sm_89 @8.4"),
    product("mma.sync.aligned.m8n8k4|m16n8k4|m16n8k8|m16n8k16.row.col{.rn|rz|"
            "rm|rp}.f64.f64.f64.f64 d:T0*, a:T0*, b:T0*, c:T0* @sm_80 @7.0"),
    DENSE("m8n8k16|m16n8k16|m16n8k32", "{.satfinite}.s32.$int8.$int8.s32",
          "@sm_75 @6.5"),
    DENSE("m8n8k32|m16n8k32|m16n8k64", "{.satfinite}.s32.$int4.$int4.s32",
          "@sm_75 @6.5"),
    DENSE("m8n8k128|m16n8k128|m16n8k256", ".s32.b1.b1.s32.and|xor.popc",
          "@sm_75 @7.0"),
    SPARSE("m16n8k16|m16n8k32", ".$sum.f16.f16.$sum", "@sm_80 @7.1"),
    SPARSE("m16n8k16|m16n8k32", ".f32.bf16.bf16.f32", "@sm_80 @7.1"),
    SPARSE("m16n8k8|m16n8k16", ".f32.tf32.tf32.f32", "@sm_80 @7.1"),
    SPARSE("m16n8k64", ".$sum.$fp8.$fp8.$sum", "@sm_89 @8.4"),
    SPARSE("m16n8k32|m16n8k64", "{.satfinite}.s32.$int8.$int8.s32",
           "@sm_80 @7.1"),
    SPARSE("m16n8k64|m16n8k128", "{.satfinite}.s32.$int4.$int4.s32",
           "@sm_80 @7.1"),
    {"ldmatrix.sync.aligned.m8n8.$count{.trans}{.shared|shared::cta}.b16 "
     "d:b32*, [a] @sm_75 @6.5",
     emitLoad, Guarding::Blend, checkAccess},
    {"stmatrix.sync.aligned.m8n8.$count{.trans}{.shared|shared::cta}.b16 [a], "
     "b:b32* @sm_90 @7.8",
     emitStore, Guarding::Blend, checkAccess},
    {"ldmatrix.sync.aligned.m8n8.$count{.trans}.b16 d:b32*, [a:b32] @sm_75 "
     "@6.5"},
    {"stmatrix.sync.aligned.m8n8.$count{.trans}.b16 [a:b32], b:b32* @sm_90 "
     "@7.8"},
    {"movmatrix.sync.aligned.m8n8.trans.b16 d:b32, a:b32 @sm_75 @7.8",
     emitTranspose, Guarding::Branch},
};

static bool mixesSums(const ast::Instruction &instruction,
                      const ast::Module & /*module*/) {
  return instruction.opcode->type(kC) != instruction.opcode->type(kD);
}

static constexpr Rule kRules[] = {
    {"mma.m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256 @sm_80 @7.0"},
    {"mma.and @sm_80 @7.1"},
    {"mma.f64.~m8n8k4 @sm_90 @7.8"},
    {"mma.$fp8.f16|m16n8k16 @8.7"},
    {"mma.sp::ordered_metadata @8.5"},
    {"mma.$sp.$fp8.f16", "its sums must be .f32"},
    {"mma.~m8n8k4", "C and D must have the same type", mixesSums},
    kFragmentRule,
};

constexpr Family ptxjit::kMmaFamily = {"Matrix products", kRows, kSets, kRules};
