//===- ShapeTransfer.cpp - The shapes of arithmetic results ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A base is the value in one lane, so whenever a result has a base, it is the
// op applied to the operands' bases. What is left to decide is whether the
// other lanes lie at constant distances from it, which each rule below proves.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/LaneShape.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using llvm::KnownBits;

using Shapes = ArrayRef<LaneShape>;
using MaybePattern = std::optional<DenseI64ArrayAttr>;

static bool isSelect(Operation *op) {
  return isa<arith::SelectOp, ptx::BlendOp>(op);
}

static KnownBits compareBits(arith::CmpIOp op, const KnownBits &lhs,
                             const KnownBits &rhs) {
  if (!lhs.isConstant() || !rhs.isConstant())
    return KnownBits(1);
  return KnownBits::makeConstant(
      APInt(1, arith::applyCmpPredicate(op.getPredicate(), lhs.getConstant(),
                                        rhs.getConstant())));
}

/// What is known of the result of `op`. On constants this evaluates it.
static KnownBits computeBits(Operation *op, ArrayRef<KnownBits> in) {
  Type type = op->getResult(0).getType();
  unsigned bits = type.getIntOrFloatBitWidth();
  if (!type.isInteger())
    return KnownBits(bits);
  if (isSelect(op)) {
    if (in[0].isConstant())
      return in[0].isZero() ? in[2] : in[1];
    return in[1].intersectWith(in[2]);
  }
  return TypeSwitch<Operation *, KnownBits>(op)
      .Case([&](arith::AddIOp) { return KnownBits::add(in[0], in[1]); })
      .Case([&](arith::SubIOp) { return KnownBits::sub(in[0], in[1]); })
      .Case([&](arith::MulIOp) { return KnownBits::mul(in[0], in[1]); })
      .Case([&](arith::AndIOp) { return in[0] & in[1]; })
      .Case([&](arith::OrIOp) { return in[0] | in[1]; })
      .Case([&](arith::XOrIOp) { return in[0] ^ in[1]; })
      .Case([&](arith::ShLIOp) { return KnownBits::shl(in[0], in[1]); })
      .Case([&](arith::ShRUIOp) { return KnownBits::lshr(in[0], in[1]); })
      .Case([&](arith::ShRSIOp) { return KnownBits::ashr(in[0], in[1]); })
      .Case([&](arith::MinUIOp) { return KnownBits::umin(in[0], in[1]); })
      .Case([&](arith::MaxUIOp) { return KnownBits::umax(in[0], in[1]); })
      .Case([&](arith::MinSIOp) { return KnownBits::smin(in[0], in[1]); })
      .Case([&](arith::MaxSIOp) { return KnownBits::smax(in[0], in[1]); })
      .Case([&](arith::ExtUIOp) { return in[0].zext(bits); })
      .Case([&](arith::ExtSIOp) { return in[0].sext(bits); })
      .Case([&](arith::TruncIOp) { return in[0].trunc(bits); })
      .Case([&](arith::CmpIOp cmp) { return compareBits(cmp, in[0], in[1]); })
      .Case<arith::DivUIOp, arith::RemUIOp>([&](auto) {
        bool divides = isa<arith::DivUIOp>(op);
        if (!in[1].isConstant() || in[1].isZero())
          return KnownBits(bits);
        const APInt &by = in[1].getConstant();
        if (in[0].isConstant())
          return KnownBits::makeConstant(divides ? in[0].One.udiv(by)
                                                 : in[0].One.urem(by));
        if (divides && by.isPowerOf2())
          return KnownBits::lshr(
              in[0], KnownBits::makeConstant(APInt(bits, by.logBase2())));
        return divides ? KnownBits::udiv(in[0], in[1])
                       : KnownBits::urem(in[0], in[1]);
      })
      .Default([&](Operation *) { return KnownBits(bits); });
}

static unsigned countKnownLowBits(const LaneShape &shape) {
  return (shape.base.Zero | shape.base.One).countr_one();
}

static bool isScalarConstant(const LaneShape &shape) {
  return !shape.pattern && shape.isExact() && shape.base.isConstant();
}

