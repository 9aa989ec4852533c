//===- IntBuilder.cpp - Terse integer arithmetic --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using ptxjit::ptx::IntBuilder;

unsigned IntBuilder::widthOf(Value value) {
  return getElementTypeOrSelf(value).getIntOrFloatBitWidth();
}

std::optional<uint64_t> IntBuilder::asConstant(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number)))
    return std::nullopt;
  return number.tryZExtValue();
}

Value IntBuilder::materialize(Type type, TypedAttr element) {
  TypedAttr attr = element;
  if (auto vector = dyn_cast<VectorType>(type))
    attr = DenseElementsAttr::get(vector, Attribute(element));
  if (!constantsEntry)
    return arith::ConstantOp::create(*this, attr);
  Region *region = getBlock()->getParent();
  Value &known = constants[{region, attr}];
  if (!known) {
    InsertionGuard restore(*this);
    setInsertionPointToStart(*constantsEntry ? *constantsEntry
                                             : &region->front());
    known = arith::ConstantOp::create(*this, attr);
  }
  return known;
}

Value IntBuilder::constant(Type type, int64_t pattern) {
  Type element = getElementTypeOrSelf(type);
  APInt number =
      APInt(64, pattern).sextOrTrunc(element.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<FloatType>(element))
    return materialize(
        type, getFloatAttr(real, APFloat(real.getFloatSemantics(), number)));
  return materialize(type, getIntegerAttr(element, number));
}

Value IntBuilder::floatConstant(Type type, double number) {
  return materialize(type, getFloatAttr(getElementTypeOrSelf(type), number));
}

std::pair<Value, Value> IntBuilder::unify(Term a, Term b) {
  assert((a.value || b.value) && "two numbers have no type");
  if (!a.value)
    return {constant(b.value.getType(), a.number), b.value};
  return {a.value, b.value ? b.value : constant(a.value.getType(), b.number)};
}

Value IntBuilder::min(Term a, Term b, bool isSigned) {
  return isSigned ? binary<arith::MinSIOp>(a, b) : binary<arith::MinUIOp>(a, b);
}

Value IntBuilder::max(Term a, Term b, bool isSigned) {
  return isSigned ? binary<arith::MaxSIOp>(a, b) : binary<arith::MaxUIOp>(a, b);
}

Value IntBuilder::clamp(Value a, Term least, Term most) {
  return min(max(a, least, /*isSigned=*/true), most, /*isSigned=*/true);
}

Value IntBuilder::saturate(Value a, unsigned width, bool isSigned) {
  return clamp(a, isSigned ? llvm::minIntN(width) : 0,
               llvm::maxUIntN(width - isSigned));
}

Value IntBuilder::shr(Term a, Term amount, bool isSigned) {
  return isSigned ? binary<arith::ShRSIOp>(a, amount)
                  : binary<arith::ShRUIOp>(a, amount);
}

/// The amount, limited to the largest that `a` can be shifted by.
static Value limitShift(IntBuilder &b, Value a, Value amount) {
  unsigned width = IntBuilder::widthOf(a);
  return b.resize(b.min(amount, width - 1, /*isSigned=*/false), width);
}

Value IntBuilder::shlClamped(Value a, Value amount) {
  Value shifted = shl(a, limitShift(*this, a, amount));
  return select(less(amount, widthOf(a), /*isSigned=*/false), shifted, 0);
}

Value IntBuilder::shrClamped(Value a, Value amount, bool isSigned) {
  Value shifted = shr(a, limitShift(*this, a, amount), isSigned);
  if (isSigned)
    return shifted;
  return select(less(amount, widthOf(a), /*isSigned=*/false), shifted, 0);
}

