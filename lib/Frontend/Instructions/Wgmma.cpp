//===- Wgmma.cpp - wgmma --------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each warp computes its own 16 rows, and does so at once. Its part of A is
// brought into registers here, negated and spread out, so `ptx.wgmma` has only
// one form.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "ptxjit/ABI/Barriers.h"
#include "ptxjit/Dialect/PTX/Utils/SharedFactor.h"

using namespace mlir;
using namespace ptxjit;
using ptx::kTileRows;

namespace {
/// The order of an instruction's types.
enum TypeIndex : uint8_t { kD, kA, kB };
} // namespace

/// Of a warp's part of A, as it is stored: two along M, and two along K.
static constexpr unsigned kStoredTiles = 4;

/// Reads the warp's part of A through the descriptor `s`.
static SmallVector<Value> loadLeft(Emitter &e) {
  Value descriptor = e.read('s');
  bool isTransposed = e.currentInstruction().findConstant('t') == 1;
  ptx::SharedFactor factor(e, ptx::SharedFactor::buildStart(e, descriptor),
                           descriptor, isTransposed);
  Value lane = ptx::LaneIdOp::create(e), tile = e.div(lane, kTileRows);
  Value warp = e.div(e.rem(ptx::ThreadIdOp::create(e), abi::kWarpgroupSize),
                     abi::kWarpSize);
  Value line = e.add(e.mul(warp, 2), e.rem(tile, 2));
  Value first = e.mul(e.div(tile, 2), kTileRows);
  Value row = factor.locate(e, line, e.add(first, e.rem(lane, kTileRows)));
  SmallVector<Type> types(kStoredTiles, e.getI32Type());
  return ptx::LoadTilesOp::create(e, types, row, isTransposed, e.guard())
      .getTiles();
}

static void emitProduct(Emitter &e) {
  const ast::Instruction &instruction = e.currentInstruction();
  DataType type = e.type(kA);
  SmallVector<Value> a = e.hasOperand('a') ? e.readVector('a') : loadLeft(e);
  if (instruction.findConstant('x') != instruction.findConstant('y'))
    for (Value &word : a)
      word = e.bitXor(word, getSigns(e, type));
  if (isSparse(e.opcode()))
    a = spreadSparse(e, type, a);

  Type sum =
      e.type(kD) == DataType::F32 ? Type(e.getF32Type()) : e.getI32Type();
  auto c = llvm::map_to_vector(
      e.readVector('d'), [&](Value value) { return e.bitcast(value, sum); });
  Value descriptor = e.read('b'), adds = e.read('c');
  auto product = ptx::WgmmaOp::create(
      e, ValueRange(c).getTypes(), getMode(e, type), addsExactly(e, type),
      getElement(type), a, getElement(e.type(kB)),
      instruction.findConstant('u') == 1,
      ptx::SharedFactor::buildStart(e, descriptor), descriptor, adds, c,
      e.guard());
  e.writeVector('d', product.getD());
}

static bool isSink(const ast::Operand &operand) {
  return operand.is(ast::Operand::Kind::Sink);
}

static std::string checkProduct(const ast::Instruction &instruction,
                                const ast::Module & /*module*/) {
  const ast::Opcode &opcode = *instruction.opcode;
  unsigned columns = MatrixShape(opcode).n;
  if (!opcode.type(kA).isFloat() && columns > 32 && columns % 16)
    return "with integers, an N above 32 must be a multiple of 16";
  if (llvm::any_of(instruction.find('d')->elements, isSink))
    return "the sums are read too, so none can be '_'";
  for (char name : {'x', 'y'})
    if (const ast::Operand *scale = instruction.find(name))
      if (int32_t(scale->value) != 1 && int32_t(scale->value) != -1)
        return "a factor's scale must be 1 or -1";
  if (instruction.findConstant('t') > 1 || instruction.findConstant('u') > 1)
    return "whether to transpose a factor must be 0 or 1";
  if (std::string problem = checkSelector(instruction, kStoredTiles);
      !problem.empty())
    return problem;
  return checkRegisterCounts(
      instruction,
      {{'d', countRegisters(opcode.type(kD), 2 * kTileRows * columns)}});
}

static void emitFence(Emitter &e) { ptx::WgmmaFenceOp::create(e, e.guard()); }

static void emitCommit(Emitter &e) {
  ptx::WgmmaCommitOp::create(e, e.guard());
  e.noteForRaces(abi::Probe::CommitProducts);
}

