//===- LaneValues.cpp - A thread's values, for a whole gang ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LaneValues.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"

using namespace mlir;
using namespace ptxjit;
using Predicate = GangBuilder::Predicate;

void LaneValues::define(Value value, ArrayRef<Value> parts) {
  entries[value].parts.assign(parts);
}

Value LaneValues::buildNoWrapTest(ArrayRef<Value> bases, const LaneShape &shape,
                                  bool isSigned) {
  Value holds = b.i1(true);
  if (!shape.pattern)
    return holds;
  auto [least, most] = std::ranges::minmax(shape.pattern.asArrayRef());
  unsigned bits = bases.front().getType().getIntOrFloatBitWidth();
  int64_t lowest = (isSigned ? llvm::minIntN(bits) : 0) - least;
  int64_t highest =
      (isSigned ? llvm::maxIntN(bits) : int64_t(llvm::maxUIntN(bits))) - most;
  for (Value base : llvm::SmallSetVector<Value, 4>(llvm::from_range, bases)) {
    Value fits =
        least ? b.compare(Predicate::ule, b.sub(base, lowest), highest - lowest)
              : b.compare(isSigned ? Predicate::sle : Predicate::ule, base,
                          highest);
    holds = b.bitAnd(fits, holds);
  }
  return holds;
}

void LaneValues::defineGuarded(Operation *op, ArrayRef<Value> parts) {
  Value result = op->getResult(0), source = op->getOperand(0);
  Entry entry;
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op)) {
    entry.holds = buildNoWrapTest(entries.at(source).parts, shapeOf(source),
                                  isa<arith::ExtSIOp>(op));
    entry.origin = result;
  } else {
    bool isFirst = shapeOf(source).isGuarded();
    const Entry &from = entries.at(op->getOperand(isFirst ? 0 : 1));
    uint64_t factor = isa<arith::SubIOp>(op) && !isFirst ? -1 : 1;
    if (isa<arith::MulIOp, arith::ShLIOp>(op)) {
      factor = shapeOf(op->getOperand(1)).valueAt(0).getZExtValue();
      factor = isa<arith::MulIOp>(op) ? factor : uint64_t(1) << factor;
    }
    entry = {{}, from.holds, from.origin, int64_t(from.scale * factor), {}};
  }
  entry.parts.assign(parts);
  entries[result] = std::move(entry);
}

/// Builds what is derived from `from` alone once, right after it.
Value LaneValues::share(Value from, Attribute key,
                        function_ref<Value()> build) {
  if (Value known = shared.lookup({from, key}))
    return known;
  if (onRarePath)
    return build();
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(from);
  Value built = build();
  ptx::nameAfter(built, from);
  return shared[{from, key}] = built;
}

Value LaneValues::base(Value value, unsigned chunk) {
  const Parts &parts = entries.at(value).parts;
  LaneShape shape = shapeOf(value);
  if (shape.isVarying())
    return b.extract(parts[chunk], 0);
  if (shape.level == Level::Chunk)
    return parts[chunk];
  int64_t offset = shape.offset(chunk * b.gang.chunk);
  Value first = parts.front();
  if (!offset)
    return first;
  return share(first, b.getI64IntegerAttr(offset),
               [&] { return b.add(first, offset); });
}

Value LaneValues::predict(Value value, unsigned chunk) {
  LaneShape shape = shapeOf(value);
  Value scalar =
      entries.at(value).parts[shape.level == Level::Chunk ? chunk : 0];
  Value splat = share(scalar, {}, [&] { return b.splat(scalar); });
  if (!shape.pattern)
    return splat;
  ArrayRef<int64_t> offsets = shape.pattern.asArrayRef().slice(
      size_t(chunk) * b.gang.chunk, b.gang.chunk);
  return share(splat, b.getDenseI64ArrayAttr(offsets), [&] {
    return b.add(splat, b.chunkConstant(value.getType(), [&](unsigned lane) {
      return offsets[lane];
    }));
  });
}

Value LaneValues::extend(Value extension, unsigned chunk) {
  Operation *op = extension.getDefiningOp();
  return b.resize(vector(op->getOperand(0), chunk), 64,
                  isa<arith::ExtSIOp>(op));
}

Value LaneValues::residue(Value value, unsigned chunk) {
  if (!shapeOf(value).isGuarded())
    return b.zero(b.chunkType(value.getType()));
  const Entry &entry = entries.at(value);
  Value own =
      isa<BlockArgument>(entry.origin)
          ? entries.at(entry.origin).residues[chunk]
          : b.sub(extend(entry.origin, chunk), predict(entry.origin, chunk));
  return b.mul(own, entry.scale);
}

Value LaneValues::vector(Value value, unsigned chunk) {
  LaneShape shape = shapeOf(value);
  if (shape.isVarying())
    return entries.at(value).parts[chunk];
  if (!shape.isGuarded())
    return predict(value, chunk);
  if (entries.at(value).origin == value && !isa<BlockArgument>(value))
    return extend(value, chunk);
  return b.add(predict(value, chunk), residue(value, chunk));
}