Value IntBuilder::compare(Predicate predicate, Term a, Term b) {
  auto [lhs, rhs] = unify(a, b);
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

Value IntBuilder::select(Value condition, Term ifTrue, Term ifFalse) {
  auto [lhs, rhs] = unify(ifTrue, ifFalse);
  return createOrFold<arith::SelectOp>(condition, lhs, rhs);
}

Value IntBuilder::resize(Value a, unsigned width, bool isSigned) {
  unsigned from = widthOf(a);
  Type type = getIntegerType(width);
  if (auto vector = dyn_cast<VectorType>(a.getType()))
    type = vector.clone(type);
  if (width == from)
    return a;
  if (width < from)
    return createOrFold<arith::TruncIOp>(type, a);
  return isSigned ? createOrFold<arith::ExtSIOp>(type, a)
                  : createOrFold<arith::ExtUIOp>(type, a);
}

Value IntBuilder::bitcast(Value a, Type type) {
  if (auto cast = a.getDefiningOp<arith::BitcastOp>();
      cast && a.getType() != type)
    a = cast.getIn();
  return a.getType() == type ? a : createOrFold<arith::BitcastOp>(type, a);
}

Value IntBuilder::extractField(Value a, unsigned at, unsigned width,
                               bool isSigned) {
  if (!isSigned)
    return bitAnd(shr(a, at), llvm::maxUIntN(width));
  unsigned spare = widthOf(a) - width;
  return shr(shl(a, spare - at), spare, isSigned);
}

IntBuilder::Values IntBuilder::unpack(Value a, unsigned width) {
  a = bits(a);
  Values parts;
  for (unsigned at = 0; at < widthOf(a); at += width)
    parts.push_back(resize(shr(a, at), width));
  return parts;
}

Value IntBuilder::pack(ArrayRef<Value> parts) {
  unsigned width = widthOf(parts.front());
  Value whole;
  for (auto [index, part] : llvm::enumerate(parts)) {
    Value placed = shl(resize(bits(part), width * parts.size()), width * index);
    whole = whole ? bitOr(whole, placed) : placed;
  }
  return whole;
}

Value IntBuilder::laneIndex(unsigned width) {
  if (width == 1)
    return i32(0);
  return LaneConstantOp::create(*this, getI32Type(),
                                llvm::to_vector(llvm::seq<int64_t>(width)));
}

void IntBuilder::barrier() {
  BarrierOp::create(*this, /*votes=*/Type(), i32(0), /*count=*/Value(),
                    /*vote=*/Value(), /*arrive=*/false);
}

Value IntBuilder::load(Space space, Value address, Type type) {
  unsigned width = 8 * getStoredBytes(type);
  if (width != type.getIntOrFloatBitWidth())
    return resize(load(space, address, getIntegerType(width)),
                  type.getIntOrFloatBitWidth());
  return LoadOp::create(*this, type, space, Ordering::Weak, address,
                        /*guard=*/Value())
      .getResult(0);
}

void IntBuilder::store(Space space, Value address, Value value) {
  if (value.getType().isInteger())
    value = resize(value, 8 * getStoredBytes(value.getType()));
  StoreOp::create(*this, space, Ordering::Weak, address, value,
                  /*guard=*/Value());
}

Value IntBuilder::atomicUpdate(Space space, Ordering ordering, Value address,
                               unsigned width, ValueRange inputs, Value guard,
                               Update update) {
  Type type = getIntegerType(width);
  auto op = AtomicUpdateOp::create(*this, type, space, ordering, address,
                                   inputs, guard);
  Block &block = op.getBody().emplaceBlock();
  Value old = block.addArgument(type, getLoc());
  for (Value input : inputs)
    block.addArgument(input.getType(), getLoc());
  IntBuilder body(getLoc(), &block, block.end());
  body.shareConstants();
  YieldOp::create(
      body, body.bits(update(body, old, block.getArguments().drop_front())));
  return op;
}

Block *IntBuilder::addBlock(TypeRange arguments) {
  InsertionGuard restore(*this);
  return createBlock(getBlock()->getParent(),
                     std::next(getBlock()->getIterator()), arguments,
                     SmallVector<Location>(arguments.size(), getLoc()));
}

IntBuilder::Values IntBuilder::branch(Value condition,
                                      function_ref<Values()> ifTrue,
                                      function_ref<Values()> ifFalse) {
  if (std::optional<uint64_t> known = asConstant(condition))
    return *known ? ifTrue() : ifFalse();
  Block *join = addBlock(), *second = addBlock(), *first = addBlock();
  cf::CondBranchOp::create(*this, condition, first, second);
  Values results;
  for (auto [arm, build] : {std::pair(first, ifTrue), {second, ifFalse}}) {
    setInsertionPointToEnd(arm);
    results = build();
    cf::BranchOp::create(*this, join, results);
  }
  setInsertionPointToEnd(join);
  for (Value &result : results)
    result = join->addArgument(result.getType(), getLoc());
  return results;
}
