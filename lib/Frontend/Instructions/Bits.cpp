//===- Bits.cpp - Counting, fields and permutations -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bits.h"

using namespace mlir;
using namespace ptxjit;

static Value countOnes(Emitter &e, Value a) {
  return e.createOrFold<math::CtPopOp>(a);
}

static Value countLeadingZeros(Emitter &e, Value a) {
  return e.resize(e.createOrFold<math::CountLeadingZerosOp>(a), 32);
}

Value ptxjit::reverseBits(Emitter &e, Value a) {
  uint64_t mask = llvm::maxUIntN(Emitter::widthOf(a));
  for (unsigned step = Emitter::widthOf(a) / 2; step; step /= 2) {
    mask ^= mask << step;
    Value lower = e.bitAnd(e.shr(a, step), mask);
    a = e.bitOr(e.shl(e.bitAnd(a, mask), step), lower);
  }
  return a;
}

/// The lowest `length` bits of the instruction's type.
static Value lowMask(Emitter &e, Value length) {
  return e.bitNot(
      e.shlClamped(e.constant(e.getIntegerType(e.type().bits()), -1), length));
}

/// Extends the lowest `length` bits of `a` by the instruction's type.
static Value extendLow(Emitter &e, Value a, Value length) {
  if (!e.type().isSigned())
    return e.bitAnd(a, lowMask(e, length));
  unsigned width = e.type().bits();
  Value spare = e.sub(width, e.min(length, width, /*isSigned=*/false));
  return e.shrClamped(e.shlClamped(a, spare), spare, /*isSigned=*/true);
}

static void emitPopc(Emitter &e) {
  e.write('d', e.resize(countOnes(e, e.read('a')), 32));
}

static void emitClz(Emitter &e) {
  e.write('d', countLeadingZeros(e, e.read('a')));
}

static void emitBrev(Emitter &e) { e.write('d', reverseBits(e, e.read('a'))); }

static void emitBfind(Emitter &e) {
  unsigned top = e.type().bits() - 1;
  Value a = e.read('a');
  if (e.type().isSigned())
    a = e.bitXor(a, e.shr(a, top, /*isSigned=*/true));
  Value zeros = countLeadingZeros(e, a);
  e.write('d', e.has("shiftamt") ? e.select(e.eq(a, 0), -1, zeros)
                                 : e.sub(top, zeros));
}

static void emitFns(Emitter &e) {
  Value word = e.read('a');
  Value base = e.read('b');
  Value offset = e.read('c');
  // Searching downwards is searching the reversed word upwards.
  Value down = e.less(offset, 0, /*isSigned=*/true);
  word = e.select(down, reverseBits(e, word), word);
  base = e.select(down, e.sub(31, base), base);
  word = e.bitAnd(word,
                  e.shlClamped(e.select(e.eq(offset, 0), e.i32(1), -1), base));
  Value wanted =
      e.max(e.select(down, e.sub(0, offset), offset), 1, /*isSigned=*/false);

  // Bisect for the last position that has fewer than `wanted` ones below it.
  Value position = e.i32(0);
  for (unsigned step = 16; step; step /= 2) {
    Value next = e.add(position, step);
    Value below = countOnes(e, e.bitAnd(word, lowMask(e, next)));
    position =
        e.select(e.less(below, wanted, /*isSigned=*/false), next, position);
  }
  position = e.select(down, e.sub(31, position), position);
  e.write('d', e.select(e.less(countOnes(e, word), wanted, /*isSigned=*/false),
                        -1, position));
}

static void emitBfe(Emitter &e) {
  Value position = e.bitAnd(e.read('b'), 0xff);
  Value length = e.bitAnd(e.read('c'), 0xff);
  e.write('d',
          extendLow(e, e.shrClamped(e.read('a'), position, e.type().isSigned()),
                    length));
}

static void emitBfi(Emitter &e) {
  Value position = e.bitAnd(e.read('c'), 0xff);
  Value mask = e.shlClamped(lowMask(e, e.bitAnd(e.read('l'), 0xff)), position);
  Value field = e.bitAnd(e.shlClamped(e.read('a'), position), mask);
  Value base = e.read('b');
  e.write('d', e.bitOr(e.bitAnd(base, e.bitNot(mask)), field));
}

/// A count of bits; what is done with it clamps it anyway.
static Value readCount(Emitter &e, char name) {
  return e.has("wrap") ? e.bitAnd(e.read(name), 31) : e.read(name);
}

