//===- FloatArithmetic.cpp - Floating-point arithmetic --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"
#include "Frontend/Import/ExactFloats.h"
#include "Frontend/Import/KernelImporter.h"

#include "ptxjit/Dialect/PTX/Utils/Expr.h"

using namespace mlir;
using namespace ptxjit;
using arith::CmpFPredicate;
using ptx::ApproxFunction;
using ptx::Arithmetic;

static SmallVector<Value, 3> readSources(Emitter &e) {
  SmallVector<Value, 3> values;
  for (char name : {'a', 'b', 'c'})
    if (e.hasOperand(name))
      values.push_back(e.read(name));
  return values;
}

static void writeCalculated(Emitter &e, Arithmetic kind,
                            ArrayRef<Value> operands) {
  e.write('d', calculateFloat(e, kind, e.type(), operands,
                              getFloatMode(e, e.type())));
}

static void writeMapped(Emitter &e,
                        function_ref<Value(ArrayRef<Value>)> compute) {
  e.write('d', mapFloats(e, e.type(), readSources(e), getFloatMode(e, e.type()),
                         compute));
}

/// The sign bit of each element of a type that is held in an integer.
static int64_t getSigns(DataType type) {
  return APInt::getSplat(type.bits(), APInt::getSignMask(type.element().bits()))
      .getSExtValue();
}

static Value negate(Emitter &e, Value value) {
  if (isa<FloatType>(value.getType()))
    return e.createOrFold<arith::NegFOp>(value);
  return e.bitXor(value, getSigns(e.type()));
}

template <Arithmetic kKind>
static void emitArithmetic(Emitter &e) {
  writeCalculated(e, kKind, readSources(e));
}

static void emitSub(Emitter &e) {
  FloatMode mode = getFloatMode(e, e.type());
  if (mode.exact || mode.rounding != ptx::Rounding::Nearest ||
      e.type().element().bits() == 16) {
    Value a = e.read('a');
    writeCalculated(e, Arithmetic::Add, {a, negate(e, e.read('b'))});
    return;
  }
  auto flags = mode.contract ? arith::FastMathFlags::contract
                             : arith::FastMathFlags::none;
  writeMapped(e, [&](ArrayRef<Value> x) {
    return arith::SubFOp::create(e, x[0], x[1], flags);
  });
}

/// The FMAD of sm_1x cuts its product to the digits of an f32, but keeps the
/// exponent. With a zero addend, it is a `mul` and an `add`.
static Value calculateFmad(Emitter &e, ArrayRef<Value> x) {
  auto widen = [&](Value value) -> Value {
    return arith::ExtFOp::create(e, e.getF64Type(), value);
  };
  constexpr int64_t kSingleDigits = -(int64_t{1} << 29);
  Value exact = arith::MulFOp::create(e, widen(x[0]), widen(x[1]));
  Value cut = e.bitcast(e.bitAnd(e.bits(exact), kSingleDigits), e.getF64Type());
  Value rounded =
      flushSubnormal(e, DataType::F32, arith::MulFOp::create(e, x[0], x[1]));
  Value addsZero = arith::CmpFOp::create(e, CmpFPredicate::OEQ, x[2],
                                         e.constant(x[2].getType(), 0));
  // An f64 has over twice the digits of either term, so rounding the sum twice
  // does no harm.
  return arith::AddFOp::create(e, e.select(addsZero, widen(rounded), cut),
                               widen(x[2]));
}

static void emitSingleMad(Emitter &e) {
  if (e.mnemonic() == "mad" && e.has("rn") && e.kernel().truncatesMad())
    writeMapped(e, [&](ArrayRef<Value> x) { return calculateFmad(e, x); });
  else
    emitArithmetic<Arithmetic::Fma>(e);
}

static void emitRcp(Emitter &e) {
  Value a = e.read('a');
  FloatMode mode = getFloatMode(e, e.type());
  // NVIDIA's assembler takes `.ftz` with a rounded f64, and ignores it.
  mode.flush &= e.type() == DataType::F32;
  e.write('d', calculateFloat(e, Arithmetic::Div, e.type(),
                              {e.floatConstant(a.getType(), 1), a}, mode));
}

