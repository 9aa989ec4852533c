//===- Bulk.cpp - Bulk and tensor copies ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime makes them, at once; see ABI/Bulk.h. In the rows, `s` is the end
// in shared memory and `a` the other.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/ABI/Bulk.h"
#include "Memory.h"

using namespace mlir;
using namespace ptxjit;
using abi::BulkSite;
using Route = BulkSite::Route;

static abi::BulkOp getOp(Emitter &e) {
  using Op = abi::BulkOp;
  return llvm::StringSwitch<Op>(e.modifier("op"))
      .Case("add", Op::Add)
      .Case("min", Op::Min)
      .Case("max", Op::Max)
      .Case("inc", Op::Inc)
      .Case("dec", Op::Dec)
      .Case("and", Op::And)
      .Case("or", Op::Or)
      .Case("xor", Op::Xor)
      .Default(Op::Copy);
}

static abi::ElementType getElementType(Emitter &e) {
  using Type = abi::ElementType;
  return llvm::StringSwitch<Type>(e.modifier("type"))
      .Cases({"b32", "u32"}, Type::U32)
      .Cases({"b64", "u64"}, Type::U64)
      .Case("s32", Type::S32)
      .Case("s64", Type::S64)
      .Case("f16", Type::F16)
      .Case("bf16", Type::BF16)
      // The manual has it flush subnormals, but an H100 does not.
      .Case("f32", Type::F32)
      .Case("f64", Type::F64)
      .Default(Type::U8);
}

static BulkSite::Mode getMode(const ast::Opcode &opcode) {
  if (opcode.has("tile::gather4") || opcode.has("tile::scatter4"))
    return BulkSite::Mode::FourRows;
  return opcode.has("im2col") || opcode.has("im2col_no_offs")
             ? BulkSite::Mode::Im2col
             : BulkSite::Mode::Tile;
}

/// 0 unless it copies a tensor.
static uint8_t getRank(const ast::Opcode &opcode) {
  StringRef rank = opcode.get("dim");
  return rank.empty() ? 0 : rank.front() - '0';
}

static Value readOffset(Emitter &e, char name) {
  return e.resize(e.address(name, ptx::Space::Shared).value, 64,
                  /*isSigned=*/true);
}

static Value readOr(Emitter &e, char name, uint64_t otherwise) {
  return e.hasOperand(name) ? e.resize(e.read(name), 64)
                            : e.i64(static_cast<int64_t>(otherwise));
}

/// The fields of `abi::BulkInputs`.
static SmallVector<Value> startInputs(Emitter &e, Route route) {
  BulkSite site = {route,
                   getOp(e),
                   getElementType(e),
                   getMode(e.opcode()),
                   getRank(e.opcode()),
                   e.currentInstruction().position.line};
  return {e.i64(std::bit_cast<int64_t>(site)), readOffset(e, 's'),
          e.hasOperand('m') ? readOffset(e, 'm') : e.i64(0),
          readOr(e, 'r', abi::BulkInputs::kOneBlock)};
}

template <Route Way>
static void emitLinear(Emitter &e) {
  SmallVector<Value> inputs = startInputs(e, Way);
  inputs.append({Way == Route::WithinCluster
                     ? readOffset(e, 'a')
                     : e.address('a', ptx::Space::Global).value,
                 readOr(e, 'n', 0), readOr(e, 'h', 0), readOr(e, 't', 0),
                 readOr(e, 'k', UINT16_MAX)});
  ptx::HostCallOp::create(e, abi::kBulkFunction, inputs, /*guard=*/nullptr);
}

template <Route Way>
static void emitTensor(Emitter &e) {
  SmallVector<Value> inputs = startInputs(e, Way);
  inputs.push_back(e.toGeneric(e.address('a', ptx::Space::Generic)));
  inputs.push_back(e.hasOperand('o') ? e.resize(e.pack(e.readVector('o')), 64)
                                     : e.i64(0));
  for (const ast::Operand &coordinate : e.operand('a').elements.back().elements)
    inputs.push_back(e.resize(e.read(coordinate), 64, /*isSigned=*/true));
  ptx::HostCallOp::create(e, abi::kTensorFunction, inputs, /*guard=*/nullptr);
}

static void emitCommit(Emitter &e) { e.noteForRaces(abi::Probe::CommitBulk); }

static void emitWait(Emitter &e) {
  e.noteForRaces(abi::Probe::AwaitBulk, e.read('n'));
}

static std::string checkCoordinates(const ast::Instruction &instruction) {
  unsigned rank = getRank(*instruction.opcode);
  BulkSite::Mode mode = getMode(*instruction.opcode);
  if (mode == BulkSite::Mode::Im2col && rank < 3)
    return "im2col needs a tensor of 3 or more dimensions";
  if (mode == BulkSite::Mode::FourRows && rank != 2)
    return "it needs a tensor of 2 dimensions";
  unsigned wanted = mode == BulkSite::Mode::FourRows ? 5 : rank;
  if (instruction.find('a')->elements.back().elements.size() != wanted)
    return "the number of coordinates must be " + std::to_string(wanted);
  if (const ast::Operand *offsets = instruction.find('o');
      offsets && std::max<size_t>(offsets->elements.size(), 1) != rank - 2)
    return "the number of offsets must be " + std::to_string(rank - 2);
  return {};
}

static std::string checkCopy(const ast::Instruction &instruction,
                             const ast::Module & /*module*/) {
  if (instruction.opcode->has("L2::cache_hint") != !!instruction.find('c'))
    return kHintNeedsPolicy.str();
  if (instruction.findConstant('n').value_or(0) % abi::kPieceBytes)
    return "the size must be a multiple of " + std::to_string(abi::kPieceBytes);
  return getRank(*instruction.opcode) ? checkCoordinates(instruction) : "";
}

