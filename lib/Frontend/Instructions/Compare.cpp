//===- Compare.cpp - Integer comparison, and selection --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Compare.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace ptxjit;

Value ptxjit::compareIntegers(Emitter &e, StringRef op, Value a, Value b,
                              bool isSigned) {
  using P = Emitter::Predicate;
  P predicate = llvm::StringSwitch<P>(op)
                    .Case("eq", P::eq)
                    .Case("ne", P::ne)
                    .Cases({"lt", "lo"}, isSigned ? P::slt : P::ult)
                    .Cases({"le", "ls"}, isSigned ? P::sle : P::ule)
                    .Cases({"gt", "hi"}, isSigned ? P::sgt : P::ugt)
                    .Cases({"ge", "hs"}, isSigned ? P::sge : P::uge);
  return e.compare(predicate, a, b);
}

Value ptxjit::combineOutcome(Emitter &e, Value outcome) {
  if (!e.hasOperand('c'))
    return outcome;
  if (e.has("and"))
    return e.bitAnd(outcome, e.read('c'));
  return e.has("or") ? e.bitOr(outcome, e.read('c'))
                     : e.bitXor(outcome, e.read('c'));
}

void ptxjit::writePredicates(Emitter &e, Value first, Value second) {
  Value p = combineOutcome(e, first);
  if (e.hasOperand('q'))
    e.write('q', combineOutcome(e, second ? second : e.bitNot(first)));
  e.write('p', p);
}

Value ptxjit::encodeOutcome(Emitter &e, DataType type, Value outcome) {
  if (!type.isFloat())
    return e.resize(outcome, type.bits(), /*isSigned=*/true);
  const llvm::fltSemantics *format = &APFloat::IEEEsingle();
  if (type != DataType::F32)
    format = type == DataType::F16 ? &APFloat::IEEEhalf() : &APFloat::BFloat();
  int64_t one = APFloat::getOne(*format).bitcastToAPInt().getSExtValue();
  return e.select(outcome, e.constant(e.getType(type), one), 0);
}

static Value compareValues(Emitter &e, Value a, Value b) {
  // The comparison is the first modifier of every row.
  return compareIntegers(e, e.opcode().modifiers.front().word, a, b,
                         e.operand('a').type.isSigned());
}

static Value compareOperands(Emitter &e) {
  Value a = e.read('a');
  return compareValues(e, a, e.read('b'));
}

static void emitSetp(Emitter &e) { writePredicates(e, compareOperands(e)); }

static void emitSet(Emitter &e) {
  e.write('d',
          encodeOutcome(e, e.type(), combineOutcome(e, compareOperands(e))));
}

static void emitPackedSet(Emitter &e) {
  DataType element = e.type().element();
  SmallVector<Value> results = e.unpack(e.read('a'), element.bits());
  SmallVector<Value> others = e.unpack(e.read('b'), element.bits());
  for (auto [result, other] : llvm::zip_equal(results, others))
    result = encodeOutcome(e, element, compareValues(e, result, other));
  e.write('d', e.pack(results));
}

static void writeSelected(Emitter &e, Value condition) {
  Value a = e.read('a');
  e.write('d', e.select(condition, a, e.read('b')));
}

static void emitSelp(Emitter &e) { writeSelected(e, e.read('c')); }

static void emitSlct(Emitter &e) {
  writeSelected(e, e.compare(Emitter::Predicate::sge, e.read('c'), 0));
}

static constexpr ModifierSet kSets[] = {
    {"order", "lt|le|gt|ge"},       {"uorder", "lo|ls|hi|hs"},
    {"bool", "and|or|xor"},         {"result", "u32|s32|f32|f16|bf16"},
    {"value", "$bits|$int|$float"},
};

static constexpr Row kRows[] = {
    {"setp.eq|ne.$bits|$int p?{|q?}, a, b", emitSetp},
    {"setp.$order.$int p?{|q?}, a, b", emitSetp},
    {"setp.$uorder.$unsigned p?{|q?}, a, b", emitSetp},
    {"setp.eq|ne.$bool.$bits|$int p?{|q?}, a, b, {!}c:pred", emitSetp},
    {"setp.$order.$bool.$int p?{|q?}, a, b, {!}c:pred", emitSetp},
    {"setp.$uorder.$bool.$unsigned p?{|q?}, a, b, {!}c:pred", emitSetp},
    {"set.eq|ne.$result.$bits|$int d, a:T1, b:T1", emitSet},
    {"set.$order.$result.$int d, a:T1, b:T1", emitSet},
    {"set.$uorder.$result.$unsigned d, a:T1, b:T1", emitSet},
    {"set.eq|ne.$bool.$result.$bits|$int d, a:T1, b:T1, {!}c:pred", emitSet},
    {"set.$order.$bool.$result.$int d, a:T1, b:T1, {!}c:pred", emitSet},
    {"set.$uorder.$bool.$result.$unsigned d, a:T1, b:T1, {!}c:pred", emitSet},
    {"set.eq|ne|$order.u8x4|s8x4|u16x2|s16x2 d, a, b @sm_107f @9.4",
     emitPackedSet},
    {"set.$uorder.u8x4|u16x2 d, a, b @sm_107f @9.4", emitPackedSet},
    {"selp.$value d, a, b, {!}c:pred", emitSelp},
    {"slct.$value.s32 d, a, b, c:T1", emitSlct},
};

static constexpr Rule kRules[] = {
    {"set.f16 @sm_53 @4.2"},
    {"set.bf16 @sm_90 @7.8"},
};

constexpr Family ptxjit::kCompareFamily = {"Integer comparison, and selection",
                                           kRows, kSets, kRules};
