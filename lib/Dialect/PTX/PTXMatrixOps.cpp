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

SmallVector<Value> WgmmaOp::buildRows(IntBuilder &b) {
  SharedFactor factor(b, getStart(), getDescriptor(), getTransposed());
  Value lane = LaneIdOp::create(b);
  unsigned perLine = getDepth() * kTileRows, count = getWidth() * perLine;
  SmallVector<Value> rows;
  for (unsigned first = 0; first < count; first += abi::kWarpSize) {
    Value index = b.min(b.add(lane, first), count - 1, /*isSigned=*/false);
    Value line = b.div(index, perLine);
    rows.push_back(factor.locate(b, line, b.rem(index, perLine)));
  }
  return rows;
}

/// A descriptor has 14 bits for an address, which count rows.
static constexpr int64_t kAddressMask = 0x3fff * int64_t{kTileRowBytes};

static Value decodeAddress(IntBuilder &b, Value descriptor, unsigned at) {
  return b.bitAnd(b.mul(b.resize(b.shr(descriptor, at), 32), kTileRowBytes),
                  kAddressMask);
}

Value SharedFactor::buildStart(IntBuilder &b, Value descriptor) {
  return decodeAddress(b, descriptor, 0);
}

SharedFactor::SharedFactor(IntBuilder &b, Value start, Value descriptor,
                           bool isTransposed)
    : start(start), leadingOffset(decodeAddress(b, descriptor, 16)),
      strideOffset(decodeAddress(b, descriptor, 32)),
      baseOffset(b.resize(b.shr(descriptor, 49), 32)),
      // The modes are none, and then 128, 64 and 32 bytes.
      swizzle(b.bitAnd(b.sub(0, b.resize(b.shr(descriptor, 62), 32)), 3)),
      mask(b.sub(b.shl(1, swizzle), 1)), isTransposed(isTransposed) {}

/// How far the tile lies that has this `index` along K, or else along M or N.
static Value findTile(IntBuilder &b, const SharedFactor &factor, Value index,
                      bool isAlongK) {
  // A swizzle holds neighbours in the direction that rows run.
  Value within = b.mul(b.bitAnd(index, factor.mask), kTileRowBytes);
  Value leading =
      b.add(within, b.mul(b.shr(index, factor.swizzle), factor.leadingOffset));
  Value strided = b.mul(index, factor.strideOffset);
  if (!isAlongK)
    std::swap(leading, strided);
  return factor.isTransposed
             ? b.select(b.eq(factor.swizzle, 0), leading, strided)
             : leading;
}

Value SharedFactor::findLine(IntBuilder &b, Value line) const {
  return b.add(start, findTile(b, *this, line, /*isAlongK=*/false));
}

Value SharedFactor::findRow(IntBuilder &b, Value row) const {
  Value tile = findTile(b, *this, b.shr(row, llvm::Log2_32(kTileRows)),
                        /*isAlongK=*/true);
  return b.add(
      tile, b.mul(b.shl(b.bitAnd(row, kTileRows - 1), swizzle), kTileRowBytes));
}

/// Bits 7 and up, less the base offset, flip bits 4 and up.
Value SharedFactor::applySwizzle(IntBuilder &b, Value address) const {
  Value flips = b.shr(b.sub(address, b.shl(baseOffset, 7)), 3);
  flips = b.bitAnd(flips, b.shl(mask, 4));
  return b.bitAnd(b.bitXor(address, flips), kAddressMask);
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
