//===- Video.cpp - Video instructions -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Compare.h"
#include "Frontend/Syntax/Diagnostics.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace ptxjit;

/// Scalar forms have 33-bit operands and 34-bit results.
static constexpr unsigned kScalarWidth = 64;

/// 2 for `vadd2`, and 1 for `vadd`.
static unsigned lanesOf(StringRef mnemonic) {
  return llvm::isDigit(mnemonic.back()) ? mnemonic.back() - '0' : 1;
}

static bool isValidSelector(const ast::Operand &operand, unsigned lanes) {
  StringRef selector = operand.selector();
  if (selector.empty())
    return true;
  if (lanes == 1)
    return llvm::is_contained<StringRef>({"b0", "b1", "b2", "b3", "h0", "h1"},
                                         selector);
  if (!selector.consume_front(lanes == 2 ? "h" : "b") || selector.empty())
    return false;
  bool isMask = operand.name == 'd';
  unsigned limit = isMask ? lanes : 2 * lanes;
  if (!llvm::all_of(selector, [&](char digit) {
        return llvm::hexDigitValue(digit) < limit;
      }))
    return false;
  return isMask ? llvm::adjacent_find(selector, std::less_equal()) ==
                      selector.end()
                : selector.size() == lanes;
}

static std::string checkSelectors(const ast::Instruction &instruction,
                                  const ast::Module & /*module*/) {
  for (const ast::Operand &operand : instruction.operands)
    if (!isValidSelector(operand, lanesOf(instruction.opcode->mnemonic)))
      return quote(operand.text) + " has a selector that " +
             quote(instruction.opcode->mnemonic) + " does not know";
  return {};
}

static std::string checkScalar(const ast::Instruction &instruction,
                               const ast::Module &module) {
  bool merges = instruction.find('d')->selectorLength;
  bool combines = !instruction.opcode->get("op2").empty();
  if ((merges && combines) || (merges || combines) != !!instruction.find('c'))
    return "a fourth operand goes with either a second operation or a selector "
           "on the result";
  return checkSelectors(instruction, module);
}

/// The first bit and the width of what a scalar selector selects.
static std::pair<unsigned, unsigned> fieldOf(const ast::Operand &operand) {
  StringRef selector = operand.selector();
  if (selector.empty())
    return {0, 32};
  unsigned width = selector.front() == 'b' ? 8 : 16;
  return {width * (selector.back() - '0'), width};
}

static Value readPart(Emitter &e, char name) {
  auto [at, width] = fieldOf(e.operand(name));
  bool isSigned = e.operand(name).type.isSigned();
  return e.resize(e.extractField(e.read(name), at, width, isSigned),
                  kScalarWidth, isSigned);
}

static Value insertField(Emitter &e, Value base, Value field, unsigned at,
                         unsigned width) {
  uint64_t mask = llvm::maxUIntN(width) << at;
  Value kept = e.bitAnd(base, ~mask);
  return e.bitOr(e.bitAnd(e.shl(field, at), mask), kept);
}

static Value shift(Emitter &e, Value a, Value amount) {
  amount = e.has("clamp") ? e.min(amount, 32, /*isSigned=*/false)
                          : e.bitAnd(amount, 31);
  if (e.mnemonic() == "vshr")
    return e.shr(a, amount, /*isSigned=*/true);
  // Only the sign outlasts a shift by 32, and the rest could overflow.
  Value sign = e.saturate(a, 2, /*isSigned=*/true);
  return e.shl(e.select(e.eq(amount, 32), sign, a), amount);
}

/// Operation `op` on signed values that are too wide to overflow.
static Value compute(Emitter &e, StringRef op, Value a, Value b) {
  if (op == "add")
    return e.add(a, b);
  if (op == "sub")
    return e.sub(a, b);
  if (op == "min")
    return e.min(a, b, /*isSigned=*/true);
  if (op == "max")
    return e.max(a, b, /*isSigned=*/true);
  if (op == "absdiff") {
    Value difference = e.sub(a, b);
    return e.max(difference, e.sub(0, difference), /*isSigned=*/true);
  }
  if (op == "avrg") {
    Value sum = e.add(a, b);
    Value negative = e.less(sum, 0, /*isSigned=*/true);
    return e.shr(e.select(negative, sum, e.add(sum, 1)), 1, /*isSigned=*/true);
  }
  if (op == "set")
    return e.resize(
        compareIntegers(e, e.modifier("cmp"), a, b, /*isSigned=*/true),
        Emitter::widthOf(a));
  return shift(e, a, b);
}

/// The instruction's own operation, saturated to `width` bits if it says so.
static Value computePrimary(Emitter &e, Value a, Value b, unsigned width) {
  Value result = compute(e, e.mnemonic().drop_front().rtrim("24"), a, b);
  return e.has("sat")
             ? e.saturate(result, width, e.operand('d').type.isSigned())
             : result;
}

static void emitScalar(Emitter &e) {
  auto [at, width] = fieldOf(e.operand('d'));
  Value a = readPart(e, 'a');
  Value result = computePrimary(e, a, readPart(e, 'b'), width);
  if (StringRef second = e.modifier("op2"); !second.empty())
    result = compute(e, second, result, readPart(e, 'c'));
  result = e.resize(result, 32);
  e.write('d',
          width < 32 ? insertField(e, e.read('c'), result, at, width) : result);
}

