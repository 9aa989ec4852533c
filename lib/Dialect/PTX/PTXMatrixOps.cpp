//===- PTXMatrixOps.cpp - Matrices and bulk copies ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

#include "ptxjit/Dialect/PTX/PTXMatrixEnums.cpp.inc"

#define GET_OP_CLASSES
#include "ptxjit/Dialect/PTX/PTXMatrixOps.cpp.inc"

unsigned ptx::getWidth(MatrixElement element) {
  switch (element) {
  case MatrixElement::F64:
    return 64;
  case MatrixElement::TF32:
    return 32;
  case MatrixElement::F16:
  case MatrixElement::BF16:
    return 16;
  case MatrixElement::E4M3:
  case MatrixElement::E5M2:
  case MatrixElement::S8:
  case MatrixElement::U8:
    return 8;
  case MatrixElement::S4:
  case MatrixElement::U4:
    return 4;
  case MatrixElement::B1:
    return 1;
  }
  llvm_unreachable("unknown element");
}

static bool suits(MmaMode mode, MatrixElement element) {
  if (element == MatrixElement::B1)
    return mode == MmaMode::And || mode == MmaMode::Xor;
  if (!isFloat(element))
    return mode == MmaMode::Plain || mode == MmaMode::Satfinite;
  return !llvm::is_contained({MmaMode::Satfinite, MmaMode::And, MmaMode::Xor},
                             mode);
}

static LogicalResult verifyElements(auto op) {
  MatrixElement element = op.getAElement();
  if (getWidth(element) != getWidth(op.getBElement()) ||
      isFloat(element) != isFloat(op.getBElement()))
    return op.emitOpError("needs factors of one width and kind");
  if (!suits(op.getMode(), element))
    return op.emitOpError() << "has no mode '" << stringifyMmaMode(op.getMode())
                            << "' for " << stringifyMatrixElement(element);
  if (op.getExact() && (!isFloat(element) || element == MatrixElement::F64))
    return op.emitOpError("can be exact only for floats of up to 32 bits");
  return success();
}

LogicalResult MmaOp::verify() {
  if (failed(verifyElements(*this)))
    return failure();
  if (getHalves() && !getExact())
    return emitOpError("rounds to halves only if it is exact");
  MatrixElement element = getAElement();
  size_t sums = getC().size();
  if ((sums != 2 && sums != 4) || getB().empty() ||
      getA().size() != getB().size() * sums / 2)
    return emitOpError("needs matrices whose shapes fit each other");

  Builder b(getContext());
  Type tile = b.getI32Type(), sum = isFloat(element) ? b.getF32Type() : tile;
  if (element == MatrixElement::F64)
    tile = sum = b.getF64Type();
  auto allAre = [](ValueRange values, Type type) {
    return llvm::all_equal(values.getTypes()) && values[0].getType() == type;
  };
  if (!allAre(getA(), tile) || !allAre(getB(), tile) || !allAre(getC(), sum))
    return emitOpError() << "needs tiles of " << tile << " and sums of " << sum;
  return success();
}

bool WgmmaOp::hasPackedSums() {
  return isFloat(getAElement()) && getC().front().getType().isInteger();
}

LogicalResult WgmmaOp::verify() {
  if (failed(verifyElements(*this)))
    return failure();
  unsigned width = ptx::getWidth(getAElement());
  if (width > 32 || (getTransposed() && width != 16))
    return emitOpError("cannot read such a B from shared memory");
  if (getC().empty() || !llvm::all_equal(getC().getTypes()) ||
      (!isFloat(getAElement()) && !getC().front().getType().isInteger()))
    return emitOpError("needs sums of one type that suits its factors");
  if ((getA().size() != 4 && getA().size() != 8) ||
      getC().size() % (hasPackedSums() ? 2 : 4))
    return emitOpError("needs matrices whose shapes fit each other");
  return success();
}

static LogicalResult verifyTileCount(Operation *op, size_t count) {
  if (count >= 1 && count <= kMaxTilesAccessed)
    return success();
  return op->emitOpError() << "needs from 1 to " << kMaxTilesAccessed
                           << " tiles, but has " << count;
}

LogicalResult LoadTilesOp::verify() {
  return verifyTileCount(*this, getTiles().size());
}

LogicalResult StoreTilesOp::verify() {
  return verifyTileCount(*this, getTiles().size());
}
