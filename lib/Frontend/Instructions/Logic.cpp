//===- Logic.cpp - Logic and shifts ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"

using namespace mlir;
using namespace ptxjit;

template <typename OpT>
static void emitBinary(Emitter &e) {
  Value a = e.read('a');
  e.write('d', e.binary<OpT>(a, e.read('b')));
}

static void emitNot(Emitter &e) { e.write('d', e.bitNot(e.read('a'))); }

static void emitCnot(Emitter &e) {
  e.write('d', e.resize(e.eq(e.read('a'), 0), e.type().bits()));
}

/// The function of `inputs` with this truth table, in which the first input
/// selects the upper half.
static Value applyTable(Emitter &e, unsigned table, ArrayRef<Value> inputs) {
  if (inputs.empty())
    return e.i32(table ? -1 : 0);
  unsigned half = 1U << (inputs.size() - 1);
  unsigned ones = (1U << half) - 1;
  unsigned low = table & ones;
  unsigned high = table >> half;
  auto rest = [&](unsigned part) {
    return applyTable(e, part, inputs.drop_front());
  };
  Value first = inputs.front();
  if (high == ones)
    return e.bitOr(first, rest(low));
  Value otherwise = rest(low);
  return e.bitXor(e.bitAnd(first, rest(low ^ high)), otherwise);
}

static void emitLop3(Emitter &e) {
  Value result = applyTable(e, e.operand('t').value & 0xff,
                            {e.read('a'), e.read('b'), e.read('c')});
  if (e.hasOperand('p')) {
    Value any = e.ne(result, 0);
    Value other = e.read('r');
    e.write('p', e.has("and") ? e.bitAnd(any, other) : e.bitOr(any, other));
  }
  e.write('d', result);
}

static void emitShl(Emitter &e) {
  Value a = e.read('a');
  e.write('d', e.shlClamped(a, e.read('b')));
}

static void emitShr(Emitter &e) {
  Value a = e.read('a');
  e.write('d', e.shrClamped(a, e.read('b'), e.type().isSigned()));
}

static void emitFunnelShift(Emitter &e) {
  Value low = e.read('a');
  Value high = e.read('b');
  Value amount = e.read('c');
  amount = e.has("clamp") ? e.min(amount, 32, /*isSigned=*/false)
                          : e.bitAnd(amount, 31);
  Value rest = e.sub(32, amount);
  bool left = e.has("l");
  Value upper = e.shlClamped(high, left ? amount : rest);
  e.write('d', e.bitOr(upper, e.shrClamped(low, left ? rest : amount)));
}

static constexpr Row kRows[] = {
    {"and.pred|$bits d, {!}a, {!}b", emitBinary<arith::AndIOp>},
    {"or.pred|$bits d, {!}a, {!}b", emitBinary<arith::OrIOp>},
    {"xor.pred|$bits d, {!}a, {!}b", emitBinary<arith::XOrIOp>},
    {"not.pred|$bits d, {!}a", emitNot},
    {"cnot.$bits d, a", emitCnot},
    {"lop3.b32 d, a, b, c, t:imm @sm_50 @4.3", emitLop3},
    {"lop3.and|or.b32 d?|p, a, b, c, t:imm, {!}r:pred @sm_70 @8.2", emitLop3},
    {"shl.$bits d, a, b:u32", emitShl},
    {"shr.$bits|$int d, a, b:u32", emitShr},
    {"shf.l|r.clamp|wrap.b32 d, a, b, c:u32 @sm_32 @3.1", emitFunnelShift},
};

static constexpr LooseSpelling kLooseSpellings[] = {
    {"cnot.pred", "not.pred"},
    {"shl.u16|s16", "shl.b16"},
    {"shl.u32|s32", "shl.b32"},
    {"shl.u64|s64", "shl.b64"},
};

constexpr Family ptxjit::kLogicFamily = {
    "Logic and shifts", kRows, {}, {}, kLooseSpellings};
