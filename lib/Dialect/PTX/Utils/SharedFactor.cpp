//===- SharedFactor.cpp - The addresses that wgmma's descriptors give -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Utils/SharedFactor.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::ptx;

SmallVector<Value> ptx::buildRows(IntBuilder &b, WgmmaOp op) {
  SharedFactor factor(b, op.getStart(), op.getDescriptor(), op.getTransposed());
  Value lane = LaneIdOp::create(b);
  unsigned perLine = op.getDepth() * kTileRows, count = op.getWidth() * perLine;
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
