//===- Convert.cpp - Conversions between types ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"
#include "Frontend/Import/ExactFloats.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Rounding;

/// The mode for the source or the result. `.ftz` concerns only an f32.
static FloatMode getMode(Emitter &e, DataType type) {
  FloatMode mode = getFloatMode(e, type);
  // Up to PTX 1.4, a conversion to 64 bits flushed nothing by itself.
  bool isExempt =
      e.module().version <= 14 && e.type().bits() == 64 && !e.has("ftz");
  mode.flush &= type == DataType::F32 && !isExempt;
  return mode;
}

static Value readFloat(Emitter &e) {
  DataType from = e.type(1);
  return decodeFloat(e, from, e.read('a'), getMode(e, from).flush);
}

static Value roundToWhole(Emitter &e, Value value, Rounding rounding) {
  if (rounding == Rounding::Zero)
    return math::TruncOp::create(e, value);
  if (rounding == Rounding::Down)
    return math::FloorOp::create(e, value);
  if (rounding == Rounding::Up)
    return math::CeilOp::create(e, value);
  return math::RoundEvenOp::create(e, value);
}

static bool exceedsAbove(DataType from, DataType to) {
  return from.bits() - from.isSigned() > to.bits() - to.isSigned();
}

static bool exceedsBelow(DataType from, DataType to) {
  return from.isSigned() && (!to.isSigned() || from.bits() > to.bits());
}

static void emitIntegerToInteger(Emitter &e) {
  DataType to = e.type(0);
  DataType from = e.type(1);
  Value value = e.read('a');
  if (e.has("sat") && exceedsBelow(from, to))
    value = e.max(value, to.isSigned() ? llvm::minIntN(to.bits()) : 0,
                  /*isSigned=*/true);
  if (e.has("sat") && exceedsAbove(from, to))
    value = e.min(value, llvm::maxUIntN(to.bits() - to.isSigned()),
                  from.isSigned());
  e.write('d', e.resize(value, to.bits(), from.isSigned()));
}

static void emitFloatToInteger(Emitter &e) {
  DataType to = e.type(0);
  Value source = readFloat(e);
  Rounding rounding = getMode(e, to).rounding;
  Value whole =
      rounding == Rounding::Zero ? source : roundToWhole(e, source, rounding);
  Value result =
      ptx::ToIntegerOp::create(e, e.getType(to), whole, to.isSigned());
  // Where either type has 64 bits, a NaN sets just the highest bit.
  if (to.bits() == 64 || e.type(1).bits() == 64)
    result = e.select(isNaN(e, source), llvm::minIntN(to.bits()), result);
  e.write('d', result);
}

static void emitIntegerToFloat(Emitter &e) {
  DataType to = e.type(0);
  DataType from = e.type(1);
  FloatMode mode = getMode(e, to);
  // No integer is subnormal.
  mode.flush = false;
  Type type = to == DataType::F64 ? Type(e.getF64Type()) : e.getF32Type();
  Rounding rounding = to.bits() == 16 ? Rounding::Odd : mode.rounding;
  bool isExact = from.bits() < type.getIntOrFloatBitWidth();

  Value value = e.read('a');
  if (!isExact && rounding != Rounding::Nearest)
    value = ptx::ToFloatOp::create(e, type, rounding, value, from.isSigned());
  else if (from.isSigned())
    value = arith::SIToFPOp::create(e, type, value);
  else
    value = arith::UIToFPOp::create(e, type, value);
  e.write('d', encodeFloat(e, to, value, mode));
}

static void emitFloatToFloat(Emitter &e) {
  DataType to = e.type(0);
  DataType from = e.type(1);
  FloatMode mode = getMode(e, to);
  // On the way to an f16, a GPU ignores `.ftz`.
  bool flush = getMode(e, from).flush && !(mode.exact && to == DataType::F16);
  Value value = decodeFloat(e, from, e.read('a'), flush);
  bool toWhole = !e.modifier("irnd").empty();
  if (toWhole)
    value =
        roundToWhole(e, value, std::exchange(mode.rounding, Rounding::Nearest));
  if (!mode.exact)
    return e.write('d', encodeFloat(e, to, value, mode));
  // These steps are arithmetic to a GPU. The others keep a NaN's payload.
  if (from != DataType::F64 && (flush || mode.flush || toWhole ||
                                (from == DataType::F16 && to == DataType::F32)))
    value = settleNaN(e, DataType::F32, value, value);
  e.write('d', convertAsGpu(e, to, from, value, mode));
}

static std::string checkModifiers(const ast::Instruction &instruction,
                                  const ast::Module &) {
  const ast::Opcode &opcode = *instruction.opcode;
  DataType to = opcode.type(0);
  DataType from = opcode.type(1);
  if (opcode.has("ftz") && !opcode.has("f32"))
    return "'.ftz' needs a source or result of type .f32";
  if (opcode.has("sat") && opcode.has("bf16"))
    return "'.sat' does not apply to .bf16";
  if (opcode.has("sat") && to.isInteger() && from.isInteger() &&
      !exceedsAbove(from, to) && !exceedsBelow(from, to))
    return ("'.sat' does not apply, as ." + to.name() + " holds every ." +
            from.name())
        .str();
  return {};
}

