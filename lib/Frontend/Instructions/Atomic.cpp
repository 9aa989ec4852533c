//===- Atomic.cpp - Atomics and reductions in memory ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Floats.h"
#include "Memory.h"
#include "ptxjit/Dialect/PTX/Accesses.h"

using namespace mlir;
using namespace ptxjit;

static Value emitUpdate(Emitter &e, Emitter::Address place, unsigned width,
                        ValueRange inputs, Emitter::Update update) {
  return e.atomicUpdate(place.space, getOrdering(e, ptx::Ordering::Relaxed),
                        place.value, width, inputs, e.guard(), update);
}

static void emitInteger(Emitter &e) {
  auto [space, address] = e.address('a');
  e.write('d', ptx::AtomicOp::create(
                   e, space, getOrdering(e, ptx::Ordering::Relaxed), address,
                   e.findEnumerator<ptx::AtomicKind>().value(), e.read('b'),
                   e.guard()));
}

static void emitCompareAndSwap(Emitter &e) {
  e.write('d', emitUpdate(e, e.address('a'), e.type().bits(),
                          {e.read('b'), e.read('c')},
                          [](ptx::IntBuilder &b, Value old, ValueRange inputs) {
                            return b.select(b.eq(old, inputs[0]), inputs[1],
                                            old);
                          }));
}

static void emitWideExchange(Emitter &e) {
  e.write('d', emitUpdate(e, e.address('a'), e.type().bits(), e.read('b'),
                          [](ptx::IntBuilder &, Value, ValueRange inputs) {
                            return inputs[0];
                          }));
}

/// A NaN loses against a number.
static Value pickExtreme(ptx::IntBuilder &b, bool least, Value x, Value y) {
  Value both = least ? b.binary<arith::MinimumFOp>(x, y)
                     : b.binary<arith::MaximumFOp>(x, y);
  both = b.select(isNaN(b, y), x, both);
  return b.select(isNaN(b, x), y, both);
}

/// In global memory, a NaN does not become quiet.
static Value addDoublesAsGpu(ptx::IntBuilder &b, ptx::Space space, Value old,
                             Value term) {
  Value sum = calculateFloat(b, ptx::Arithmetic::Add, DataType::F64,
                             {term, old}, {.exact = true});
  if (space == ptx::Space::Shared)
    return sum;
  sum = b.select(isNaN(b, old), old, sum);
  return b.select(isNaN(b, term), term, sum);
}

static void emitFloat(Emitter &e) {
  DataType type = e.type();
  Emitter::Address place = e.address('a');
  // An `.f32` sum flushes subnormals in global memory, but not in shared.
  bool flushes = type == DataType::F32 && !e.has("noftz") &&
                 place.space != ptx::Space::Shared;
  Value isShared;
  if (flushes && place.space == ptx::Space::Generic)
    isShared = e.isInCluster(place.value);
  bool exact = getFloatMode(e, type).exact;
  auto update = [&](ptx::IntBuilder &b, Value old, ValueRange inputs) {
    std::array<Value, 2> operands = {
        b.bitcast(old, getScalarType(b.getContext(), type)), inputs[0]};
    if (!e.has("add"))
      return mapFloats(b, type, operands, {}, [&](ArrayRef<Value> values) {
        return pickExtreme(b, e.has("min"), values[0], values[1]);
      });
    if (exact && type == DataType::F64)
      return addDoublesAsGpu(b, place.space, operands[0], operands[1]);
    Value sum = calculateFloat(b, ptx::Arithmetic::Add, type, operands,
                               {.flush = flushes, .exact = exact});
    return isShared ? b.select(inputs[1],
                               calculateFloat(b, ptx::Arithmetic::Add, type,
                                              operands, {.exact = exact}),
                               sum)
                    : sum;
  };

  auto add = [&](Value value) -> Value {
    return ptx::AtomicOp::create(
        e, place.space, getOrdering(e, ptx::Ordering::Relaxed), place.value,
        ptx::AtomicKind::AddF, e.bits(value), e.guard());
  };
  // `ptx.atomic` leaves the bits of a NaN open.
  bool isPlainSum = !exact && !isShared && !e.has("noftz") &&
                    (type == DataType::F32 || type == DataType::F64);

  // Each element of a vector is atomic on its own.
  SmallVector<Value> values = e.readVector('b');
  for (auto [index, value] : llvm::enumerate(values)) {
    SmallVector<Value, 2> inputs{value};
    if (isShared)
      inputs.push_back(isShared);
    value = isPlainSum ? add(value)
                       : emitUpdate(e, place, type.bits(), inputs, update);
    if (index == 0 && values.size() > 1)
      ptx::setAlignment(value.getDefiningOp(), values.size() * type.bytes());
    place.value = e.add(place.value, type.bytes());
  }
  if (e.hasOperand('d') && !e.operand('d').is(ast::Operand::Kind::Sink))
    e.writeVector('d', values);
}