static void emitMad(Emitter &e) {
  auto isNegated = [&](char name) { return e.operand(name).prefix == '-'; };
  bool negatesProduct = isNegated('a') != isNegated('b');
  bool isSigned = e.type(1).isSigned() || e.type(2).isSigned() ||
                  negatesProduct || isNegated('c');
  // A product of two unsigned words leaves no room for a sign.
  unsigned width = negatesProduct || isNegated('c') ? 128 : kScalarWidth;
  Value a = e.resize(readPart(e, 'a'), width, /*isSigned=*/true);
  Value product =
      e.mul(a, e.resize(readPart(e, 'b'), width, /*isSigned=*/true));
  Value c = e.resize(e.read('c'), width, isSigned);
  if (negatesProduct)
    product = e.sub(0, product);
  Value result = isNegated('c') ? e.sub(product, c) : e.add(product, c);
  result = e.add(result, e.has("po"));
  if (e.has("shr7") || e.has("shr15"))
    result = e.shr(result, e.has("shr7") ? 7 : 15, isSigned);
  if (e.has("sat"))
    result = isSigned ? e.saturate(result, 32, isSigned)
                      : e.min(result, UINT32_MAX, isSigned);
  e.write('d', e.resize(result, 32));
}

static std::string checkMad(const ast::Instruction &instruction,
                            const ast::Module &module) {
  auto isNegated = [&](char name) {
    return instruction.find(name)->prefix == '-';
  };
  bool negatesProduct = isNegated('a') != isNegated('b');
  if (negatesProduct + isNegated('c') + instruction.opcode->has("po") > 1)
    return "'vmad' takes only one of '.po', a negated product and a negated "
           "addend";
  return checkSelectors(instruction, module);
}

/// Lane `lane` of operand `name`, which may come from either `a` or `b`.
static Value readLane(Emitter &e, char name, unsigned lane, unsigned lanes) {
  const ast::Operand &operand = e.operand(name);
  unsigned source = name == 'a' ? lane : lanes + lane;
  if (operand.selectorLength)
    source = operand.selector().drop_back(lane).back() - '0';
  unsigned width = 32 / lanes;
  return e.extractField(e.read(source < lanes ? 'a' : 'b'),
                        width * (source % lanes), width,
                        operand.type.isSigned());
}

/// Whether this is the form that nvcc uses for `__vabsdiffu4` and `__vsadu4`.
static bool isByteDistance(Emitter &e) {
  return e.mnemonic() == "vabsdiff4" &&
         llvm::all_of(StringRef("dab"), [&](char name) {
           return !e.operand(name).type.isSigned() &&
                  !e.operand(name).selectorLength;
         });
}

static void emitByteDistance(Emitter &e) {
  Value a = e.read('a');
  Value result = ptx::DistanceOp::create(e, a, e.read('b'));
  if (e.has("add"))
    result = ptx::DotOp::create(e, result, e.i32(0x01010101), e.read('c'));
  e.write('d', result);
}

static void emitSimd(Emitter &e) {
  if (isByteDistance(e))
    return emitByteDistance(e);
  unsigned lanes = lanesOf(e.mnemonic());
  unsigned width = 32 / lanes;
  StringRef mask = e.operand('d').selector();
  Value result = e.read('c');
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (!mask.empty() && !mask.contains(llvm::hexdigit(lane)))
      continue;
    Value a = readLane(e, 'a', lane, lanes);
    Value value = computePrimary(e, a, readLane(e, 'b', lane, lanes), width);
    result = e.has("add") ? e.add(result, value)
                          : insertField(e, result, value, width * lane, width);
  }
  e.write('d', result);
}

static constexpr ModifierSet kSets[] = {
    {"vop", "vadd|vsub|vabsdiff|vmin|vmax"},
    {"vop2", "vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2"},
    {"vop4", "vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4"},
    {"op2", "add|min|max"},
    {"cmp", "eq|ne|lt|le|gt|ge"},
};

static constexpr Row kRows[] = {
    {"$vop.$word.$word.$word{.sat}{.$op2} d{.sel}, a:T1{.sel}, b:T2{.sel}{, c} "
     "@sm_20 @2.0",
     emitScalar, Guarding::Blend, checkScalar},
    {"vshl|vshr.$word.$word.u32{.sat}.clamp|wrap{.$op2} d{.sel}, a:T1{.sel}, "
     "b:T2{.sel}{, c} @sm_20 @2.0",
     emitScalar, Guarding::Blend, checkScalar},
    {"vset.$word.$word.$cmp{.$op2} d:u32{.sel}, a{.sel}, b:T1{.sel}{, c:u32} "
     "@sm_20 @2.0",
     emitScalar, Guarding::Blend, checkScalar},
    {"vmad.$word.$word.$word{.po}{.sat}{.shr7|shr15} d, {-}a:T1{.sel}, "
     "{-}b:T2{.sel}, {-}c @sm_20 @2.0",
     emitMad, Guarding::Blend, checkMad},
    {"$vop2|$vop4.$word.$word.$word{.sat|add} d{.sel}, a:T1{.sel}, b:T2{.sel}, "
     "c @sm_30 @3.0",
     emitSimd, Guarding::Blend, checkSelectors},
    {"vset2|vset4.$word.$word.$cmp{.add} d:u32{.sel}, a{.sel}, b:T1{.sel}, "
     "c:u32 @sm_30 @3.0",
     emitSimd, Guarding::Blend, checkSelectors},
};

static bool hasConstant(const ast::Instruction &instruction,
                        const ast::Module & /*module*/) {
  return llvm::any_of(instruction.operands, [](const ast::Operand &operand) {
    return operand.is(ast::Operand::Kind::Immediate);
  });
}

static constexpr Rule kRules[] = {
    {"$vop2|$vop4|vset2|vset4", "its operands must be registers", hasConstant},
};

constexpr Family ptxjit::kVideoFamily = {"Video", kRows, kSets, kRules};