static constexpr Row checked(StringLiteral syntax, void (*emit)(Emitter &)) {
  return {syntax, emit, Guarding::Blend, checkModifiers};
}

static constexpr Row kRows[] = {
    checked("cvt{.sat}.$integer.$integer d:T0+, a:T1+&", emitIntegerToInteger),
    checked("cvt.$irnd{.ftz}{.sat}.$integer.$real d:T0+, a:T1+",
            emitFloatToInteger),
    checked("cvt.$rnd{.ftz}{.sat}.$real.$integer d:T0+, a:T1+&",
            emitIntegerToFloat),
    checked("cvt.$rnd{.ftz}{.sat}.f16|bf16|f32.f64 d:T0+, a:T1+",
            emitFloatToFloat),
    checked("cvt.$rnd{.ftz}{.sat}.f16|bf16.f32 d:T0+, a:T1+", emitFloatToFloat),
    checked("cvt{.ftz}{.sat}.f32|f64.f16 d:T0+, a:T1+", emitFloatToFloat),
    checked("cvt{.$rnd}{.ftz}.f16|f32|f64.bf16 d:T0+, a:T1+ @sm_80 @7.1",
            emitFloatToFloat),
    {"cvt{.ftz}{.sat}.f64.f32 d:T0+, a:T1+", emitFloatToFloat},
    {"cvt{.$rnd}.bf16.f16 d:T0+, a:T1+ @sm_90 @7.8", emitFloatToFloat},
    {"cvt{.$irnd}.bf16.bf16 d:T0+, a:T1+ @sm_90 @7.8", emitFloatToFloat},
    {"cvt{.$irnd}{.sat}.f16.f16 d:T0+, a:T1+", emitFloatToFloat},
    {"cvt{.$irnd}{.ftz}{.sat}.f32.f32 d:T0+, a:T1+", emitFloatToFloat},
    {"cvt{.$irnd}{.sat}.f64.f64 d, a", emitFloatToFloat},
    {"cvt.rn|rz{.relu}{.satfinite}{.pzo}.f16|bf16|tf32.f32 d:T0+, a:T1+",
     emitFloatToFloat},
    {"cvt.rna{.satfinite}.tf32.f32 d, a:T1", emitFloatToFloat},
};

static constexpr ModifierSet kSets[] = {
    {"rnd", "rn|rz|rm|rp"},
    {"irnd", "rni|rzi|rmi|rpi"},
    {"integer", "u8|s8|$int"},
    {"real", "f16|bf16|$float"},
};

// The roundings are those of a cast in C.
static constexpr LooseSpelling kLooseSpellings[] = {
    {"cvt{.ftz}{.sat}.$real.$integer", "cvt.rn{.ftz}{.sat}.$real.$integer"},
    {"cvt{.ftz}{.sat}.$integer.$real", "cvt.rzi{.ftz}{.sat}.$integer.$real"},
    {"cvt{.ftz}{.sat}.f32.f64", "cvt.rn{.ftz}{.sat}.f32.f64"},
    {"cvt{.ftz}{.sat}.f16.$float", "cvt.rn{.ftz}{.sat}.f16.$float"},
    // Bits have no sign to extend.
    {"cvt.b8.b16", "cvt.u8.u16"},
    {"cvt.b8.b32", "cvt.u8.u32"},
    {"cvt.b8.b64", "cvt.u8.u64"},
    {"cvt.b16.b8", "cvt.u16.u8"},
    {"cvt.b16.b32", "cvt.u16.u32"},
    {"cvt.b16.b64", "cvt.u16.u64"},
    {"cvt.b32.b8", "cvt.u32.u8"},
    {"cvt.b32.b16", "cvt.u32.u16"},
    {"cvt.b32.b64", "cvt.u32.u64"},
    {"cvt.b64.b8", "cvt.u64.u8"},
    {"cvt.b64.b16", "cvt.u64.u16"},
    {"cvt.b64.b32", "cvt.u64.u32"},
};

static bool widensBFloat(const ast::Instruction &instruction,
                         const ast::Module & /*module*/) {
  return instruction.opcode->type(1) == DataType::BF16;
}

/// Only a special register may be converted, and only to an integer.
static bool convertsName(const ast::Instruction &instruction,
                         const ast::Module & /*module*/) {
  const ast::Operand &source = *instruction.find('a');
  return !source.hasAddend && (source.is(ast::Operand::Kind::Symbol) ||
                               (source.is(ast::Operand::Kind::Special) &&
                                instruction.opcode->type().isFloat()));
}

static constexpr Rule kRules[] = {
    {"cvt.bf16.~f32 @sm_90 @7.8"},
    {"cvt.bf16.ftz @sm_90 @7.8", "", widensBFloat},
    {"cvt.relu @sm_80 @7.0"},
    {"cvt.satfinite @sm_70 @8.1"},
    {"cvt.rn|rz.tf32 @sm_90 @7.8"},
    {"cvt.rn|rz.tf32.satfinite @sm_100 @8.6"},
    {"cvt.bf16|tf32", kNoWiderRegister, hasWiderRegister},
    {"cvt", "'mov' the operand to a register first", convertsName},
};

constexpr Family ptxjit::kConvertFamily = {"Conversions", kRows, kSets, kRules,
                                           kLooseSpellings};
