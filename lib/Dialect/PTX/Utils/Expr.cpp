//===- Expr.cpp - Formulas that build IR ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/Expr.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

bool Expr::isFloat() const {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

unsigned Expr::getLanes() const {
  auto vector = dyn_cast<VectorType>(getType());
  return vector ? vector.getNumElements() : 1;
}

Type Expr::getTypeOf(Type element) const {
  auto vector = dyn_cast<VectorType>(getType());
  return vector ? vector.clone(element) : element;
}

std::optional<Expr> Expr::getBroadcastScalar() const {
  auto broadcast = value.getDefiningOp<vector::BroadcastOp>();
  if (!broadcast || isa<VectorType>(broadcast.getSourceType()))
    return std::nullopt;
  return Expr(*builder, broadcast.getSource());
}

std::optional<double> Expr::getConstant() const {
  APFloat number(0.0);
  if (!matchPattern(getBroadcastScalar().value_or(*this).value,
                    m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

std::optional<uint64_t> Expr::getInteger() const {
  return ptx::IntBuilder::asConstant(getBroadcastScalar().value_or(*this));
}

Expr Expr::splat(double number) const {
  return {*builder, builder->floatConstant(getType(), number)};
}

Expr Expr::splatInteger(uint64_t number) const {
  Type type = getTypeOf(builder->getIntegerType(getWidth()));
  return {*builder, builder->constant(type, static_cast<int64_t>(number))};
}

Expr Expr::nan() const {
  return splatInteger(llvm::maxIntN(getWidth())).asFloat();
}

Expr Expr::signMask() const { return splatInteger(llvm::minIntN(getWidth())); }

static Type getFloatType(Builder &builder, unsigned width) {
  if (width == 16)
    return builder.getF16Type();
  return width == 32 ? builder.getF32Type() : builder.getF64Type();
}

Expr Expr::asInteger() const {
  return build<arith::BitcastOp>(getTypeOf(builder->getIntegerType(getWidth())),
                                 value);
}

Expr Expr::asFloat() const {
  return build<arith::BitcastOp>(getTypeOf(getFloatType(*builder, getWidth())),
                                 value);
}

Expr Expr::asFields(unsigned width) const {
  return as(VectorType::get(getLanes() * getWidth() / width,
                            builder->getIntegerType(width)));
}

Expr Expr::as(Type type) const {
  return type == getType() ? *this : build<LLVM::BitcastOp>(type, value);
}

Expr Expr::toFloat(unsigned width, bool isSigned) const {
  Type type = getTypeOf(getFloatType(*builder, width));
  if (type == getType())
    return *this;
  if (isFloat())
    return width > getWidth() ? build<arith::ExtFOp>(type, value)
                              : build<arith::TruncFOp>(type, value);
  return isSigned ? build<arith::SIToFPOp>(type, value)
                  : build<arith::UIToFPOp>(type, value);
}

Expr Expr::toInteger(unsigned width, bool isSigned) const {
  if (!isFloat())
    return {*builder, builder->resize(value, width, isSigned)};
  Type type = getTypeOf(builder->getIntegerType(width));
  return isSigned ? build<arith::FPToSIOp>(type, value)
                  : build<arith::FPToUIOp>(type, value);
}

template <typename FloatOp, typename IntegerOp>
static Expr calculate(Expr lhs, Expr rhs) {
  return lhs.isFloat() ? lhs.build<FloatOp>(lhs, rhs)
                       : lhs.build<IntegerOp>(lhs, rhs);
}

static Expr compare(CmpFPredicate forFloats, CmpIPredicate forIntegers,
                    Expr lhs, Expr rhs) {
  return lhs.isFloat() ? lhs.build<arith::CmpFOp>(forFloats, lhs, rhs)
                       : lhs.build<arith::CmpIOp>(forIntegers, lhs, rhs);
}

Expr expand::operator+(Expr lhs, Expr rhs) {
  return calculate<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Expr expand::operator-(Expr lhs, Expr rhs) {
  return calculate<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Expr expand::operator*(Expr lhs, Expr rhs) {
  return calculate<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Expr expand::operator/(Expr lhs, Expr rhs) {
  return lhs.build<arith::DivFOp>(lhs, rhs);
}
Expr expand::operator&(Expr lhs, Expr rhs) {
  return lhs.build<arith::AndIOp>(lhs, rhs);
}
Expr expand::operator|(Expr lhs, Expr rhs) {
  return lhs.build<arith::OrIOp>(lhs, rhs);
}
Expr expand::operator^(Expr lhs, Expr rhs) {
  return lhs.build<arith::XOrIOp>(lhs, rhs);
}
Expr expand::operator<<(Expr lhs, Expr rhs) {
  return lhs.build<arith::ShLIOp>(lhs, rhs);
}
Expr expand::operator>>(Expr lhs, Expr rhs) {
  return lhs.build<arith::ShRUIOp>(lhs, rhs);
}
Expr expand::operator<(Expr lhs, Expr rhs) {
  return compare(CmpFPredicate::OLT, CmpIPredicate::slt, lhs, rhs);
}
Expr expand::operator>(Expr lhs, Expr rhs) {
  return compare(CmpFPredicate::OGT, CmpIPredicate::sgt, lhs, rhs);
}
Expr expand::operator>=(Expr lhs, Expr rhs) {
  return compare(CmpFPredicate::OGE, CmpIPredicate::sge, lhs, rhs);
}
Expr expand::operator==(Expr lhs, Expr rhs) {
  return compare(CmpFPredicate::OEQ, CmpIPredicate::eq, lhs, rhs);
}

Expr expand::operator-(Expr x) {
  return x.isFloat() ? x.build<arith::NegFOp>(x) : x.splat(0) - x;
}

Expr expand::fma(Expr a, Expr b, Expr c) {
  return a.build<math::FmaOp>(a, b, c);
}

Expr expand::abs(Expr x) { return x.build<math::AbsFOp>(x); }

Expr expand::floor(Expr x) { return x.build<math::FloorOp>(x); }

Expr expand::sqrt(Expr x) { return x.build<math::SqrtOp>(x); }

Expr expand::powerOfTwo(Expr n) {
  constexpr int kBias = 127, kFractionBits = 23;
  return ((n + kBias) << kFractionBits).asFloat();
}

Expr expand::copySign(Expr magnitude, Expr sign) {
  return sign.build<math::CopySignOp>(magnitude, sign);
}

Expr expand::isNaN(Expr x) {
  return x.build<arith::CmpFOp>(CmpFPredicate::UNO, x, x);
}

Expr expand::isSignSet(Expr x) { return x.asInteger() < 0; }

Expr expand::isBelowUnsigned(Expr x, uint64_t limit) {
  return x.build<arith::CmpIOp>(CmpIPredicate::ult, x, x.splat(limit));
}

Expr expand::shiftRightSigned(Expr x, unsigned amount) {
  return x.build<arith::ShRSIOp>(x, x.splat(amount));
}

static Expr holdsNowhere(Expr predicate) {
  if (isa<VectorType>(predicate.getType()))
    predicate = predicate.build<LLVM::BitcastOp>(
        predicate.getBuilder().getIntegerType(predicate.getLanes()),
        Value(predicate));
  return predicate == 0;
}

Exprs expand::applyInterleaved(ArrayRef<Expr> xs, Formula formula) {
  ptx::IntBuilder &builder = xs.front().getBuilder();
  Operation *end = &*builder.getInsertionPoint();
  Exprs results;
  SmallVector<SmallVector<Operation *>, 4> chains;
  for (Expr x : xs) {
    // Where a block starts, new constants may come in front of the chain.
    Operation *mark = ptx::UndefOp::create(builder, builder.getI1Type());
    results.push_back(formula(x));
    chains.push_back(llvm::to_vector(llvm::make_pointer_range(
        llvm::make_range(std::next(mark->getIterator()), end->getIterator()))));
    mark->erase();
  }
  for (size_t step = 0, moved = 1; std::exchange(moved, 0); ++step) {
    for (ArrayRef<Operation *> chain : chains) {
      if (step < chain.size()) {
        chain[step]->moveBefore(end);
        ++moved;
      }
    }
  }
  return results;
}

/// The weights of a branch that nearly always takes its first edge.
constexpr std::array<int32_t, 2> kUsually = {2000, 1};

Expr expand::replaceRarely(Expr x, Expr isRare, function_ref<Expr()> general) {
  ptx::IntBuilder &builder = x.getBuilder();
  Block *head = builder.getInsertionBlock();
  Expr allUsual = holdsNowhere(isRare);
  Block *tail = head->splitBlock(builder.getInsertionPoint());
  Block *cold = builder.createBlock(tail);
  cf::BranchOp::create(builder, tail, Value(general()));
  builder.setInsertionPointToEnd(head);
  cf::CondBranchOp::create(builder, allUsual, tail, Value(x), cold,
                           ValueRange(), kUsually);
  builder.setInsertionPointToStart(tail);
  return {builder, tail->addArgument(x.getType(), builder.getLoc())};
}

Exprs expand::applyWithShortcut(ArrayRef<Expr> xs, Formula general,
                                Formula isRare, Formula usual) {
  ptx::IntBuilder &builder = xs.front().getBuilder();
  Block *head = builder.getInsertionBlock();
  Expr rare = isRare(xs.front());
  for (Expr x : xs.drop_front())
    rare = rare | isRare(x);
  Expr allUsual = holdsNowhere(rare);
  Block *tail = head->splitBlock(builder.getInsertionPoint());
  Block *cold = builder.createBlock(tail);
  Exprs results;
  for (Expr x : xs) {
    results.emplace_back(builder,
                         tail->addArgument(x.getType(), builder.getLoc()));
    cold->addArgument(x.getType(), builder.getLoc());
  }

  // The cold loop takes an operand from the front of a queue, and puts the
  // result at its back.
  SmallVector<Value> queue(cold->getArguments().drop_front());
  queue.push_back(general({builder, cold->getArgument(0)}));
  Expr left(builder, cold->addArgument(builder.getI32Type(), builder.getLoc()));
  queue.push_back(left - 1);
  cf::CondBranchOp::create(builder, left == 1, tail,
                           ArrayRef(queue).drop_back(), cold, queue);

  Block *shortcut = builder.createBlock(cold);
  auto join = cf::BranchOp::create(builder, tail);
  builder.setInsertionPoint(join);
  for (Value result : applyInterleaved(xs, usual))
    join.getDestOperandsMutable().append(result);

  builder.setInsertionPointToEnd(head);
  queue.assign(xs.begin(), xs.end());
  queue.push_back(left.splat(xs.size()));
  cf::CondBranchOp::create(builder, allUsual, shortcut, ValueRange(), cold,
                           queue, kUsually);
  builder.setInsertionPointToStart(tail);
  return results;
}