Parts LaneValues::vectors(Value value) {
  return b.forEachChunk([&](unsigned chunk) { return vector(value, chunk); });
}

void LaneValues::addArguments(Block *block, BlockArgument argument) {
  LaneShape shape = shapeOf(argument);
  Type scalar = argument.getType(), vector = b.chunkType(scalar);
  auto add = [&](Type type, unsigned count) {
    Parts parts;
    while (count--)
      parts.push_back(block->addArgument(type, argument.getLoc()));
    return parts;
  };
  Entry &entry = entries[argument];
  entry.parts = add(shape.isVarying() ? vector : scalar,
                    shape.level >= Level::Chunk ? b.gang.chunks() : 1);
  if (shape.isGuarded()) {
    entry.holds = add(b.getI1Type(), 1).front();
    entry.origin = argument;
    entry.residues = add(vector, b.gang.chunks());
  }
}

void LaneValues::pass(Value value, BlockArgument argument,
                      SmallVectorImpl<Value> &operands) {
  LaneShape shape = shapeOf(argument);
  for (unsigned chunk :
       llvm::seq(shape.level >= Level::Chunk ? b.gang.chunks() : 1))
    operands.push_back(shape.isVarying() ? vector(value, chunk)
                                         : base(value, chunk));
  if (!shape.isGuarded())
    return;
  operands.push_back(shapeOf(value).isGuarded() ? holds(value) : b.i1(true));
  for (unsigned chunk : llvm::seq(b.gang.chunks()))
    operands.push_back(residue(value, chunk));
}

Parts LaneValues::masks(ptx::GuardedOpInterface op) {
  if (Value guard = op.getGuard())
    return vectors(guard);
  return Parts(b.gang.chunks(), b.splat(b.i1(true)));
}

Value LaneValues::laneBits(ptx::GuardedOpInterface op) {
  return op.getGuard() ? b.laneBits(masks(op))
                       : b.constant(b.getIntegerType(b.gang.width), -1);
}

/// For an ordered comparison of an index with a bound, its results in the lanes
/// with the least and the greatest index. All others lie between.
Parts LaneValues::compareEnds(Value predicate) {
  Value inner;
  bool isNegated = matchPattern(
      predicate, m_Op<arith::XOrIOp>(matchers::m_Any(&inner), m_One()));
  auto compare = (isNegated ? inner : predicate).getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() <= Predicate::ne)
    return {};
  unsigned side = shapeOf(compare.getLhs()).isUniform();
  LaneShape index = shapeOf(compare->getOperand(side));
  if (!shapeOf(compare->getOperand(1 - side)).isUniform() || !index.isExact() ||
      index.level > Level::Gang || !index.pattern)
    return {};
  // Offsets that stay within the base's low zeros cannot wrap.
  auto [least, most] = std::ranges::minmax(index.pattern.asArrayRef());
  if (least < 0 || !llvm::isUIntN(std::min(index.base.countMinTrailingZeros(),
                                           index.base.getBitWidth() - 1),
                                  most))
    return {};
  Parts ends;
  for (int64_t offset : {least, most}) {
    std::array operands = {base(compare.getLhs()), base(compare.getRhs())};
    operands[side] = b.add(operands[side], offset);
    Value end = b.compare(compare.getPredicate(), operands[0], operands[1]);
    ends.push_back(isNegated ? b.bitNot(end) : end);
  }
  return ends;
}

Value LaneValues::anyLane(Value predicate) {
  LaneShape shape = shapeOf(predicate);
  if (shape.pattern && shape.isExact())
    return b.i1(true);
  Parts scalars = shape.isUniform(Level::Chunk) ? entries.at(predicate).parts
                                                : compareEnds(predicate);
  if (scalars.empty())
    return b.anyLane(vectors(predicate));
  Value any = b.i1(false);
  for (Value part : scalars)
    any = b.bitOr(part, any);
  return any;
}

Value LaneValues::allLanes(Value predicate) {
  Parts scalars = shapeOf(predicate).isUniform(Level::Chunk)
                      ? entries.at(predicate).parts
                      : compareEnds(predicate);
  if (scalars.empty())
    return b.allLanes(vectors(predicate));
  Value all = b.i1(true);
  for (Value part : scalars)
    all = b.bitAnd(part, all);
  return all;
}

Value LaneValues::anyLane(ptx::GuardedOpInterface op,
                          std::optional<unsigned> chunk) {
  Value guard = op.getGuard();
  if (!guard)
    return {};
  if (!chunk || b.gang.chunks() == 1 || shapeOf(guard).isUniform())
    return op.getLive() ? Value() : anyLane(guard);
  if (chunkShapeOf(guard).isUniform(Level::Chunk))
    return base(guard, *chunk);
  Value mask = vector(guard, *chunk);
  return share(mask, b.getUnitAttr(), [&] { return b.anyLane(mask); });
}
