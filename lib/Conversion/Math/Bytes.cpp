//===- Bytes.cpp - Ops on the four bytes of a word ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;

constexpr uint64_t kOnes = 0x01010101, kSigns = 0x80 * kOnes;

/// The bits that may be set, as far as the masks of quantised data tell.
static uint64_t getPossibleBits(Expr x, unsigned depth = 3) {
  if (std::optional<uint64_t> bits = x.getInteger())
    return *bits;
  Operation *op = Value(x).getDefiningOp();
  if (depth == 0 || !isa_and_present<arith::AndIOp, arith::OrIOp>(op))
    return UINT32_MAX;
  uint64_t lhs =
      getPossibleBits({x.getBuilder(), op->getOperand(0)}, depth - 1);
  uint64_t rhs =
      getPossibleBits({x.getBuilder(), op->getOperand(1)}, depth - 1);
  return isa<arith::AndIOp>(op) ? lhs & rhs : lhs | rhs;
}

Bytes expand::classifyBytes(Expr words, bool isSigned) {
  if (!(getPossibleBits(words) & kSigns))
    return {words, Bytes::Range::Small};
  return {words, isSigned ? Bytes::Range::Signed : Bytes::Range::Unsigned};
}

Expr expand::dot(const MathShortcuts &target, Bytes a, Bytes b, Expr sum) {
  if (std::optional<Expr> shortcut = target.dot(a, b, sum))
    return *shortcut;
  ptx::IntBuilder &builder = sum.getBuilder();
  for (unsigned at = 0; at < 32; at += 8) {
    auto extract = [&](Bytes x) -> Expr {
      return {builder, builder.extractField(x.words, at, 8,
                                            x.range == Bytes::Range::Signed)};
    };
    Expr factor = extract(a);
    sum = sum + factor * extract(b);
  }
  return sum;
}

Expr expand::distance(Expr a, Expr b) {
  Expr x = a.asFields(8), y = b.asFields(8);
  Expr larger = x.build<arith::MaxUIOp>(x, y);
  return (larger - x.build<arith::MinUIOp>(x, y)).as(a.getType());
}

/// Vectors have a shuffle for any fixed choice of bytes.
static Expr permuteByConstant(Expr a, Expr b, uint64_t selectors) {
  int64_t length = 4 * int64_t(a.getLanes());
  SmallVector<int64_t, 64> picks, signs;
  for (int64_t byte : llvm::seq(length)) {
    int64_t selector = int64_t(selectors >> 4 * (byte % 4));
    picks.push_back(byte / 4 * 4 + (selector & 3) +
                    (selector & 4 ? length : 0));
    signs.push_back(byte + (selector & 8 ? length : 0));
  }
  Expr first = a.asFields(8);
  Expr bytes = a.build<vector::ShuffleOp>(first, b.asFields(8), picks);
  if (selectors & 0x8888)
    bytes =
        a.build<vector::ShuffleOp>(bytes, shiftRightSigned(bytes, 7), signs);
  return bytes.as(a.getType());
}

static std::optional<Expr> permuteOnTarget(const MathShortcuts &target, Expr a,
                                           Expr b, Expr selectors) {
  // Each nibble gets a byte of its own.
  Expr spread = selectors & 0xffff;
  spread = (spread | spread << 8) & 0x00ff00ff;
  spread = spread | spread << 4;
  Expr indices = spread & 3 * kOnes;
  std::optional<Expr> ofA = target.pickBytes(a, indices);
  if (!ofA)
    return std::nullopt;
  Expr ofB = *target.pickBytes(b, indices);
  auto hasBit = [&](int bit) { return (spread << (7 - bit)).asFields(8) < 0; };
  Expr inB = hasBit(2), first = ofA->asFields(8);
  Expr bytes = select(inB, ofB.asFields(8), first);
  if (getPossibleBits(selectors) & 0x8888) {
    Expr wantsSign = hasBit(3);
    bytes = select(wantsSign, shiftRightSigned(bytes, 7), bytes);
  }
  return bytes.as(a.getType());
}

Expr expand::permute(const MathShortcuts &target, Expr a, Expr b,
                     Expr selectors) {
  if (a.getLanes() > 1) {
    if (std::optional<uint64_t> known = selectors.getInteger())
      return permuteByConstant(a, b, *known);
    if (std::optional<Expr> shortcut = permuteOnTarget(target, a, b, selectors))
      return *shortcut;
  }
  ptx::IntBuilder &e = a.getBuilder();
  Value result = a.splat(0);
  for (unsigned index = 0; index < 4; ++index) {
    Value selector = e.shr(Value(selectors), 4 * index);
    Value source = e.select(e.eq(e.bitAnd(selector, 4), 0), a, b);
    Value byte = e.shr(source, e.shl(e.bitAnd(selector, 3), 3));
    Value sign = e.extractField(byte, 7, 1, /*isSigned=*/true);
    byte = e.select(e.eq(e.bitAnd(selector, 8), 0), byte, sign);
    result = e.bitOr(e.shl(e.bitAnd(byte, 0xff), 8 * index), result);
  }
  return {e, result};
}
