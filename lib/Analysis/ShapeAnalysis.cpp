//===- ShapeAnalysis.cpp - The lane shape of every value ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An optimistic fixed point. Block arguments only ever lose precision, which
// bounds the iteration; all else is recomputed from them.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Analysis/Divergence.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using llvm::KnownBits;

ShapeAnalysis::ShapeAnalysis(func::FuncOp function, const FlowOrder *order,
                             OpFilter isAgreed, OpFilter isOutOfStep)
    : kernel(function), lattice(function.getContext(), kernel.getGang()),
      order(order), isAgreed(isAgreed), isOutOfStep(isOutOfStep) {
  SmallVector<Block *> blocks = order ? llvm::to_vector(order->getBlocks())
                                      : getReversePostOrder(function.getBody());
  staleBlocks.insert_range(blocks);
  while (!staleBlocks.empty())
    for (Block *block : blocks)
      if (staleBlocks.erase(block))
        visit(block);
}

LaneShape ShapeAnalysis::get(Value value) const {
  auto entry = shapes.find(value);
  if (entry != shapes.end() && entry->second.level != Level::Undefined)
    return entry->second;
  return LaneShape::uniform(Level::Block, value.getType());
}

Level ShapeAnalysis::getBranchAgreement(Block *block) const {
  Value condition = getBranchCondition(block);
  return condition ? getAgreement(get(condition)) : Level::Block;
}

void ShapeAnalysis::update(Value value, const LaneShape &shape) {
  LaneShape &known = shapes[value];
  if (known == shape)
    return;
  known = shape;
  for (Operation *user : value.getUsers()) {
    // A block's first visit sees all its ops anyway.
    if (visited.contains(user->getBlock())) {
      staleOps.insert(user);
      staleBlocks.insert(user->getBlock());
    }
  }
}

void ShapeAnalysis::visit(Block *block) {
  bool isFirst = !visited.contains(block);
  for (BlockArgument argument : block->getArguments())
    visitArgument(argument);
  for (Operation &op : *block) {
    if (!isFirst && !staleOps.erase(&op))
      continue;
    for (Value result : op.getResults())
      update(result, compute(&op, result.getType()));
    if (op.getNumSuccessors())
      visitBranch(block);
  }
  visited.insert(block);
}

void ShapeAnalysis::visitArgument(BlockArgument argument) {
  Block *block = argument.getOwner();
  LaneShape old = shapes.lookup(argument), shape = old;
  for (BlockOperand &edge : block->getUses())
    shape = lattice.join(
        shape, shapes.lookup(getIncomingValue(edge, argument.getArgNumber())));
  shape = lattice.choose(shape, joins.lookup(block));
  if (old.level != Level::Undefined && shape.base != old.base) {
    // A counter would lose its leading zeros one iteration at a time.
    APInt low =
        APInt::getLowBitsSet(shape.base.getBitWidth(),
                             (shape.base.Zero | shape.base.One).countr_one());
    shape.base.Zero &= low;
    shape.base.One &= low;
  }
  update(argument, shape);
}

void ShapeAnalysis::visitBranch(Block *block) {
  for (Block *successor : block->getSuccessors())
    if (successor->getNumArguments())
      staleBlocks.insert(successor);

  Level agreement = getBranchAgreement(block);
  if (!order || agreement <= std::max(traced.lookup(block), Level::Block))
    return;
  traced[block] = agreement;
  Divergence divergence = traceDivergence(*order, block);
  for (Block *join : divergence.joins) {
    if (Level &level = joins[join]; level < agreement) {
      level = agreement;
      staleBlocks.insert(join);
    }
  }
  if (agreement > Level::Gang)
    staggeredExits.insert_range(divergence.staggeredExits);
}

bool ShapeAnalysis::isDivergentLoop(FlowOrder::Loop *loop) const {
  return llvm::any_of(order->getExits(loop),
                      [&](Block *exit) { return isStaggeredExit(exit); });
}

