//===- Integer.cpp - Integer arithmetic -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"

using namespace mlir;
using namespace ptxjit;

/// `a + b` or `a - b`, which `.sat` limits to the range of the type.
static Value accumulate(Emitter &e, Value a, Value b, bool subtract) {
  if (!e.has("sat"))
    return subtract ? e.sub(a, b) : e.add(a, b);
  unsigned width = Emitter::widthOf(a);
  bool isSigned = e.type().isSigned();
  a = e.resize(a, 2 * width, isSigned);
  b = e.resize(b, 2 * width, isSigned);
  return e.resize(
      e.saturate(subtract ? e.sub(a, b) : e.add(a, b), width, isSigned), width);
}

/// Writes `compute` of the operands, or of each pair of their elements.
static void emitElementwise(Emitter &e,
                            function_ref<Value(Value, Value)> compute) {
  unsigned width = e.type().element().bits();
  SmallVector<Value> results = e.unpack(e.read('a'), width);
  SmallVector<Value> others = e.unpack(e.read('b'), width);
  for (auto [result, other] : llvm::zip(results, others))
    result = compute(result, other);
  e.write('d', e.pack(results));
}

static void emitAddOrSub(Emitter &e) {
  emitElementwise(e, [&](Value a, Value b) {
    return accumulate(e, a, b, e.mnemonic() == "sub");
  });
}

static void emitMinOrMax(Emitter &e) {
  bool isSigned = e.type().isSigned();
  emitElementwise(e, [&](Value a, Value b) {
    Value result =
        e.mnemonic() == "min" ? e.min(a, b, isSigned) : e.max(a, b, isSigned);
    return e.has("relu") ? e.max(result, 0, isSigned) : result;
  });
}

/// The part of `a * b` that the modifiers ask for.
static Value multiply(Emitter &e) {
  bool isSigned = e.type().isSigned();
  bool is24 = e.mnemonic().ends_with("24");
  unsigned width = e.type().bits();
  if (width == 64 && e.has("hi")) {
    // A vector has no lanes of 128 bits.
    Value a = e.read('a');
    SmallVector<Value, 2> halves;
    if (isSigned)
      e.createOrFold<arith::MulSIExtendedOp>(halves, a, e.read('b'));
    else
      e.createOrFold<arith::MulUIExtendedOp>(halves, a, e.read('b'));
    return halves.back();
  }
  auto factor = [&](char name) {
    Value value = e.read(name);
    if (is24)
      value = isSigned ? e.shr(e.shl(value, 8), 8, isSigned)
                       : e.bitAnd(value, 0xffffff);
    return e.has("lo") ? value : e.resize(value, 2 * width, isSigned);
  };
  Value a = factor('a');
  Value product = e.mul(a, factor('b'));
  return e.has("hi") ? e.resize(e.shr(product, is24 ? 16 : width), width)
                     : product;
}

static void emitMul(Emitter &e) { e.write('d', multiply(e)); }

static void emitMad(Emitter &e) {
  Value product = multiply(e);
  e.write('d', accumulate(e, product, e.read('c'), /*subtract=*/false));
}

static void emitSad(Emitter &e) {
  Value a = e.read('a');
  Value b = e.read('b');
  Value larger = e.max(a, b, e.type().isSigned());
  Value difference = e.sub(larger, e.min(a, b, e.type().isSigned()));
  e.write('d', e.add(difference, e.read('c')));
}

/// A zero divisor gives all ones, as on the GPU.
template <typename SignedOpT, typename UnsignedOpT>
static void emitDivision(Emitter &e) {
  Value a = e.read('a');
  Value b = e.read('b');
  Value byZero = e.eq(b, 0);
  Value result;
  if (e.type().isSigned()) {
    // The most negative number over -1 would overflow. The test leaves `a` out,
    // so that a divisor which threads share stays shared.
    Value negates = e.eq(b, -1);
    result = e.binary<SignedOpT>(a, e.select(e.bitOr(negates, byZero), 1, b));
    if (std::is_same_v<SignedOpT, arith::DivSIOp>)
      result = e.mul(result, e.select(negates, b, 1));
  } else {
    result = e.binary<UnsignedOpT>(a, e.select(byZero, 1, b));
  }
  e.write('d', e.select(byZero, -1, result));
}

static void emitNeg(Emitter &e) {
  SmallVector<Value> parts = e.unpack(e.read('a'), e.type().element().bits());
  for (Value &part : parts)
    part = e.sub(0, part);
  e.write('d', e.pack(parts));
}

static void emitAbs(Emitter &e) {
  Value a = e.read('a');
  e.write('d', e.max(a, e.sub(0, a), /*isSigned=*/true));
}

static void emitDp4a(Emitter &e) {
  Value a = e.read('a');
  Value b = e.read('b');
  e.write('d', ptx::DotOp::create(e, a, b, e.read('c'), e.type(0).isSigned(),
                                  e.type(1).isSigned()));
}

static void emitDp2a(Emitter &e) {
  Value a = e.read('a');
  Value b = e.read('b');
  Value sum = e.read('c');
  unsigned byte = e.has("hi") ? 2 : 0;
  for (unsigned at = 0; at < 32; at += 16, ++byte) {
    Value factor = e.extractField(a, at, 16, e.type(0).isSigned());
    sum = e.add(sum, e.mul(factor, e.extractField(b, 8 * byte, 8,
                                                  e.type(1).isSigned())));
  }
  e.write('d', sum);
}

