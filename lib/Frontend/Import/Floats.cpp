//===- Floats.cpp - Floating-point values in the importer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Floats.h"

#include "Emitter.h"
#include "KernelImporter.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Arithmetic;
using ptx::Rounding;

Type ptxjit::getScalarType(MLIRContext *context, DataType type) {
  if (type == DataType::F32)
    return Float32Type::get(context);
  if (type == DataType::F64)
    return Float64Type::get(context);
  return IntegerType::get(context, type.bits());
}

FloatMode ptxjit::getFloatMode(Emitter &e, DataType type) {
  FloatMode mode;
  std::optional<Rounding> rounding;
  for (const ast::Opcode::Modifier &modifier : e.opcode().modifiers)
    if (!rounding)
      rounding = ptx::symbolizeRounding(modifier.word.rtrim('i'));
  mode.rounding = rounding.value_or(Rounding::Nearest);
  mode.flush =
      e.has("ftz") || (type == DataType::F32 && e.module().target < 20);
  mode.saturate = e.has("sat");
  mode.relu = e.has("relu");
  mode.satfinite = e.has("satfinite");
  mode.positiveZero = e.has("pzo");
  mode.exact = e.kernel().getOptions().exact;
  bool isPlain = !mode.flush && !mode.saturate &&
                 (type.element() == DataType::F32 || type == DataType::F64);
  mode.contract = !rounding && (isPlain || mode.exact);
  return mode;
}

Value ptxjit::isNaN(ptx::IntBuilder &b, Value value) {
  return b.createOrFold<arith::CmpFOp>(arith::CmpFPredicate::UNO, value, value);
}

static std::optional<ptx::NarrowFormat> getNarrowFormat(DataType type) {
  return ptx::symbolizeNarrowFormat(type.name());
}

Value ptxjit::flushSubnormal(ptx::IntBuilder &b, DataType type, Value value) {
  if (!getNarrowFormat(type))
    return b.createOrFold<ptx::FlushOp>(value);
  int exponentMask = type == DataType::F16 ? 0x7c00 : 0x7f80;
  Value isTiny = b.eq(b.bitAnd(value, exponentMask), 0);
  return b.select(isTiny, b.bitAnd(value, 0x8000), value);
}

Value ptxjit::decodeFloat(ptx::IntBuilder &b, DataType type, Value value,
                          bool flush) {
  value = b.bitcast(value, getScalarType(b.getContext(), type));
  if (flush)
    value = flushSubnormal(b, type, value);
  if (std::optional<ptx::NarrowFormat> format = getNarrowFormat(type))
    return ptx::WidenOp::create(b, b.getF32Type(), *format, value);
  return value;
}

SmallVector<Value> ptxjit::decodeFloats(ptx::IntBuilder &b, DataType type,
                                        Value value, bool flush) {
  if (type.elements() == 1)
    return {decodeFloat(b, type, value, flush)};
  SmallVector<Value> parts = b.unpack(value, type.element().bits());
  for (Value &part : parts)
    part = decodeFloat(b, type.element(), part, flush);
  return parts;
}

static Value toSingle(ptx::IntBuilder &b, Value value, Rounding rounding) {
  if (value.getType().isF32())
    return value;
  if (rounding == Rounding::Nearest)
    return arith::TruncFOp::create(b, b.getF32Type(), value);
  return ptx::ToFloatOp::create(b, b.getF32Type(), rounding, value);
}

Value ptxjit::encodeFloat(ptx::IntBuilder &b, DataType type, Value value,
                          FloatMode mode) {
  // Every format holds 0 and 1, so clamping may come before rounding.
  if (mode.saturate)
    value = ptx::SaturateOp::create(b, value);
  if (mode.relu) {
    Value zero = b.constant(value.getType(), 0);
    value = b.select(
        arith::CmpFOp::create(b, arith::CmpFPredicate::OLE, value, zero), zero,
        value);
  }
  if (std::optional<ptx::NarrowFormat> format = getNarrowFormat(type))
    value = ptx::NarrowOp::create(
        b, getScalarType(b.getContext(), type), *format, mode.rounding,
        toSingle(b, value, Rounding::Odd), mode.satfinite);
  else if (type == DataType::F32)
    value = toSingle(b, value, mode.rounding);
  else if (value.getType().isF32())
    value = arith::ExtFOp::create(b, b.getF64Type(), value);
  if (mode.positiveZero)
    value = b.select(b.eq(value, llvm::minIntN(type.bits())), 0, value);
  return mode.flush ? flushSubnormal(b, type, value) : value;
}

Value ptxjit::mapFloats(ptx::IntBuilder &b, DataType type,
                        ArrayRef<Value> operands, FloatMode mode,
                        function_ref<Value(ArrayRef<Value>)> compute) {
  DataType element = type.element();
  SmallVector<SmallVector<Value, 3>, 2> inputs(type.elements());
  for (Value operand : operands)
    for (auto [list, part] :
         llvm::zip_equal(inputs, decodeFloats(b, type, operand, mode.flush)))
      list.push_back(part);
  auto results = llvm::map_to_vector<2>(inputs, [&](ArrayRef<Value> list) {
    return encodeFloat(b, element, compute(list), mode);
  });
  return type == element ? results.front() : b.pack(results);
}

static Value calculateNearest(ptx::IntBuilder &b, Arithmetic kind,
                              ArrayRef<Value> x, bool contract) {
  auto flags =
      contract ? arith::FastMathFlags::contract : arith::FastMathFlags::none;
  switch (kind) {
  case Arithmetic::Add:
    return arith::AddFOp::create(b, x[0], x[1], flags);
  case Arithmetic::Mul:
    return arith::MulFOp::create(b, x[0], x[1], flags);
  case Arithmetic::Fma:
    return math::FmaOp::create(b, x[0], x[1], x[2]);
  case Arithmetic::Div:
    return arith::DivFOp::create(b, x[0], x[1]);
  case Arithmetic::Sqrt:
    return math::SqrtOp::create(b, x[0]);
  }
  llvm_unreachable("unknown operation");
}

static Value calculateHalves(ptx::IntBuilder &b, Arithmetic kind, DataType type,
                             ArrayRef<Value> operands, FloatMode mode) {
  Value result = ptx::HalfOp::create(b, operands.front().getType(), kind,
                                     *getNarrowFormat(type.element()), operands,
                                     mode.flush, mode.contract);
  if (!mode.saturate && !mode.relu)
    return result;
  return mapFloats(b, type, result,
                   {.saturate = mode.saturate, .relu = mode.relu},
                   [](ArrayRef<Value> x) { return x[0]; });
}

Value ptxjit::calculateFloat(ptx::IntBuilder &b, Arithmetic kind, DataType type,
                             ArrayRef<Value> operands, FloatMode mode) {
  if (type.element().bits() == 16)
    return calculateHalves(b, kind, type, operands, mode);
  // `ptx.exact` does its own flushing.
  bool ftz = mode.exact && std::exchange(mode.flush, false);
  return mapFloats(b, type, operands, mode, [&](ArrayRef<Value> x) -> Value {
    if (mode.exact)
      return ptx::ExactOp::create(b, x[0].getType(), kind, mode.rounding, x,
                                  ftz, mode.contract);
    if (mode.rounding != Rounding::Nearest)
      return ptx::RoundedOp::create(b, x[0].getType(), kind, mode.rounding, x);
    return calculateNearest(b, kind, x, mode.contract);
  });
}
