//===- IntBuilder.cpp - Terse integer arithmetic --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using ptxjit::ptx::IntBuilder;

Value IntBuilder::constant(Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  APInt number(element.getIntOrFloatBitWidth(), value, /*isSigned=*/true,
               /*implicitTrunc=*/true);
  TypedAttr attr = getIntegerAttr(element, number);
  if (auto vector = dyn_cast<VectorType>(type))
    attr = DenseElementsAttr::get(vector, attr);
  return arith::ConstantOp::create(*this, attr);
}

Value IntBuilder::resize(Value value, unsigned width, bool isSigned) {
  unsigned from = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  Type type = getIntegerType(width);
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    type = vector.clone(type);
  if (width == from)
    return value;
  if (width < from)
    return createOrFold<arith::TruncIOp>(type, value);
  return isSigned ? createOrFold<arith::ExtSIOp>(type, value)
                  : createOrFold<arith::ExtUIOp>(type, value);
}

Value IntBuilder::bits(Value value) {
  return bitcast(value,
                 getIntegerType(value.getType().getIntOrFloatBitWidth()));
}

Value IntBuilder::laneIndex(unsigned width) {
  if (width == 1)
    return i32(0);
  return LaneConstantOp::create(*this, getI32Type(),
                                llvm::to_vector(llvm::seq<int64_t>(width)));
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