namespace {

/// The rules for one op whose operands' patterns are relative to the same
/// lanes.
class Rules {
public:
  Rules(const ShapeLattice &lattice, Operation *op, Shapes in)
      : lattice(lattice), op(op), in(in),
        bits(op->getResult(0).getType().getIntOrFloatBitWidth()) {
    for (const LaneShape &shape : in)
      level = std::max(level, shape.level);
  }

  std::optional<LaneShape> prove() const;
  std::optional<LaneShape> proveWithGuard() const;
  std::optional<LaneShape> guess() const;

private:
  LaneShape withPattern(DenseI64ArrayAttr pattern) const;
  DenseI64ArrayAttr make(function_ref<uint64_t(unsigned)> value) const {
    return lattice.makePattern(level, bits, value);
  }
  MaybePattern evaluate(function_ref<APInt(unsigned, unsigned)> operand) const;
  MaybePattern proveLinear() const;
  MaybePattern proveExtension() const;
  MaybePattern proveByLowBits() const;
  bool staysInLowBits(const LaneShape &shape, unsigned count) const;
  bool masksPattern() const;

  const ShapeLattice &lattice;
  Operation *op;
  Shapes in;
  unsigned bits;
  Level level = Level::Block;
};

} // namespace

LaneShape Rules::withPattern(DenseI64ArrayAttr pattern) const {
  auto bases = llvm::map_to_vector<3>(
      in, [](const LaneShape &shape) { return shape.base; });
  return {level, LaneShape::Proof::Exact, pattern, computeBits(op, bases)};
}

/// Runs the op in each lane on `operand(index, lane)`.
MaybePattern
Rules::evaluate(function_ref<APInt(unsigned, unsigned)> operand) const {
  SmallVector<uint64_t, 64> values;
  SmallVector<KnownBits, 3> known(in.size());
  for (unsigned lane : llvm::seq(lattice.getGang().width)) {
    for (unsigned index : llvm::seq(in.size()))
      known[index] = KnownBits::makeConstant(operand(index, lane));
    KnownBits result = computeBits(op, known);
    if (!result.isConstant())
      return std::nullopt;
    values.push_back(result.getConstant().getZExtValue());
  }
  return make([&](unsigned lane) { return values[lane]; });
}

/// Sums and constant multiples wrap just as patterns do.
MaybePattern Rules::proveLinear() const {
  auto combine = [&](uint64_t lhs, uint64_t rhs) {
    return make([&](unsigned lane) {
      return lhs * in.front().offset(lane) + rhs * in.back().offset(lane);
    });
  };
  auto number = [&](unsigned index) {
    return in[index].base.getConstant().getZExtValue();
  };
  if (isa<arith::AddIOp>(op))
    return combine(1, 1);
  if (isa<arith::SubIOp>(op))
    return combine(1, -1);
  if (isa<arith::TruncIOp>(op))
    return combine(1, 0);
  if (isa<arith::MulIOp>(op) && isScalarConstant(in[1]))
    return combine(number(1), 0);
  if (isa<arith::ShLIOp>(op) && isScalarConstant(in[1]) && number(1) < bits)
    return combine(uint64_t(1) << number(1), 0);
  if (isa<arith::XOrIOp>(op) && !in[0].isGuarded() && isScalarConstant(in[1]) &&
      in[1].base.isAllOnes())
    return combine(-1, 0);
  return std::nullopt;
}

