//===- ConvertPacked.cpp - Conversions of packed floats -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bits.h"
#include "Frontend/Import/TinyFloats.h"

using namespace mlir;
using namespace ptxjit;

/// The values to convert, lowest first. Operands come highest first.
static SmallVector<Value> readValues(Emitter &e) {
  bool flush = e.has("scaled::n1::ue8m0");
  SmallVector<Value> operands = e.readVector('a');
  if (e.hasOperand('b'))
    operands.push_back(e.read('b'));
  SmallVector<Value> values;
  for (Value operand : llvm::reverse(operands))
    values.append(decodePacked(e, e.type(1), operand, flush));
  return values;
}

/// A scale multiplies what is widened, and divides what is narrowed.
static void applyScales(Emitter &e, MutableArrayRef<Value> values,
                        FloatMode mode) {
  Value scales = e.read('s');
  bool isShared = Emitter::widthOf(scales) == 8;
  bool divides = e.type(0).element().bits() < e.type(1).element().bits();
  for (auto [index, value] : llvm::enumerate(values)) {
    Value code =
        e.extractField(e.resize(scales, 32), isShared ? 0 : 8 * index, 8);
    // Each scale has an exact reciprocal, and the code of a NaN stays.
    if (divides)
      code = e.bitAnd(e.sub(0xfe, code), 0xff);
    // The product is exact unless it is far outside the narrow format's range.
    value = calculateFloat(e, ptx::Arithmetic::Mul, DataType::F32,
                           {value, decodeCode(e, DataType::UE8M0, code)},
                           {.rounding = mode.rounding});
  }
}

/// The 16 random bits of each element, lowest first. Of four elements, two at
/// a time share theirs, and the upper one reads them backwards.
static SmallVector<Value> readRandomBits(Emitter &e) {
  Value bits = e.read('r');
  if (e.type() == DataType::E2M1x4)
    bits = ptx::PermuteOp::create(e, bits, bits, e.i32(0x3120));
  Value lower = e.bitAnd(bits, 0xffff), upper = e.shr(bits, 16);
  // An f16 drops only 13 bits of an f32.
  if (e.type() == DataType::F16x2)
    return {e.bitAnd(e.shl(lower, 3), 0xffff),
            e.bitAnd(e.shl(upper, 3), 0xffff)};
  if (e.type() == DataType::BF16x2)
    return {lower, upper};
  Value reversed = reverseBits(e, bits);
  return {lower, e.shr(reversed, 16), upper, e.bitAnd(reversed, 0xffff)};
}

static void emitConvert(Emitter &e) {
  DataType to = e.type().element();
  FloatMode mode = getFloatMode(e, to);
  SmallVector<Value> values = readValues(e);
  if (e.hasOperand('s'))
    applyScales(e, values, mode);
  SmallVector<Value> randoms =
      e.has("rs") ? readRandomBits(e) : SmallVector<Value>(values.size());
  for (auto [value, random] : llvm::zip_equal(values, randoms))
    value = encodeCode(e, to, value, mode, random);
  e.write('d', packCodes(e, e.type(), values));
}

static constexpr ModifierSet kSets[] = {
    {"half", "f16x2|bf16x2"},
    {"fp8", "e4m3x2|e5m2x2"},
    {"tiny", "e2m1x2|e2m3x2|e3m2x2"},
    {"quad", "e2m1x4|e2m3x4|e3m2x4|e4m3x4|e5m2x4"},
    {"one", "scaled::n1::ue8m0"},
    {"each", "scaled::n2::ue8m0"},
};