LaneShape ShapeAnalysis::computeLoad(ptx::LoadOp load, Type type) const {
  LaneShape address = lattice.perChunk(get(load.getAddress()));
  if (load.getSpace() == ptx::Space::Local)
    return lattice.varying(type.getIntOrFloatBitWidth());
  if (!address.isUniform(Level::Chunk))
    return address.isLikely() && !address.pattern && type.isInteger()
               ? lattice.likely(LaneShape::uniform(Level::Chunk, type))
               : lattice.varying(type.getIntOrFloatBitWidth());
  bool isFixed = ptx::isReadOnly(load.getSpace()) || kernel.getMaxGangs() == 1;
  // A gang that skips the load has no value in common with the others.
  bool perGang =
      load.getOrdering() != ptx::Ordering::Weak ||
      !(isFixed || (isAgreed && isAgreed(load))) ||
      (load.getGuard() && !get(load.getGuard()).isUniform(Level::Block));
  return LaneShape::uniform(
      std::max(address.level, perGang ? Level::Gang : Level::Block), type);
}

/// Whether `op` takes the upper half of an index times a uniform number. That
/// is the first step of a division, whose quotient most chunks share.
bool ShapeAnalysis::startsDivision(Operation *op) const {
  auto product = isa<arith::ShRUIOp>(op)
                     ? op->getOperand(0).getDefiningOp<arith::MulIOp>()
                     : nullptr;
  if (!product || getConstantIntValue(op->getOperand(1)) != 32)
    return false;
  LaneShape index = get(product.getLhs()), factor = get(product.getRhs());
  if (index.isUniform())
    std::swap(index, factor);
  return factor.isUniform() && !index.isIrregular() &&
         uint64_t(index.offset(1)) <= 1;
}

LaneShape ShapeAnalysis::compute(Operation *op, Type type) const {
  unsigned bits = type.getIntOrFloatBitWidth();
  LaneShape varying = lattice.varying(bits);
  if (isOutOfStep && isOutOfStep(op))
    return varying;
  LaneShape perBlock = LaneShape::uniform(Level::Block, type);
  LaneShape perGang = LaneShape::uniform(Level::Gang, type);
  // In a gang narrower than a warp, the scheduler hands each lane its result.
  auto perWarpIf = [&](Value operand) {
    return lattice.getGang().width == abi::kWarpSize && get(operand).isUniform()
               ? perGang
               : varying;
  };
  return TypeSwitch<Operation *, LaneShape>(op)
      .Case([&](arith::ConstantOp constant) {
        if (auto number = dyn_cast<IntegerAttr>(constant.getValue()))
          perBlock.base = KnownBits::makeConstant(number.getValue());
        return perBlock;
      })
      .Case([&](ptx::LaneConstantOp constant) {
        return lattice.constant(
            bits, [&](unsigned lane) { return constant.getValues()[lane]; });
      })
      .Case([&](ptx::UndefOp) { return LaneShape(); })
      .Case<ptx::GangIdOp, ptx::SlotOp>([&](auto) {
        perGang.base.Zero.setBitsFrom(llvm::Log2_32_Ceil(kernel.getMaxGangs()));
        return perGang;
      })
      .Case([&](ptx::ExpectOp expect) {
        LaneShape shape = get(expect.getValue());
        if (!shape.isVarying())
          return shape;
        shape.pattern =
            lattice.makePattern(Level::Chunk, bits, [&](unsigned lane) {
              return expect.getPattern()[lane];
            });
        return lattice.likely(shape);
      })
      .Case<ptx::SpecialRegisterOp, ptx::WindowOp>(
          [&](auto) { return perBlock; })
      .Case([&](ptx::BarrierOp barrier) {
        return barrier.getCount() ? varying : perBlock;
      })
      .Case<ptx::AnyOp, ptx::FullOp, ptx::FirstLaneOp, ptx::ActiveMaskOp>(
          [&](auto) { return perGang; })
      .Case<ptx::VoteOp, ptx::ReduceOp>(
          [&](auto warpOp) { return perWarpIf(warpOp.getMembers()); })
      .Case(
          [&](ptx::ShuffleOp shuffle) { return perWarpIf(shuffle.getLane()); })
      .Case([&](ptx::LoadOp load) { return computeLoad(load, type); })
      .Default([&](Operation *) {
        if (!op->hasTrait<OpTrait::Elementwise>() && !isa<ptx::BlendOp>(op))
          return varying;
        auto operands = llvm::map_to_vector<3>(
            op->getOperands(), [&](Value operand) { return get(operand); });
        if (op->getNumResults() == 1) {
          LaneShape shape = lattice.transfer(op, operands);
          return shape.isIrregular() && startsDivision(op)
                     ? lattice.likely(perGang)
                     : shape;
        }
        Level level = Level::Block;
        for (const LaneShape &operand : operands)
          level = std::max(level, getAgreement(operand));
        return level <= Level::Gang ? LaneShape::uniform(level, type) : varying;
      });
}