static constexpr ModifierSet kSets[] = {
    {"done", "mbarrier::complete_tx::bytes"},
    {"to", "shared::cta|shared::cluster"},
    {"hint", "L2::cache_hint"},
    {"op", "add|min|max|inc|dec|and|or|xor"},
    {"type", "b32|b64|u32|u64|s32|s64|f16|bf16|f32|f64"},
    {"dim", "1d|2d|3d|4d|5d"},
    {"tile", "tile|tile::gather4"},
};

static constexpr Row copy(llvm::StringLiteral syntax, void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Branch, checkCopy};
}

#define LOAD(FORM, OPERANDS, EMIT)                                             \
  copy("cp.async.bulk" FORM ".$to.global.$done{.$hint} " OPERANDS              \
       "{, c:u64} @sm_90 @8.0",                                                \
       EMIT),                                                                  \
      copy("cp.async.bulk" FORM ".shared::cluster.global.$done.multicast::"    \
           "cluster{.$hint} " OPERANDS ", r:b16{, c:u64} @sm_90 @8.0",         \
           EMIT)

static constexpr Row kRows[] = {
    LOAD("", "[s], [a], n:u32, [m]", emitLinear<Route::Load>),
    copy("cp.async.bulk.shared::cta.global.$done{.$hint}.ignore_oob [s], [a], "
         "n:u32, h:u32, t:u32, [m]{, c:u64} @sm_90 @9.2",
         emitLinear<Route::Load>),
    copy("cp.async.bulk.shared::cluster.shared::cta.$done [s], [a], n:u32, [m] "
         "@sm_90 @8.0",
         emitLinear<Route::WithinCluster>),
    copy("cp.async.bulk.global.shared::cta.bulk_group{.$hint} [a], [s], "
         "n:u32{, c:u64} @sm_90 @8.0",
         emitLinear<Route::Store>),
    copy("cp.async.bulk.global.shared::cta.bulk_group.cp_mask [a], [s], n:u32, "
         "k:b16 @sm_100 @8.6",
         emitLinear<Route::Store>),
    copy("cp.async.bulk.global.shared::cta.bulk_group.$hint.cp_mask [a], [s], "
         "n:u32, c:u64, k:b16 @sm_100 @8.6",
         emitLinear<Route::Store>),
    copy("cp.reduce.async.bulk.shared::cluster.shared::cta.$done.$op.$type "
         "[s], [a], n:u32, [m] @sm_90 @8.0",
         emitLinear<Route::WithinCluster>),
    copy("cp.reduce.async.bulk.global.shared::cta.bulk_group{.$hint}.$op{."
         "noftz}.$type [a], [s], n:u32{, c:u64} @sm_90 @8.0",
         emitLinear<Route::Store>),
    LOAD(".tensor.$dim{.$tile}{.cta_group::1}", "[s], [a:tensor], [m]",
         emitTensor<Route::Load>),
    LOAD(".tensor.$dim.im2col{.cta_group::1}", "[s], [a:tensor], [m], o:u16*",
         emitTensor<Route::Load>),
    copy("cp.async.bulk.tensor.$dim.global.shared::cta{.tile|tile::scatter4|"
         "im2col_no_offs}.bulk_group{.$hint} [a:tensor], [s]{, c:u64} @sm_90 "
         "@8.0",
         emitTensor<Route::Store>),
    copy("cp.reduce.async.bulk.tensor.$dim.global.shared::cta.$op{.tile|im2col_"
         "no_offs}.bulk_group{.$hint} [a:tensor], [s]{, c:u64} @sm_90 @8.0",
         emitTensor<Route::Store>),
    copy("cp.async.bulk.prefetch.L2.global{.$hint} [a], n:u32{, c:u64} @sm_90 "
         "@8.0",
         emitNothing),
    copy("cp.async.bulk.prefetch.tensor.$dim.L2.global{.$tile}{.$hint} "
         "[a:tensor]{, c:u64} @sm_90 @8.0",
         emitNothing),
    copy("cp.async.bulk.prefetch.tensor.$dim.L2.global.im2col{.$hint} "
         "[a:tensor], o:u16*{, c:u64} @sm_90 @8.0",
         emitNothing),
    {"cp.async.bulk.commit_group @sm_90 @8.0", emitCommit},
    {"cp.async.bulk.wait_group{.read} n:imm @sm_90 @8.0", emitWait},
};

#undef LOAD

static constexpr llvm::StringLiteral kWrongType =
    "the operation does not take that type";

static constexpr llvm::StringLiteral kOnlyForSums =
    "'.noftz' is for sums of 16-bit floats";

static constexpr Rule kRules[] = {
    {"cp.shared::cta.global.$done @8.6"},
    {"cp.tile::gather4 @sm_100 @8.6"},
    {"cp.tile::scatter4|cta_group::1 @sm_100a @8.6"},
    {"cp.and|or|xor.~b32|b64|tensor", kWrongType},
    {"cp.inc|dec.~u32|tensor", kWrongType},
    {"cp.add.b32|b64|s64", kWrongType},
    {"cp.min|max.b32|b64|f32|f64", kWrongType},
    {"cp.$done.b64|s64|f16|bf16|f32|f64", kWrongType},
    {"cp.$done.min|max.u64", kWrongType},
    {"cp.add.f16|bf16.~noftz", "it needs '.noftz'"},
    {"cp.noftz.~add", kOnlyForSums},
    {"cp.noftz.~f16|bf16", kOnlyForSums},
};

constexpr Family ptxjit::kBulkFamily = {"Bulk and tensor copies", kRows, kSets,
                                        kRules};
