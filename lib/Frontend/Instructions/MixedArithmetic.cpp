//===- MixedArithmetic.cpp - Arithmetic on floats of several types --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Import/Emitter.h"
#include "Frontend/Import/TinyFloats.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Arithmetic;

/// Applies the instruction's operation, in `type` and `mode`, to each element
/// of the operands.
static SmallVector<Value> calculate(Emitter &e, DataType type, FloatMode mode) {
  SmallVector<SmallVector<Value, 3>> inputs(e.type().elements());
  for (const ast::Operand &operand :
       e.currentInstruction().operands.drop_front())
    for (auto [list, value] : llvm::zip_equal(
             inputs, decodePacked(e, operand.type, e.read(operand))))
      list.push_back(encodeFloat(e, type, value));
  return llvm::map_to_vector(inputs, [&](MutableArrayRef<Value> list) {
    if (e.mnemonic() == "sub")
      list[1] = arith::NegFOp::create(e, list[1]);
    Arithmetic kind =
        ptx::symbolizeArithmetic(e.mnemonic()).value_or(Arithmetic::Add);
    return calculateFloat(e, kind, type, list, mode);
  });
}

static void emitToSingles(Emitter &e) {
  e.write('d',
          e.pack(calculate(e, DataType::F32, getFloatMode(e, DataType::F32))));
}

/// Rounding towards zero twice equals doing so once.
static void emitToHalves(Emitter &e) {
  FloatMode mode = getFloatMode(e, e.type());
  SmallVector<Value> values = calculate(e, DataType::F32, mode);
  for (Value &value : values)
    value = encodeFloat(e, e.type().element(), value, mode);
  e.write('d', e.pack(values));
}

/// The second factor is first rounded to the type of the first.
static void emitMulOfHalves(Emitter &e) {
  SmallVector<Value> factors = decodeFloats(e, e.type(2), e.read('c'));
  for (Value &factor : factors)
    factor = encodeFloat(e, e.type().element(), factor);
  e.write('d', calculateFloat(e, Arithmetic::Mul, e.type(),
                              {e.read('a'), e.pack(factors)}));
}

/// An f64 holds every product. It holds every sum too, unless that is too large
/// for the result, or so close to the addend that it rounds to it anyway.
static void emitToBytes(Emitter &e) {
  SmallVector<Value> values = calculate(e, DataType::F64, {});
  for (Value &value : values)
    value = encodeCode(e, e.type().element(), value, getFloatMode(e, e.type()));
  e.write('d', packCodes(e, e.type(), values));
}

static constexpr ModifierSet kSets[] = {
    {"rnd", "rn|rz|rm|rp"},
    {"pair", "f16x2|bf16x2"},
    {"fp8", "e4m3x4|e5m2x4"},
    {"quad", "$fp8|e2m1x4|e2m1p4x4|e2m3x4|e3m2x4|ue8m0x4"},
};

static constexpr Row kRows[] = {
    {"add|sub{.$rnd}{.sat}.f32.f16|bf16 d, a:T1, c @sm_100 @8.6",
     emitToSingles},
    {"fma.$rnd{.sat}.f32.f16|bf16 d, a:T1, b:T1, c @sm_100 @8.6",
     emitToSingles},
    {"add|sub{.$rnd}.f32x2.$pair.f32x2 d, a:T1, c @sm_107f @9.4",
     emitToSingles},
    {"fma.$rnd.f32x2.$pair.f32x2.f32x2 d, a:T1, b, c @sm_107f @9.4",
     emitToSingles},
    {"add|sub|mul.rz.ftz.f16x2.f32x2.f32x2 d, a:T1, c:T2 @sm_107f @9.4",
     emitToHalves},
    {"add|sub|mul.rz.bf16x2.f32x2.f32x2 d, a:T1, c:T2 @sm_107f @9.4",
     emitToHalves},
    {"mul.f16x2.f16x2.bf16x2 d, a, c:T2 @sm_107f @9.4", emitMulOfHalves},
    {"mul.bf16x2.bf16x2.f16x2 d, a, c:T2 @sm_107f @9.4", emitMulOfHalves},
    {"add|sub{.rn}{.satfinite}.$fp8.$quad d, a:T1, c @sm_100a @9.4",
     emitToBytes},
    {"mul{.rn}{.satfinite}.$fp8.$quad.$quad d, a:T1, c:T2 @sm_100a @9.4",
     emitToBytes},
    {"fma{.rn}{.satfinite}.$fp8.$quad.$quad d, a:T1, b:T2, c @sm_100a @9.4",
     emitToBytes},
};

constexpr Family ptxjit::kMixedArithmeticFamily = {"Mixed-precision arithmetic",
                                                   kRows, kSets};