/// A pattern survives widening if no lane's sum can wrap.
MaybePattern Rules::proveExtension() const {
  if (!isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return std::nullopt;
  if (op->hasAttr(ptx::kNoWrapAttr) &&
      llvm::all_of(in[0].pattern.asArrayRef(), llvm::isInt<24>))
    return in[0].pattern;
  const KnownBits &base = in[0].base;
  unsigned from = base.getBitWidth();
  bool isSigned = isa<arith::ExtSIOp>(op);
  auto fits = [&](int64_t offset) {
    if (isSigned)
      return llvm::isIntN(from,
                          base.getSignedMinValue().getSExtValue() + offset) &&
             llvm::isIntN(from,
                          base.getSignedMaxValue().getSExtValue() + offset);
    return llvm::isUIntN(from, base.getMinValue().getZExtValue() + offset) &&
           llvm::isUIntN(from, base.getMaxValue().getZExtValue() + offset);
  };
  if (from > 32 || !llvm::all_of(in[0].pattern.asArrayRef(), fits))
    return std::nullopt;
  return in[0].pattern;
}

/// Whether the lanes differ only in their `count` low bits, which are known.
bool Rules::staysInLowBits(const LaneShape &shape, unsigned count) const {
  uint64_t low = shape.base.One.getLoBits(count).getZExtValue();
  return !shape.pattern ||
         llvm::all_of(shape.pattern.asArrayRef(), [&](int64_t offset) {
           return (low + offset) >> count == 0;
         });
}

/// Where lanes share all but some known low bits, an op that treats high and
/// low bits apart gives the pattern that it gives on the low bits alone. This
/// is how `tid & 15`, `tid >> 5` and `tid < 32` keep a shape.
MaybePattern Rules::proveByLowBits() const {
  if (in.size() != 2 || !op->getOperand(0).getType().isInteger())
    return std::nullopt;
  // The sign bit counts as high, so that signed ops agree with unsigned ones.
  unsigned count = std::min({countKnownLowBits(in[0]), countKnownLowBits(in[1]),
                             in[0].base.getBitWidth() - 1});
  bool byConstant = isScalarConstant(in[1]);
  bool divides = isa<arith::DivUIOp, arith::RemUIOp>(op);
  bool wholeSecond =
      byConstant && (divides || isa<arith::ShRUIOp, arith::ShRSIOp>(op));
  if (!wholeSecond &&
      !isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::CmpIOp>(op))
    return std::nullopt;
  if (divides && !in[1].base.getConstant().isPowerOf2())
    count = std::min(count, in[1].base.countMinTrailingZeros());

  // A mask within the low bits discards any carry out of them.
  bool masksCarries = isa<arith::AndIOp>(op) && byConstant &&
                      in[1].base.countMaxActiveBits() <= count;
  if (!masksCarries &&
      !(staysInLowBits(in[0], count) && staysInLowBits(in[1], count)))
    return std::nullopt;

  MaybePattern pattern = evaluate([&](unsigned index, unsigned lane) {
    APInt value = in[index].base.One + in[index].offset(lane);
    return index == 1 && wholeSecond ? value : value.getLoBits(count);
  });
  // A comparison may be decided by the high bits instead, for all lanes alike.
  if (isa<arith::CmpIOp>(op) && pattern && *pattern)
    return std::nullopt;
  return pattern;
}

/// Whether the op keeps only low bits that all lanes have in common, as a test
/// of alignment does. A lane that has wrapped is off by a multiple of 2^32.
bool Rules::masksPattern() const {
  if (!isa<arith::AndIOp>(op) || !isScalarConstant(in[1]) || !in[0].pattern)
    return false;
  int kept = in[1].base.countMaxActiveBits();
  return kept <= 32 &&
         llvm::all_of(in[0].pattern.asArrayRef(), [&](uint64_t offset) {
           return llvm::countr_zero(offset) >= kept;
         });
}

std::optional<LaneShape> Rules::prove() const {
  if (llvm::all_of(in, [](auto &s) { return s.isUniform(Level::Chunk); }))
    return withPattern({});
  if (bits > 64 ||
      llvm::any_of(in, [](auto &s) { return s.base.getBitWidth() > 64; }))
    return std::nullopt;

  unsigned guarded = llvm::count_if(in, [](auto &s) { return s.isGuarded(); });
  if (MaybePattern pattern = guarded <= 1 ? proveLinear() : std::nullopt) {
    LaneShape result = withPattern(*pattern);
    // A wrapped lane is off by a multiple of 2^32.
    if (guarded && bits > 32)
      result.proof = LaneShape::Proof::Guarded;
    return result;
  }
  if (masksPattern())
    return withPattern({});
  if (guarded)
    return std::nullopt;

  MaybePattern pattern;
  if (llvm::all_of(in, [](auto &s) { return s.isConstant(); }))
    pattern = evaluate(
        [&](unsigned index, unsigned lane) { return in[index].valueAt(lane); });
  if (!pattern && isSelect(op) && !in[0].pattern &&
      in[1].pattern == in[2].pattern)
    pattern = in[1].pattern;
  if (!pattern)
    pattern = proveExtension();
  if (!pattern)
    pattern = proveByLowBits();
  return pattern ? std::optional(withPattern(*pattern)) : std::nullopt;
}

std::optional<LaneShape> Rules::proveWithGuard() const {
  if (!isa<arith::ExtSIOp, arith::ExtUIOp>(op) || bits != 64 ||
      in[0].base.getBitWidth() != 32)
    return std::nullopt;
  // Far-flung lanes, as after hashing, would fail the guard most of the time.
  if (!llvm::all_of(in[0].pattern.asArrayRef(), llvm::isInt<24>))
    return std::nullopt;
  LaneShape result = withPattern(in[0].pattern);
  result.proof = LaneShape::Proof::Guarded;
  return result;
}

/// The pattern that holds away from the edges of an array, where a clamp or a
/// wrap-around takes no effect and a chunk lies within one row.
std::optional<LaneShape> Rules::guess() const {
  if (bits < 16 || bits > 64 || !op->getResult(0).getType().isInteger())
    return std::nullopt;
  if (std::optional<LaneShape> shape = prove())
    return shape;
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op) && in[0].base.getBitWidth() > 8)
    return withPattern(in[0].pattern);
  if (in.size() != 2 || (in[0].pattern && in[1].pattern))
    return std::nullopt;
  if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op))
    return withPattern(in[0].pattern ? in[0].pattern : in[1].pattern);
  if (in[1].pattern && op->hasTrait<OpTrait::IsCommutative>())
    return Rules(lattice, op, {in[1], in[0]}).guess();
  if (in[1].pattern)
    return std::nullopt;

  // Below this a divisor cuts too many chunks in two.
  uint64_t large = 2 * uint64_t(lattice.getGang().chunk);
  uint64_t span = 0;
  for (int64_t offset : in[0].pattern.asArrayRef())
    span = std::max(span, llvm::AbsoluteValue(offset));
  uint64_t most = in[1].base.getMaxValue().getZExtValue();
  // A shift that is not known is a stage of butterflies, or the like, and most
  // stages are wider than a chunk.
  if (isa<arith::ShRUIOp, arith::ShRSIOp>(op) &&
      (isScalarConstant(in[1]) ? most < bits && span >> most == 0
                               : span < large))
    return withPattern({});
  if (span >= large || most < large)
    return std::nullopt;
  if (isa<arith::DivUIOp, arith::DivSIOp>(op))
    return withPattern({});
  if (isa<arith::RemUIOp, arith::RemSIOp, arith::AndIOp, arith::XOrIOp>(op))
    return withPattern(in[0].pattern);
  return std::nullopt;
}