static void emitSignChange(Emitter &e) {
  Value operand = e.read('a'), value = operand;
  FloatMode mode = getFloatMode(e, e.type());
  // Settling the NaN of a half flushes it too.
  if (mode.flush && !(mode.exact && e.type().element().bits() == 16))
    value = mapFloats(e, e.type(), value, mode,
                      [](ArrayRef<Value> x) { return x[0]; });
  if (e.mnemonic() == "neg")
    value = negate(e, value);
  else if (isa<FloatType>(value.getType()))
    value = math::AbsFOp::create(e, value);
  else
    value = e.bitAnd(value, ~getSigns(e.type()));
  if (mode.exact)
    value = settleNaN(e, e.type(), value, operand, mode.flush);
  e.write('d', value);
}

static void emitCopySign(Emitter &e) {
  Value sign = e.read('a');
  e.write('d', math::CopySignOp::create(e, e.read('b'), sign));
}

static void emitExtremum(Emitter &e) {
  auto choose = [&](Value a, Value b) -> Value {
    if (e.mnemonic() == "min")
      return ptx::MinOp::create(e, a, b);
    return ptx::MaxOp::create(e, a, b);
  };
  writeMapped(e, [&](ArrayRef<Value> x) -> Value {
    auto getNaN = [&] { return e.constant(x[0].getType(), 0x7fffffff); };
    Value result;
    if (e.has("xorsign")) {
      Value a = math::AbsFOp::create(e, x[0]);
      Value size = choose(a, math::AbsFOp::create(e, x[1]));
      Value sign = e.bits(x[0]);
      sign = e.bitcast(e.bitXor(sign, e.bits(x[1])), size.getType());
      result = math::CopySignOp::create(e, size, sign);
      result = e.select(isNaN(e, size), getNaN(), result);
    } else {
      for (Value value : x) {
        if (e.has("abs"))
          value = math::AbsFOp::create(e, value);
        result = result ? choose(result, value) : value;
      }
    }
    if (e.kernel().getOptions().exact && e.type().element().bits() > 16)
      result = settleNaN(e, e.type(), result, x.back());
    if (!e.has("NaN"))
      return result;
    Value anyNaN = arith::CmpFOp::create(e, CmpFPredicate::UNO, x[0], x[1]);
    if (x.size() == 3)
      anyNaN = e.bitOr(anyNaN, isNaN(e, x[2]));
    return e.select(anyNaN, getNaN(), result);
  });
}

static void emitApproximateDiv(Emitter &e) {
  FloatMode mode = getFloatMode(e, e.type());
  Value a = e.read('a'), b = e.read('b');
  if (mode.exact)
    return e.write('d', divideAsGpu(e, a, b, e.has("full"), mode.flush));
  if (e.has("full"))
    return writeCalculated(e, Arithmetic::Div, {a, b});
  // A GPU multiplies by the reciprocal, which it flushes.
  b = decodeFloat(e, e.type(), b, mode.flush);
  Type type = b.getType();
  Value isHuge =
      arith::CmpFOp::create(e, CmpFPredicate::OGT, math::AbsFOp::create(e, b),
                            e.floatConstant(type, 0x1p126));
  Value infinite = arith::MulFOp::create(e, b, e.floatConstant(type, 4));
  writeCalculated(e, Arithmetic::Div, {a, e.select(isHuge, infinite, b)});
}

template <ApproxFunction kFunction>
static void emitApprox(Emitter &e) {
  FloatMode mode = getFloatMode(e, e.type());
  // The op's own flushing costs less, and bf16 has the subnormals of f32.
  bool flush = std::exchange(mode.flush, false);
  // A GPU truncates the f32 to 16 bits, but that does not prevent an overflow.
  mode.rounding = ptx::Rounding::Zero;
  auto approximate = [&](ArrayRef<Value> inputs) {
    expand::Expr x(e, inputs[0]);
    if (kFunction == ApproxFunction::Ex2 && e.type().element() == DataType::F16)
      x = select(x >= 16, x.splat(128), x);
    return ptx::ApproxOp::create(e, kFunction, x, flush,
                                 /*exact=*/e.type() != DataType::F32);
  };
  e.write('d', mapFloats(e, e.type(), e.read('a'), mode, approximate));
}

/// The operand counts turns, of which the whole ones drop out exactly.
template <ApproxFunction kFunction>
static void emitOfTurns(Emitter &e) {
  Value turns = flushSubnormal(e, e.type(), e.read('a'));
  Value part =
      arith::SubFOp::create(e, turns, math::RoundEvenOp::create(e, turns));
  // The difference has lost the sign of a zero.
  Value zero = e.constant(turns.getType(), 0);
  part = e.select(arith::CmpFOp::create(e, CmpFPredicate::OEQ, turns, zero),
                  turns, part);
  Value angle = arith::MulFOp::create(
      e, part, e.floatConstant(part.getType(), 2 * llvm::numbers::pi));
  e.write('d', ptx::ApproxOp::create(e, kFunction, angle, /*ftz=*/true));
}