static void emitWait(Emitter &e) {
  ptx::WgmmaWaitOp::create(e, e.operand('n').value, e.guard());
  e.noteForRaces(abi::Probe::AwaitProducts, e.read('n'));
}

#define SHAPES(K)                                                              \
  "m64n8" K "|m64n16" K "|m64n24" K "|m64n32" K "|m64n40" K "|m64n48" K        \
  "|m64n56" K "|m64n64" K "|m64n72" K "|m64n80" K "|m64n88" K "|m64n96" K      \
  "|m64n104" K "|m64n112" K "|m64n120" K "|m64n128" K "|m64n136" K             \
  "|m64n144" K "|m64n152" K "|m64n160" K "|m64n168" K "|m64n176" K             \
  "|m64n184" K "|m64n192" K "|m64n200" K "|m64n208" K "|m64n216" K             \
  "|m64n224" K "|m64n232" K "|m64n240" K "|m64n248" K "|m64n256" K

static constexpr ModifierSet kSets[] = {
    {"k8", SHAPES("k8")},   {"k16", SHAPES("k16")},   {"k32", SHAPES("k32")},
    {"k64", SHAPES("k64")}, {"k256", SHAPES("k256")}, {"sum", "f16|f32"},
    {"fp8", "e4m3|e5m2"},   {"int8", "s8|u8"},
};

// `TAIL` is what follows the descriptors, up to where the two forms differ.
#define PRODUCT(FORM, TAIL, FROM_SHARED, FROM_REGISTERS, SINCE)                \
  {"wgmma.mma_async" FORM " d:b32*, s:b64, b:b64, " TAIL FROM_SHARED SINCE,    \
   emitProduct, Guarding::Branch, checkProduct},                               \
  {                                                                            \
    "wgmma.mma_async" FORM                                                     \
    " d:b32*, a:b32*4, b:b64, " TAIL FROM_REGISTERS SINCE,                     \
        emitProduct, Guarding::Branch, checkProduct                            \
  }
#define DENSE(FORM, SCALES, FROM_SHARED, FROM_REGISTERS)                       \
  PRODUCT(".sync{.aligned}." FORM, "{!}c:pred" SCALES, FROM_SHARED,            \
          FROM_REGISTERS, " @sm_90a @8.0")
#define SPARSE(FORM, SCALES, FROM_SHARED, FROM_REGISTERS)                      \
  PRODUCT(".sp.sync{.aligned}." FORM, "e:b32, f:imm, {!}c:pred" SCALES,        \
          FROM_SHARED, FROM_REGISTERS, " @sm_90a @8.2")
#define INTEGERS(KIND, FORM) KIND(FORM, "", "", "")
#define FLOATS(KIND, FORM) KIND(FORM, ", x:imm, y:imm", "", "")
#define HALVES(KIND, FORM)                                                     \
  KIND(FORM, ", x:imm, y:imm", ", t:imm, u:imm", ", u:imm")

static constexpr Row kRows[] = {
    HALVES(DENSE, "$k16.$sum.f16.f16"),
    HALVES(DENSE, "$k16.f32.bf16.bf16"),
    FLOATS(DENSE, "$k8.f32.tf32.tf32"),
    FLOATS(DENSE, "$k32.$sum.$fp8.$fp8"),
    INTEGERS(DENSE, "$k32{.satfinite}.s32.$int8.$int8"),
    INTEGERS(DENSE, "$k256.s32.b1.b1.and.popc"),
    HALVES(SPARSE, "$k32.$sum.f16.f16"),
    HALVES(SPARSE, "$k32.f32.bf16.bf16"),
    FLOATS(SPARSE, "$k16.f32.tf32.tf32"),
    FLOATS(SPARSE, "$k64.$sum.$fp8.$fp8"),
    INTEGERS(SPARSE, "$k64{.satfinite}.s32.$int8.$int8"),
    {"wgmma.fence.sync{.aligned} @sm_90a @8.0", emitFence},
    {"wgmma.commit_group.sync{.aligned} @sm_90a @8.0", emitCommit},
    {"wgmma.wait_group.sync{.aligned} n:imm @sm_90a @8.0", emitWait},
};

static constexpr Rule kRules[] = {
    {"wgmma.s8.u8 @8.4"},
    {"wgmma.wait_group", "the number of groups cannot be negative",
     isConstantOutside<'n', 0, INT32_MAX>},
    kFragmentRule,
};

constexpr Family ptxjit::kWgmmaFamily = {"Matrix products of a warpgroup",
                                         kRows, kSets, kRules};
