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

/// An sm_90 has no `mma` of 8-bit floats. It adds up half of the products from
/// zero, then the other half, and at last adds C with an ordinary rounding.
static Registers multiplyInTwoSteps(Emitter &e, ArrayRef<Value> a, Tiles b,
                                    ArrayRef<Value> c) {
  constexpr int64_t kLowHalf = 0xffff;
  // The halves are those of the words that the program gave.
  Value first = e.i32(kLowHalf);
  if (isSparse(e.opcode()))
    first = e.sub(e.bitAnd(ptx::LaneIdOp::create(e), 1), 1);
  Registers sums(c.size(), e.floatConstant(e.getF32Type(), 0));
  for (Value mask : {first, e.bitNot(first)}) {
    Value gaps = e.bitAnd(getSigns(e, b.type), e.bitNot(mask));
    auto part = llvm::map_to_vector(a, [&](Value word) {
      if (!isSparse(e.opcode()))
        word = dropNegativeZeros(e, word, b.type);
      return e.bitOr(e.bitAnd(word, mask), gaps);
    });
    ptx::MmaOp step = multiplyTiles(e, {e.type(kA), part}, b, sums);
    step.setMode(ptx::MmaMode::Sparse);
    sums = Registers(step.getD());
  }
  for (auto [sum, addend] : llvm::zip(sums, c))
    sum = arith::AddFOp::create(e, sum, addend);
  return sums;
}

static void emitProduct(Emitter &e, ArrayRef<Value> a) {
  SmallVector<Value> right = e.readVector('b');
  Tiles b{e.type(kB), right};
  Registers c = readSums(e, e.type(kC));
  writeSums(e, e.type(kD),
            addsExactly(e, b.type) && b.type.bits() == 8
                ? multiplyInTwoSteps(e, a, b, c)
                : Registers(multiplyTiles(e, {e.type(kA), a}, b, c).getD()));
}

static void emitDense(Emitter &e) { emitProduct(e, e.readVector('a')); }

static void emitSparse(Emitter &e) {
  emitProduct(e, spreadSparse(e, e.type(kA), e.readVector('a')));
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
    // An sm_90 uses ordinary instructions for this form, and adds C last.
    Value products = e.floatConstant(e.getF32Type(), 0);
    for (auto [lhs, rhs] : llvm::zip(a, b)) {
      Value fromRow = takeFrom(e, lhs, laneOf(row));
      products = math::FmaOp::create(
          e, fromRow, takeFrom(e, rhs, laneOf(column)), products);
    }
    d.push_back(arith::AddFOp::create(e, sum, products));
  }
  writeSums(e, e.type(kD), d);
}

static void emitFourfold(Emitter &e) { FourfoldProduct(e).emit(); }

static std::string checkProduct(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  MatrixShape shape(opcode);
  auto count = [&](TypeIndex index, unsigned elements) {
    return countRegisters(opcode.type(index),
                          isFourfold(opcode) ? 4 * elements : elements);
  };
  if (isFourfold(opcode) && opcode.type(kC).bits() > opcode.type(kD).bits())
    return "D cannot be .f16 where C is .f32";
  unsigned tiles = count(kA, shape.m * shape.k / (isSparse(opcode) ? 2 : 1));
  if (std::string problem = checkSelector(instruction, tiles); !problem.empty())
    return problem;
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