/// With `.ftz`, only the upper words of the operand and the result count.
static void emitDoubleApprox(Emitter &e) {
  if (e.kernel().getOptions().exact) {
    auto function = *ptx::symbolizeApproxFunction(e.mnemonic());
    return e.write('d', e.has("ftz")
                            ? approximateUpperWord(e, function, e.read('a'))
                            : refineReciprocalRoot(e, e.read('a')));
  }
  Type type = e.getF64Type();
  auto keepUpperWord = [&](Value value, int64_t bias) {
    if (!e.has("ftz"))
      return value;
    Value bits = e.bitAnd(e.add(e.bits(value), bias), -(int64_t{1} << 32));
    return decodeFloat(e, DataType::F64, bits, /*flush=*/true);
  };
  Value value = keepUpperWord(e.read('a'), 0);
  if (e.mnemonic() == "rsqrt")
    value = math::SqrtOp::create(e, value);
  value = arith::DivFOp::create(e, e.floatConstant(type, 1), value);
  e.write('d', keepUpperWord(value, int64_t{1} << 31));
}

static std::string checkExtremum(const ast::Instruction &instruction,
                                 const ast::Module &) {
  if (instruction.opcode->has("xorsign") != instruction.opcode->has("abs"))
    return "'.xorsign' and '.abs' must be given together";
  return {};
}

static constexpr auto kAdd = emitArithmetic<Arithmetic::Add>;
static constexpr auto kMul = emitArithmetic<Arithmetic::Mul>;
static constexpr auto kFma = emitArithmetic<Arithmetic::Fma>;
static constexpr auto kDiv = emitArithmetic<Arithmetic::Div>;
static constexpr auto kSqrt = emitArithmetic<Arithmetic::Sqrt>;