static constexpr Row kRows[] = {
    {"cvt.rn|rz{.relu}{.satfinite}{.pzo}.$half.f32 d:T0+, a:T1+, b:T1+ @sm_80 "
     "@7.0",
     emitConvert},
    {"cvt.rs{.relu}{.satfinite}.$half.f32 d, a:T1, b:T1, r:b32 @sm_100a @8.7",
     emitConvert},
    {"cvt.rs{.relu}.satfinite.$quad.f32 d, a:T1*4, r:b32 @sm_100a @8.7",
     emitConvert},
    {"cvt.rn|rz.satfinite{.relu}{.pzo}{.$one}.$fp8|$tiny.f32 d:T0+, a:T1, "
     "b:T1{, s:b8} @sm_89 @7.8",
     emitConvert},
    {"cvt.rn|rz.satfinite{.relu}{.pzo}{.$one}.$fp8|$tiny.$half d:T0+, a:T1{, "
     "s:b8} @sm_89 @7.8",
     emitConvert},
    {"cvt.rn{.relu}.f16x2.$fp8|$tiny d, a:T1+ @sm_89 @7.8", emitConvert},
    {"cvt.rn{.relu}{.satfinite}{.$each}.bf16x2.$fp8|$tiny d, a:T1{, s:b16} "
     "@sm_100f @9.2",
     emitConvert},
    {"cvt.rz|rp{.satfinite}.ue8m0x2.f32 d, a:T1, b:T1 @sm_100a @8.6",
     emitConvert},
    {"cvt.rz|rp{.satfinite}.ue8m0x2.bf16x2 d, a:T1 @sm_100a @8.6", emitConvert},
    {"cvt.rn.bf16x2.ue8m0x2 d, a:T1 @sm_100a @8.6", emitConvert},
    {"cvt.rn|rz.satfinite{.relu}{.$each}.s2f6x2.f32 d, a:T1, b:T1{, s:b16} "
     "@sm_100a @9.1",
     emitConvert},
    {"cvt.rn|rz.satfinite{.relu}{.$each}.s2f6x2.bf16x2 d, a:T1{, s:b16} "
     "@sm_100a @9.1",
     emitConvert},
    {"cvt.rn{.relu}{.satfinite}{.$each}.bf16x2.s2f6x2 d, a:T1{, s:b16} "
     "@sm_100a @9.1",
     emitConvert},
    {"cvt.rn|rz|rp{.satfinite}{.$one}.ue5m3x2.f32 d, a:T1, b:T1{, s:b8} "
     "@sm_107f @9.4",
     emitConvert},
    {"cvt.rn|rz|rp{.satfinite}{.$one}.ue5m3x2.$half d, a:T1{, s:b8} @sm_107f "
     "@9.4",
     emitConvert},
    {"cvt.rn.f16x2.ue5m3x2 d, a:T1 @sm_107f @9.4", emitConvert},
    {"cvt.rn{.satfinite}{.$each}.bf16x2.ue5m3x2 d, a:T1{, s:b16} @sm_107f @9.4",
     emitConvert},
};

static bool isBeforeHopper(const ast::Instruction & /*instruction*/,
                           const ast::Module &module) {
  return module.target < 90;
}

static constexpr llvm::StringLiteral kScaleNeedsOperand =
    "'.scaled' and a scale operand go together";

static constexpr Rule kRules[] = {
    {"cvt.satfinite.f32.$half @8.1"},
    {"cvt.$fp8 @8.1", "", isBeforeHopper},
    {"cvt.$tiny @sm_100a @8.6"},
    {"cvt.satfinite.$tiny.f16x2 @9.1"},
    {"cvt.$fp8|$tiny.bf16x2 @sm_100f @9.1"},
    {"cvt.rz.$fp8|$tiny|s2f6x2 @sm_107f @9.4"},
    {"cvt.$one @sm_107f @9.4"},
    {"cvt.rp.$one", "with a scale, it rounds to nearest or to zero"},
    {"cvt.$one|$each", kScaleNeedsOperand, lacksOperand<'s'>},
    {"cvt.~$one|$each s", kScaleNeedsOperand},
    {"cvt.bf16x2|$fp8|$tiny", kNoWiderRegister, hasWiderRegister},
};

constexpr Family ptxjit::kConvertPackedFamily = {"Conversions of packed floats",
                                                 kRows, kSets, kRules};
