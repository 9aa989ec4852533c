//===- PTXMathOps.cpp - Arithmetic that arith lacks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/NarrowFormats.h"
#include "ptxjit/Dialect/PTX/PTXDialect.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

#include "ptxjit/Dialect/PTX/PTXMathEnums.cpp.inc"
#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXMathOps.cpp.inc"

void PTXDialect::registerMathOps() {
  addOperations<
#define GET_OP_LIST
#include "ptxjit/Dialect/PTX/PTXMathOps.cpp.inc"
      >();
}

const llvm::fltSemantics &ptx::getSemantics(NarrowFormat format) {
  switch (format) {
  case NarrowFormat::F16:
    return APFloat::IEEEhalf();
  case NarrowFormat::BF16:
    return APFloat::BFloat();
  case NarrowFormat::TF32:
    return APFloat::FloatTF32();
  case NarrowFormat::E4M3:
    return APFloat::Float8E4M3FN();
  case NarrowFormat::E5M2:
    return APFloat::Float8E5M2();
  }
  llvm_unreachable("unknown format");
}

unsigned ptx::getStorageWidth(NarrowFormat format) {
  return llvm::bit_ceil(APFloat::getSizeInBits(getSemantics(format)));
}

static LogicalResult verifyArity(Operation *op, Arithmetic kind) {
  size_t arity = kind == Arithmetic::Fma ? 3 : kind == Arithmetic::Sqrt ? 1 : 2;
  if (op->getNumOperands() != arity)
    return op->emitOpError() << "needs " << arity << " operands, but has "
                             << op->getNumOperands();
  return success();
}

LogicalResult RoundedOp::verify() { return verifyArity(*this, getKind()); }

LogicalResult ExactOp::verify() {
  if (getRounding() == Rounding::NearestAway || getRounding() == Rounding::Odd)
    return emitOpError("needs rn, rz, rm or rp");
  if (getFtz() && !getType().isF32())
    return emitOpError("flushes only f32");
  return verifyArity(*this, getKind());
}

OpFoldResult SettleOp::fold(FoldAdaptor adaptor) {
  APFloat constant(0.0);
  if (matchPattern(getValue(), m_ConstantFloat(&constant)) && !constant.isNaN())
    return getValue();
  return {};
}

LogicalResult HalfOp::verify() {
  if (getKind() == Arithmetic::Div || getKind() == Arithmetic::Sqrt)
    return emitOpError("needs add, mul or fma");
  if (getStorageWidth(getFormat()) != 16)
    return emitOpError("needs f16 or bf16");
  if (getFtz() && getFormat() != NarrowFormat::F16)
    return emitOpError("flushes only f16");
  return verifyArity(*this, getKind());
}

OpFoldResult FlushOp::fold(FoldAdaptor adaptor) {
  APFloat constant(0.0);
  if (matchPattern(getOperand(), m_ConstantFloat(&constant)) &&
      !constant.isDenormal())
    return getOperand();
  if (auto approx = getOperand().getDefiningOp<ApproxOp>();
      approx && approx.getFtz())
    return getOperand();
  if (auto exact = getOperand().getDefiningOp<ExactOp>();
      exact && exact.getFtz())
    return getOperand();
  return {};
}

LogicalResult ToFloatOp::verify() {
  Type from = getElementTypeOrSelf(getOperand());
  if (from.isInteger(32) || from.isInteger(64) ||
      (from.isF64() && getElementTypeOrSelf(getType()).isF32()))
    return success();
  return emitOpError("needs an i32, an i64, or an f64 that it narrows");
}

static LogicalResult verifyStorage(Operation *op, NarrowFormat format,
                                   Value bits) {
  unsigned width = getStorageWidth(format);
  if (getElementTypeOrSelf(bits).isInteger(width))
    return success();
  return op->emitOpError() << "keeps " << stringifyEnum(format) << " in i"
                           << width << ", not in "
                           << getElementTypeOrSelf(bits);
}

LogicalResult NarrowOp::verify() {
  if (getRounding() == Rounding::Odd)
    return emitOpError("cannot round to odd");
  return verifyStorage(*this, getFormat(), getResult());
}

LogicalResult WidenOp::verify() {
  return verifyStorage(*this, getFormat(), getOperand());
}
