//===- FloatCompare.cpp - Tests of floating-point values ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Compare.h"
#include "Frontend/Import/Floats.h"

using namespace mlir;
using namespace ptxjit;
using arith::CmpFPredicate;

static CmpFPredicate getPredicate(StringRef word) {
  if (word == "num")
    return CmpFPredicate::ORD;
  if (word == "nan")
    return CmpFPredicate::UNO;
  // `lt` is arith's `olt`, and `ltu` its `ult`.
  std::string name = (word.consume_back("u") ? "u" : "o") + word.str();
  return arith::symbolizeCmpFPredicate(name).value_or(
      CmpFPredicate::AlwaysFalse);
}

/// The outcome for each element of `a` and `b`.
static SmallVector<Value, 2> compareElements(Emitter &e) {
  DataType type = e.operand('a').type;
  bool flush = getFloatMode(e, type).flush;
  SmallVector<Value> lhs = decodeFloats(e, type, e.read('a'), flush);
  SmallVector<Value> rhs = decodeFloats(e, type, e.read('b'), flush);
  SmallVector<Value, 2> outcomes;
  for (auto [a, b] : llvm::zip_equal(lhs, rhs))
    outcomes.push_back(
        arith::CmpFOp::create(e, getPredicate(e.modifier("cmp")), a, b));
  return outcomes;
}

static void emitSetp(Emitter &e) {
  SmallVector<Value, 2> outcomes = compareElements(e);
  writePredicates(e, outcomes.front(),
                  outcomes.size() == 2 ? outcomes.back() : Value());
}

static void emitSet(Emitter &e) {
  SmallVector<Value, 2> parts = compareElements(e);
  DataType to = e.type().element();
  if (parts.size() == 2 && to.isInteger())
    to = DataType::U16;
  for (Value &part : parts)
    part = encodeOutcome(e, to, combineOutcome(e, part));
  e.write('d', e.pack(parts));
}

static void emitSlct(Emitter &e) {
  Value c = decodeFloat(e, DataType::F32, e.read('c'),
                        getFloatMode(e, DataType::F32).flush);
  Value first = arith::CmpFOp::create(e, CmpFPredicate::OGE, c,
                                      e.constant(c.getType(), 0));
  Value a = e.read('a');
  e.write('d', e.select(first, a, e.read('b')));
}

static void emitTestp(Emitter &e) {
  Value size = math::AbsFOp::create(e, e.read('a'));
  auto compare = [&](CmpFPredicate predicate, double bound) -> Value {
    return arith::CmpFOp::create(e, predicate, size,
                                 e.floatConstant(size.getType(), bound));
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (e.has("number") || e.has("notanumber")) {
    e.write(
        'p',
        compare(e.has("number") ? CmpFPredicate::ORD : CmpFPredicate::UNO, 0));
    return;
  }
  if (e.has("finite") || e.has("infinite")) {
    e.write('p',
            compare(e.has("finite") ? CmpFPredicate::OLT : CmpFPredicate::OEQ,
                    kInfinity));
    return;
  }
  Value isSmall = compare(CmpFPredicate::OLT,
                          e.type() == DataType::F32 ? 0x1p-126 : 0x1p-1022);
  Value result = e.bitAnd(isSmall, compare(CmpFPredicate::OGT, 0));
  // Zero counts as normal.
  if (e.has("normal"))
    result = e.bitXor(result, compare(CmpFPredicate::OLT, kInfinity));
  e.write('p', result);
}

static std::string checkModifiers(const ast::Instruction &instruction,
                                  const ast::Module &) {
  const ast::Opcode &opcode = *instruction.opcode;
  if (opcode.get("bool").empty() == (instruction.find('c') != nullptr))
    return "a fourth operand and one of '.and', '.or' and '.xor' must be given "
           "together";
  if (opcode.has("ftz") &&
      (opcode.has("f64") || opcode.has("bf16") || opcode.has("bf16x2")))
    return "'.ftz' does not apply to .f64 or .bf16";
  const ast::Operand *second = instruction.find('q');
  if (second && opcode.type().bits() == 16 &&
      !second->is(ast::Operand::Kind::Sink))
    return "a comparison of 16-bit floats has one result";
  return {};
}

static constexpr Row checked(StringLiteral syntax, void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Blend, checkModifiers};
}

static constexpr Row kRows[] = {
    checked("setp.$cmp{.$bool}{.ftz}.$float p?{|q?}, a, b{, {!}c:pred}",
            emitSetp),
    checked("setp.$cmp{.$bool}{.ftz}.f16|bf16 p?{|q?}, a, b{, {!}c:pred}",
            emitSetp),
    checked("setp.$cmp{.$bool}{.ftz}.f16x2|bf16x2 p?{|q?}, a, b{, {!}c:pred}",
            emitSetp),
    checked("set.$cmp{.$bool}{.ftz}.$word|f16|bf16|f32.$float d, a:T1, b:T1{, "
            "{!}c:pred}",
            emitSet),
    checked("set.$cmp{.$bool}{.ftz}.$word|u16|s16|f16|bf16.f16 d, a:T1, b:T1{, "
            "{!}c:pred}",
            emitSet),
    checked(
        "set.$cmp{.$bool}.$word|u16|s16|bf16.bf16 d, a:T1, b:T1{, {!}c:pred}",
        emitSet),
    checked(
        "set.$cmp{.$bool}{.ftz}.$word|f16x2.f16x2 d, a:T1, b:T1{, {!}c:pred}",
        emitSet),
    checked("set.$cmp{.$bool}.$word|bf16x2.bf16x2 d, a:T1, b:T1{, {!}c:pred}",
            emitSet),
    {"slct{.ftz}.$bits|$int|$float.f32 d, a, b, c:f32", emitSlct},
    {"testp.$class.$float p, a @sm_20 @2.0", emitTestp},
};

static constexpr ModifierSet kSets[] = {
    {"cmp", "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"bool", "and|or|xor"},
    {"class", "finite|infinite|number|notanumber|normal|subnormal"},
};

// The unsigned comparisons have one meaning for floats.
static constexpr LooseSpelling kLooseSpellings[] = {
    {"setp.lo{.$bool}{.ftz}.$float", "setp.lt{.$bool}{.ftz}.$float"},
    {"setp.ls{.$bool}{.ftz}.$float", "setp.le{.$bool}{.ftz}.$float"},
    {"setp.hi{.$bool}{.ftz}.$float", "setp.gt{.$bool}{.ftz}.$float"},
    {"setp.hs{.$bool}{.ftz}.$float", "setp.ge{.$bool}{.ftz}.$float"},
};

static constexpr Rule kRules[] = {
    {".f16 @sm_53 @4.2"},
    {".bf16|bf16x2 @sm_90 @7.8"},
    {"set.$word|u16|s16.f16|f16x2 @6.5"},
};

constexpr Family ptxjit::kFloatCompareFamily = {
    "Floating-point comparisons", kRows, kSets, kRules, kLooseSpellings};