static constexpr Row kRows[] = {
    {"add{.$rnd}{.ftz}{.sat}.f32 d, a, b", kAdd},
    {"add{.$rnd}{.ftz}.f32x2 d, a, b", kAdd},
    {"add{.$rnd}.f64 d, a, b", kAdd},
    {"add{.rn}{.ftz}{.sat}.$half d, a, b @sm_53 @4.2", kAdd},
    {"add{.rn}.$bfloat d, a, b @sm_90 @7.8", kAdd},
    {"sub{.$rnd}{.ftz}{.sat}.f32 d, a, b", emitSub},
    {"sub{.$rnd}{.ftz}.f32x2 d, a, b", emitSub},
    {"sub{.$rnd}.f64 d, a, b", emitSub},
    {"sub{.rn}{.ftz}{.sat}.$half d, a, b @sm_53 @4.2", emitSub},
    {"sub{.rn}.$bfloat d, a, b @sm_90 @7.8", emitSub},
    {"mul{.$rnd}{.ftz}{.sat}.f32 d, a, b", kMul},
    {"mul{.$rnd}{.ftz}.f32x2 d, a, b", kMul},
    {"mul{.$rnd}.f64 d, a, b", kMul},
    {"mul{.rn}{.ftz}{.sat}.$half d, a, b @sm_53 @4.2", kMul},
    {"mul{.rn}.$bfloat d, a, b @sm_90 @7.8", kMul},
    {"fma|mad.$rnd{.ftz}{.sat}.f32 d, a, b, c @sm_20 @2.0", emitSingleMad},
    {"fma.$rnd{.ftz}.f32x2 d, a, b, c", kFma},
    {"fma|mad.$rnd.f64 d, a, b, c", kFma},
    {"fma.rn{.ftz}{.sat|relu}.$half d, a, b, c @sm_53 @4.2", kFma},
    {"fma.rn{.relu}.$bfloat d, a, b, c", kFma},
    {"div.$rnd{.ftz}.f32 d, a, b", kDiv},
    {"div.approx|full{.ftz}.f32 d, a, b", emitApproximateDiv},
    {"div.$rnd.f64 d, a, b", kDiv},
    {"rcp.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Rcp>},
    {"rcp.$rnd{.ftz}.f32 d, a", emitRcp},
    {"rcp.$rnd{.ftz}.f64 d, a", emitRcp},
    {"rcp.approx.ftz.f64 d, a @sm_20 @2.1", emitDoubleApprox},
    {"sqrt.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Sqrt>},
    {"sqrt.$rnd{.ftz}.f32 d, a", kSqrt},
    {"sqrt.$rnd.f64 d, a", kSqrt},
    {"abs|neg{.ftz}.f32|$half d, a", emitSignChange},
    {"abs|neg.f64|$bfloat d, a", emitSignChange},
    {"copysign.$float d, a, b @sm_20 @2.0", emitCopySign},
    {"min|max{.ftz}{.NaN}{.xorsign}{.abs}.f32|$half d, a, b", emitExtremum,
     Guarding::Blend, checkExtremum},
    {"min|max{.NaN}{.xorsign}{.abs}.$bfloat d, a, b", emitExtremum,
     Guarding::Blend, checkExtremum},
    {"min|max{.ftz}{.NaN}{.abs}.f32 d, a, b, c @sm_100 @8.8", emitExtremum},
    {"min|max.f64 d, a, b", emitExtremum},
    {"rsqrt.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Rsqrt>},
    {"rsqrt.approx{.ftz}.f64 d, a", emitDoubleApprox},
    {"sin.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Sin>},
    {"cos.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Cos>},
    {"sin.approx.2pi.ftz.f32 d, a @9.5", emitOfTurns<ApproxFunction::Sin>},
    {"cos.approx.2pi.ftz.f32 d, a @9.5", emitOfTurns<ApproxFunction::Cos>},
    {"lg2.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Lg2>},
    {"ex2.approx{.ftz}.f32 d, a", emitApprox<ApproxFunction::Ex2>},
    {"ex2.approx.$half d, a @sm_75 @7.0", emitApprox<ApproxFunction::Ex2>},
    {"ex2.approx.ftz.$bfloat d, a @sm_90 @7.8",
     emitApprox<ApproxFunction::Ex2>},
    {"tanh.approx.f32|$half|$bfloat d, a @sm_75 @7.0",
     emitApprox<ApproxFunction::Tanh>},

    // The manual leaves these out, or does not say which NaN `.oob` looks for.
    {"fma.rz|rm|rp{.relu}.$bfloat d, a, b, c"},
    {"fma.rn.oob{.sat|relu}.$half d, a, b, c @sm_90 @8.1"},
    {"fma.$rnd.oob{.relu}.$bfloat d, a, b, c @sm_90 @8.1"},
};

static constexpr ModifierSet kSets[] = {
    {"rnd", "rn|rz|rm|rp"},
    {"half", "f16|f16x2"},
    {"bfloat", "bf16|bf16x2"},
    {"function", "sin|cos|lg2|ex2"},
};

static bool predatesModifiers(const ast::Module &module) {
  return module.version < 14;
}

static bool allowsBareMad(const ast::Module &module) {
  return module.target < 20 || module.version < 32;
}

static constexpr LooseSpelling kLooseSpellings[] = {
    {"mad{.ftz}{.sat}.f32", "mad.rn{.ftz}{.sat}.f32", allowsBareMad},
    {"mad|div|rcp|sqrt.f64", "mad|div|rcp|sqrt.rn.f64", predatesModifiers},
    {"rsqrt.f64", "rsqrt.approx.f64", predatesModifiers},
    {"div|rcp|sqrt|rsqrt|$function.f32",
     "div|rcp|sqrt|rsqrt|$function.approx.ftz.f32", predatesModifiers},
    {"fma|mad{.ftz}{.sat}.$float", "fma|mad.rn{.ftz}{.sat}.$float"},
    {"div|rcp|sqrt{.ftz}.$float", "div|rcp|sqrt.rn{.ftz}.$float"},
    {"rsqrt|$function{.ftz}.$float", "rsqrt|$function.approx{.ftz}.$float"},
};

static constexpr Rule kRules[] = {
    {"add|sub|mul.rm|rp.f32 @sm_20"},
    {"div|rcp|sqrt.$rnd.f32 @sm_20"},
    {"div|rcp|sqrt.rz|rm|rp.f64 @sm_20"},
    {"rsqrt.ftz.f64 @sm_20 @4.0"},
    {"fma.relu @sm_80 @7.0"},
    {"neg.$half @sm_53 @6.0"},
    {"abs.$half @sm_53 @6.5"},
    {"min|max.NaN|$half @sm_80 @7.0"},
    {"min|max.xorsign @sm_86 @7.2"},
    {"tanh.$bfloat @sm_90 @7.8"},
    {"add|sub|mul|fma|mad.rm|rp.f64 @sm_13"},
};

constexpr Family ptxjit::kFloatArithmeticFamily = {
    "Floating-point arithmetic", kRows, kSets, kRules, kLooseSpellings};