static constexpr ModifierSet kSets[] = {
    {"sem", "relaxed|acquire|release|acq_rel"},
    {"rsem", "relaxed|release"},
    {"space", "global|$shared"},
    {"half", "f16|f16x2|bf16|bf16x2"},
    {"hint", "L2::cache_hint"},
};

// `red` is `atom` without a result, and without the orderings that need one.
#define ATOM(FORM, OPERANDS, SINCE, EMIT)                                      \
  {"atom{.$sem}{.$scope}{.$space}{.$hint}" FORM " d:T0*v?, [a], " OPERANDS     \
   "{, h:u64} " SINCE,                                                         \
   EMIT}
#define ATOM_AND_RED(FORM, OPERANDS, SINCE, EMIT)                              \
  ATOM(FORM, OPERANDS, SINCE, EMIT), {                                         \
    "red{.$rsem}{.$scope}{.$space}{.$hint}" FORM " [a], " OPERANDS             \
    "{, h:u64} " SINCE,                                                        \
        EMIT                                                                   \
  }

static constexpr Row kRows[] = {
    ATOM_AND_RED(".and|or|xor.b32|b64", "b", "@sm_11", emitInteger),
    ATOM_AND_RED(".add.u32|s32|u64", "b", "@sm_11", emitInteger),
    ATOM_AND_RED(".inc|dec.u32", "b", "@sm_11", emitInteger),
    ATOM_AND_RED(".min|max.u32|s32|u64|s64", "b", "@sm_11", emitInteger),
    ATOM(".exch.b32|b64", "b", "@sm_11", emitInteger),
    ATOM(".exch.b128", "b", "@sm_90 @8.3", emitWideExchange),
    ATOM(".cas.$bits|b128", "b, c", "@sm_11", emitCompareAndSwap),
    ATOM_AND_RED(".add.f64", "b", "@sm_60 @5.0", emitFloat),
    ATOM_AND_RED(".add{.v2|v4}.f32", "b:T0*v", "@sm_20 @2.0", emitFloat),
    ATOM_AND_RED(".add.noftz{.v2|v4}.f32", "b:T0*v", "@sm_90 @9.4", emitFloat),
    ATOM_AND_RED(".add.noftz.$half", "b", "@sm_60 @6.2", emitFloat),
    ATOM_AND_RED(".add|min|max.noftz.v2|v4|v8.$half", "b:T0*v", "@sm_90 @8.1",
                 emitFloat),
};

#undef ATOM
#undef ATOM_AND_RED

static constexpr Rule kRules[] = {
    {".$shared|b64|u64 @sm_12"},
    {".$shared.b64|u64 @sm_20 @2.0"},
    {".and|or|xor|min|max.b64|u64|s64 @sm_32 @3.1"},
    {".$scope @sm_60 @5.0"},
    {".b16|f16 @sm_70 @6.3"},
    {".bf16|bf16x2 @sm_90 @7.8"},
    {".b128 @sm_90"},
    {".v2|v4 @sm_90 @8.1"},
    {".v2|v4|v8.$shared", "a vector is for global memory"},
    {".v8.f16x2|bf16x2", "it has at most 128 bits"},
    {".cas.$hint", "'.cas' takes no cache hint"},
    {".$hint", kHintNeedsPolicy, lacksOperand<'h'>},
    {".~$hint h", kHintNeedsPolicy},
};

constexpr Family ptxjit::kAtomicFamily = {"Atomics", kRows, kSets, kRules};