/// Adds or subtracts. A mnemonic that ends in `c` takes the carry, and `.cc`
/// gives it. A GPU subtracts by adding the complement, so the flag is the
/// opposite of a borrow. nvcc's 128-bit division relies on that.
static void emitCarrying(Emitter &e) {
  bool subtract = e.mnemonic().starts_with("sub");
  bool multiplies = e.hasOperand('c');
  Value result = multiplies ? multiply(e) : e.read('a');
  SmallVector<Value, 2> terms{e.read(multiplies ? 'c' : 'b')};
  auto orient = [&](Value flag) { return subtract ? e.bitNot(flag) : flag; };
  if (e.mnemonic().ends_with("c"))
    terms.push_back(e.resize(orient(e.readCarry()), e.type().bits()));
  Value carry = e.i1(false);
  for (Value term : terms) {
    Value before = std::exchange(result, accumulate(e, result, term, subtract));
    if (e.has("cc"))
      carry = e.bitOr(
          e.less(subtract ? before : result, term, /*isSigned=*/false), carry);
  }
  if (e.has("cc"))
    e.writeCarry(orient(carry));
  e.write('d', result);
}

static void emitPack(Emitter &e) {
  DataType type = e.type();
  Value result = e.hasOperand('c') ? e.read('c') : e.i32(0);
  for (char name : {'a', 'b'}) {
    Value part = e.saturate(e.read(name), type.bits(), type.isSigned());
    part = e.extractField(part, 0, type.bits());
    result = e.bitOr(e.shl(result, type.bits()), part);
  }
  e.write('d', result);
}

static constexpr ModifierSet kSets[] = {
    {"narrow", "u16|u32|s16|s32"},
    {"long", "u32|u64|s32|s64"},
    {"pair", "u16x2|s16x2"},
    {"bytes", "u8x4|s8x4"},
};

static constexpr Row kRows[] = {
    {"add.$int|$pair d, a, b", emitAddOrSub},
    {"sub.$int d, a, b", emitAddOrSub},
    {"add|sub.sat.s32 d, a, b", emitAddOrSub},
    {"add.sat.u32|$pair d, a, b @sm_107f @9.2", emitAddOrSub},
    {"add|sub{.sat}.$bytes d, a, b", emitAddOrSub},
    {"mul.lo|hi.$int d, a, b", emitMul},
    {"mul.wide.$narrow d:wide, a, b", emitMul},
    {"mul24.lo|hi.$word d, a, b", emitMul},
    {"mad.lo|hi.$int d, a, b, c", emitMad},
    {"mad.wide.$narrow d:wide, a, b, c:wide", emitMad},
    {"mad24.lo|hi.$word d, a, b, c", emitMad},
    {"mad|mad24.hi.sat.s32 d, a, b, c", emitMad},
    {"sad.$int d, a, b, c", emitSad},
    {"div.$int d, a, b", emitDivision<arith::DivSIOp, arith::DivUIOp>},
    {"rem.$int d, a, b", emitDivision<arith::RemSIOp, arith::RemUIOp>},
    {"abs.$signed d, a", emitAbs},
    {"neg.$signed|s8x4 d, a", emitNeg},
    {"min|max.$int|$pair|$bytes d, a, b", emitMinOrMax},
    {"min|max.relu.s32|s16x2|s8x4 d, a, b @sm_90 @8.0", emitMinOrMax},
    {"dp4a.$word.$word d, a, b:T1, c @sm_61 @5.0", emitDp4a},
    {"dp2a.lo|hi.$word.$word d, a, b:T1, c @sm_61 @5.0", emitDp2a},
    {"add|sub.cc.$long d, a, b", emitCarrying},
    {"addc|subc{.cc}.$long d, a, b", emitCarrying},
    {"addc|subc.u16|s16 d, a, b", emitCarrying},
    {"addc|subc.sat.s32 d, a, b"},
    {"mad.lo|hi.cc.$long d, a, b, c @sm_20 @3.0", emitCarrying},
    {"madc.lo|hi{.cc}.$long d, a, b, c @sm_20 @3.0", emitCarrying},
    {"madc.lo.u16|s16 d, a, b, c @sm_20 @3.0", emitCarrying},
    {"madc.hi.u16|s16 d, a, b, c @sm_20 @3.0"},
    {"madc.hi.sat.s32 d, a, b, c @sm_20 @3.0"},
    {"cvt.pack.sat.u16|s16.s32 d:u32+, a:T1+, b:T1+ @sm_72 @6.5", emitPack},
    {"cvt.pack.sat.u2|s2|u4|s4|u8|s8.s32.b32 d:u32+, a:T1+, b:T1+, c:T2+ "
     "@sm_72 @6.5",
     emitPack},
};

static constexpr LooseSpelling kLooseSpellings[] = {
    {"mul|mad|mul24|mad24.$int", "mul|mad|mul24|mad24.lo.$int"},
};

static constexpr Rule kRules[] = {
    {".cc.u64|s64 @sm_20 @4.3"},
    {"cvt.u2|s2|u4|s4 @sm_75"},
};

constexpr Family ptxjit::kIntegerFamily = {"Integer arithmetic", kRows, kSets,
                                           kRules, kLooseSpellings};