/// A select that has no certain shape.
static LaneShape chooseBetween(const ShapeLattice &lattice, Shapes in) {
  LaneShape either = lattice.join(in[1], in[2]);
  if (in[0].isUniform(Level::Chunk) && either.isLikely())
    return either;
  // As with a clamp, a uniform alternative is taken to be the exception.
  for (unsigned index : {1, 2})
    if (in[index].isUniform() && in[3 - index].pattern)
      either = in[3 - index];
  return lattice.choose(either, Level::Varying);
}

LaneShape ShapeLattice::transfer(Operation *op, Shapes operands) const {
  unsigned bits = op->getResult(0).getType().getIntOrFloatBitWidth();
  auto inChunks = [&] {
    return llvm::map_to_vector<3>(
        operands, [&](const LaneShape &shape) { return perChunk(shape); });
  };

  if (llvm::none_of(operands, [](auto &s) { return s.isVarying(); })) {
    bool mixed =
        llvm::any_of(operands, [](auto &s) { return s.level == Level::Chunk; });
    if (auto shape = mixed ? std::nullopt : Rules(*this, op, operands).prove())
      return *shape;
    if (auto shape = Rules(*this, op, inChunks()).prove())
      return *shape;
    if (auto shape = Rules(*this, op, operands).proveWithGuard())
      return *shape;
  }
  if (isSelect(op))
    return chooseBetween(*this, operands);

  SmallVector<LaneShape, 3> hoped = inChunks();
  for (LaneShape &shape : hoped) {
    if (shape.isIrregular())
      return varying(bits);
    shape.level = std::min(shape.level, Level::Chunk);
    shape.proof = LaneShape::Proof::Exact;
  }
  std::optional<LaneShape> shape = Rules(*this, op, hoped).guess();
  return shape ? likely(*shape) : varying(bits);
}
