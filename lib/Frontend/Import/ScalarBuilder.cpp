//===- ScalarBuilder.cpp - Short names for integer arithmetic -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScalarBuilder.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;

ScalarBuilder::ScalarBuilder(Location loc, Block *block)
    : ImplicitLocOpBuilder(loc, block, block->end()), constantBlock(block) {}

Type ScalarBuilder::getType(MLIRContext *context, DataType type) {
  if (type == DataType::F32)
    return Float32Type::get(context);
  if (type == DataType::F64)
    return Float64Type::get(context);
  return IntegerType::get(context, type.bits());
}

std::optional<uint64_t> ScalarBuilder::asConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)))
    return std::nullopt;
  return number.tryZExtValue();
}

Value ScalarBuilder::constant(Type type, int64_t bits) {
  Value &known = constants[{type, bits}];
  if (known)
    return known;
  APInt number = APInt(64, bits).sextOrTrunc(type.getIntOrFloatBitWidth());
  TypedAttr attr;
  if (auto floatType = dyn_cast<FloatType>(type))
    attr = getFloatAttr(type, APFloat(floatType.getFloatSemantics(), number));
  else
    attr = getIntegerAttr(type, number);
  InsertionGuard restore(*this);
  setInsertionPointToStart(constantBlock);
  return known = arith::ConstantOp::create(*this, attr);
}

std::pair<Value, Value> ScalarBuilder::unify(Term a, Term b) {
  assert((a.value || b.value) && "two numbers have no type");
  if (!a.value)
    return {constant(b.value.getType(), a.number), b.value};
  return {a.value, b.value ? b.value : constant(a.value.getType(), b.number)};
}

Value ScalarBuilder::min(Term a, Term b, bool isSigned) {
  return isSigned ? binary<arith::MinSIOp>(a, b) : binary<arith::MinUIOp>(a, b);
}

Value ScalarBuilder::max(Term a, Term b, bool isSigned) {
  return isSigned ? binary<arith::MaxSIOp>(a, b) : binary<arith::MaxUIOp>(a, b);
}

Value ScalarBuilder::shr(Term a, Term amount, bool isSigned) {
  return isSigned ? binary<arith::ShRSIOp>(a, amount)
                  : binary<arith::ShRUIOp>(a, amount);
}

/// The amount, limited to the largest that `a` can be shifted by.
static Value limitShift(ScalarBuilder &b, Value a, Value amount) {
  unsigned width = ScalarBuilder::widthOf(a);
  return b.resize(b.min(amount, width - 1, /*isSigned=*/false), width);
}

Value ScalarBuilder::shlClamped(Value a, Value amount) {
  Value shifted = shl(a, limitShift(*this, a, amount));
  return select(less(amount, widthOf(a), /*isSigned=*/false), shifted, 0);
}

Value ScalarBuilder::shrClamped(Value a, Value amount, bool isSigned) {
  Value shifted = shr(a, limitShift(*this, a, amount), isSigned);
  if (isSigned)
    return shifted;
  return select(less(amount, widthOf(a), /*isSigned=*/false), shifted, 0);
}

Value ScalarBuilder::compare(Predicate predicate, Term a, Term b) {
  auto [lhs, rhs] = unify(a, b);
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

Value ScalarBuilder::select(Value condition, Term a, Term b) {
  auto [lhs, rhs] = unify(a, b);
  return createOrFold<arith::SelectOp>(condition, lhs, rhs);
}

Value ScalarBuilder::resize(Value a, unsigned width, bool isSigned) {
  if (width == widthOf(a))
    return a;
  Type type = getIntegerType(width);
  if (width < widthOf(a))
    return createOrFold<arith::TruncIOp>(type, a);
  return isSigned ? createOrFold<arith::ExtSIOp>(type, a)
                  : createOrFold<arith::ExtUIOp>(type, a);
}

Value ScalarBuilder::bitcast(Value a, Type type) {
  if (auto cast = a.getDefiningOp<arith::BitcastOp>();
      cast && a.getType() != type)
    a = cast.getIn();
  return a.getType() == type ? a : createOrFold<arith::BitcastOp>(type, a);
}

Value ScalarBuilder::saturate(Value a, unsigned width, bool isSigned) {
  int64_t low = isSigned ? llvm::minIntN(width) : 0;
  uint64_t high = llvm::maxUIntN(width - isSigned);
  return min(max(a, low, /*isSigned=*/true), high, /*isSigned=*/true);
}

Value ScalarBuilder::extractField(Value a, unsigned at, unsigned width,
                                  bool isSigned) {
  if (!isSigned)
    return bitAnd(shr(a, at), llvm::maxUIntN(width));
  unsigned spare = widthOf(a) - width;
  return shr(shl(a, spare - at), spare, isSigned);
}

SmallVector<Value> ScalarBuilder::unpack(Value a, unsigned width) {
  a = toBits(a);
  SmallVector<Value> parts;
  for (unsigned at = 0; at < widthOf(a); at += width)
    parts.push_back(resize(shr(a, at), width));
  return parts;
}

Value ScalarBuilder::pack(ArrayRef<Value> parts) {
  unsigned width = widthOf(parts.front());
  Value whole;
  for (auto [index, part] : llvm::enumerate(parts)) {
    Value placed =
        shl(resize(toBits(part), width * parts.size()), width * index);
    whole = whole ? bitOr(whole, placed) : placed;
  }
  return whole;
}