static void emitSzext(Emitter &e) {
  Value a = e.read('a');
  e.write('d', extendLow(e, a, readCount(e, 'b')));
}

static void emitBmsk(Emitter &e) {
  Value position = readCount(e, 'a');
  e.write('d', e.shlClamped(lowMask(e, readCount(e, 'b')), position));
}

/// The plain selector that `c` stands for in the instruction's mode.
static Value readSelector(Emitter &e) {
  // One selector for each value of the two lowest bits, the last first.
  static constexpr std::pair<llvm::StringLiteral, uint64_t> kModes[] = {
      {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670},
      {"rc8", 0x3333'2222'1111'0000}, {"ecl", 0x3333'3222'3211'3210},
      {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010}};
  Value c = e.read('c');
  for (auto [mode, selectors] : kModes)
    if (e.has(mode))
      return e.resize(e.shr(selectors, e.resize(e.shl(e.bitAnd(c, 3), 4), 64)),
                      32);
  return c;
}

static void emitPrmt(Emitter &e) {
  Value a = e.read('a');
  Value b = e.read('b');
  e.write('d', ptx::PermuteOp::create(e, a, b, readSelector(e)));
}

/// The lower half of the product of two polynomials over GF(2).
static Value multiplyCarryless(Emitter &e, Value a, Value b) {
  // With only every fourth bit set in both factors, a column of their product
  // has at most 15 ones to add, or 16 if its carry leaves the word. So no
  // carry reaches the next such column.
  constexpr unsigned kSpacing = 4;
  constexpr uint64_t kComb = 0x1111111111111111;
  Value product = e.i64(0);
  for (unsigned column = 0; column < kSpacing; ++column) {
    Value sum = e.i64(0);
    for (unsigned i = 0; i < kSpacing; ++i) {
      Value part = e.bitAnd(a, kComb << i);
      Value other = e.bitAnd(b, kComb << ((column - i) % kSpacing));
      sum = e.bitXor(e.mul(part, other), sum);
    }
    product = e.bitOr(e.bitAnd(sum, kComb << column), product);
  }
  return product;
}

static void emitClmad(Emitter &e) {
  auto orient = [&](Value x) { return e.has("hi") ? reverseBits(e, x) : x; };
  Value a = orient(e.read('a'));
  Value product = orient(multiplyCarryless(e, a, orient(e.read('b'))));
  // The whole product has 127 bits, so the reversed one starts at bit 63.
  e.write('d', e.bitXor(e.shr(product, e.has("hi") ? 1 : 0), e.read('c')));
}

static constexpr Row kRows[] = {
    {"popc.b32|b64 d:u32, a @sm_20 @2.0", emitPopc},
    {"clz.b32|b64 d:u32, a @sm_20 @2.0", emitClz},
    {"brev.b32|b64 d, a @sm_20 @2.0", emitBrev},
    {"bfind{.shiftamt}.u32|u64|s32|s64 d:u32, a @sm_20 @2.0", emitBfind},
    {"fns.b32 d, a, b, c @sm_30 @6.0", emitFns},
    {"bfe.u32|u64|s32|s64 d, a, b:u32, c:u32 @sm_20 @2.0", emitBfe},
    {"bfi.b32|b64 d, a, b, c:u32, l:u32 @sm_20 @2.0", emitBfi},
    {"szext.clamp|wrap.$word d, a, b:u32 @sm_70 @7.6", emitSzext},
    {"bmsk.clamp|wrap.b32 d:u32, a:u32, b:u32 @sm_70 @7.6", emitBmsk},
    {"prmt.b32{.f4e|b4e|rc8|ecl|ecr|rc16} d, a, b, c @sm_20 @2.0", emitPrmt},
    {"clmad.lo|hi.u64 d, a, b, c @sm_80 @9.3", emitClmad},
};

static constexpr llvm::StringLiteral kFieldRange =
    "a position or a length is from 0 to 255";

static constexpr Rule kRules[] = {
    {"bfe", kFieldRange, isConstantOutside<'b', 0, 255>},
    {"bfe|bfi", kFieldRange, isConstantOutside<'c', 0, 255>},
    {"bfi", kFieldRange, isConstantOutside<'l', 0, 255>},
};

constexpr Family ptxjit::kBitsFamily = {"Bit fields", kRows, {}, kRules};
