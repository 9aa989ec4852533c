//===- Frame.cpp - Values that outlive a region ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frame.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;

/// A resumable kernel runs a gang at a time, so each gang's values lie
/// together, in a *record*. The frame has nothing else but the state of the
/// block.
static constexpr uint64_t kFirstRecord =
    llvm::alignTo<abi::kCacheLine>(sizeof(abi::BlockState));

Frame::Frame(func::FuncOp function, const RegionPartition &partition,
             const ShapeAnalysis &shapes)
    : kernel(function), partition(partition), shapes(shapes) {
  if (partition.hasScheduledRegions())
    allocate(sizeof(abi::BlockState));
  findRecomputed(function);
}

/// The scheduler lets each warp go at its own pace, and regroups lanes that are
/// out of step.
Level Frame::getSharing(Value value) const {
  LaneShape shape = shapes.get(value);
  Block *block = value.getParentBlock();
  if (!shape.isExact())
    return Level::Varying;
  if (!partition.isScheduled(block))
    return shape.level;
  return partition.isInStep(block) ? std::max(shape.level, Level::Gang)
                                   : Level::Varying;
}

void Frame::findRecomputed(func::FuncOp function) {
  constexpr unsigned kMaxCost = 24, kVectorCost = 8;
  for (Block *block : getReversePostOrder(function.getBody())) {
    for (Operation &op : *block) {
      if (op.getNumResults() != 1 && !ptx::isParameterLoad(&op))
        continue;
      if (!isPure(&op) && !ptx::isParameterLoad(&op))
        continue;
      LaneShape shape = shapes.get(op.getResult(0));
      unsigned cost = shape.isIrregular() ? kVectorCost : 1;
      for (Value operand : op.getOperands()) {
        if (auto entry = costs.find(operand); entry != costs.end())
          cost += entry->second;
        else if (getSharing(operand) == Level::Varying)
          cost += kMaxCost;
      }
      if (op.getNumOperands() == 0 || ptx::isParameterLoad(&op))
        cost = 0;
      if (cost <= kMaxCost)
        for (Value result : op.getResults())
          costs[result] = cost;
    }
  }
}

/// The blocks that can follow `block` before `header` comes again.
static DenseSet<Block *> findRestOfIteration(Block *block, Block *header) {
  DenseSet<Block *> found;
  for (SmallVector<Block *> work{block}; !work.empty();)
    for (Block *next : work.pop_back_val()->getSuccessors())
      if (next != header && found.insert(next).second)
        work.push_back(next);
  return found;
}

void Frame::updateInPlace(Block *header, DominanceInfo &dominance) {
  auto isBackEdge = [&](BlockOperand &edge) {
    return dominance.dominates(header, edge.getOwner()->getBlock());
  };
  auto backEdges = llvm::make_filter_range(header->getUses(), isBackEdge);
  if (!llvm::hasSingleElement(backEdges))
    return;
  DenseMap<Block *, DenseSet<Block *>> rests;
  for (BlockArgument argument : header->getArguments()) {
    Value next = getIncomingValue(*backEdges.begin(), argument.getArgNumber());
    Operation *op = next.getDefiningOp();
    if (!op || !dominance.dominates(header, op->getBlock()) ||
        isRecomputed(next) || getSharing(next) != Level::Varying ||
        getSharing(argument) != Level::Varying)
      continue;
    auto [rest, isNew] = rests.try_emplace(op->getBlock());
    if (isNew)
      rest->second = findRestOfIteration(op->getBlock(), header);
    if (llvm::none_of(argument.getUsers(), [&](Operation *user) {
          return rest->second.contains(user->getBlock()) ||
                 (user->getBlock() == op->getBlock() &&
                  op->isBeforeInBlock(user));
        })) {
      ptx::count(op, ptx::Optimization::UpdatesInPlace,
                 replaced.try_emplace(next, argument).second);
    }
  }
}

/// The blocks at whose start `argument` holds a value that is still needed, and
/// its own. Gives none if they are too many.
static SmallVector<Block *> findLiveBlocks(BlockArgument argument) {
  SmallVector<Block *> live = {argument.getOwner()};
  if (anyLiveBlock(argument, [&](Block *block) {
        live.push_back(block);
        return live.size() > budget::kCoalescedBlocks;
      }))
    live.clear();
  return live;
}

/// An argument's place is written as its block starts. So it can be that of
/// other arguments, if no block starts with two of them live.
void Frame::coalesceArguments(func::FuncOp function) {
  DenseSet<Value> updated(llvm::from_range, llvm::make_second_range(replaced));
  auto mayShare = [&](Value value) {
    return isa<BlockArgument>(value) && !updated.contains(value) &&
           partition.isScheduled(value.getParentBlock()) &&
           getSharing(value) == Level::Varying;
  };
  llvm::EquivalenceClasses<Value> classes;
  // By a class's leader.
  DenseMap<Value, DenseSet<Block *>> occupied;
  auto findLeader = [&](Value value) {
    if (!classes.contains(value))
      occupied[value].insert_range(findLiveBlocks(cast<BlockArgument>(value)));
    return classes.getOrInsertLeaderValue(value);
  };
  auto join = [&](Value first, Value second) {
    std::array leaders = {findLeader(first), findLeader(second)};
    DenseSet<Block *> *large = &occupied[leaders[0]],
                      *small = &occupied[leaders[1]];
    if (large->size() < small->size()) {
      std::swap(large, small);
      std::swap(leaders[0], leaders[1]);
    }
    if (small->empty() || llvm::set_intersects(*small, *large))
      return;
    large->insert_range(*small);
    classes.unionSets(leaders[0], leaders[1]);
    ptx::count(function, ptx::Optimization::CoalescedArguments);
  };

  for (const WaitFreeRegion &region : partition.getRegions())
    for (BlockArgument argument : region.getEntry()->getArguments())
      for (BlockOperand &edge : region.getEntry()->getUses())
        if (Value incoming = getIncomingValue(edge, argument.getArgNumber());
            mayShare(argument) && mayShare(incoming))
          join(argument, incoming);
  for (const auto *member : classes)
    if (!member->isLeader() || member->getNext())
      replaced[member->getData()] = classes.getLeaderValue(member->getData());
}

void Frame::group(ValueRange values) {
  SetVector<Value> owners;
  for (Value value : values) {
    Value owner = replaced.lookup_or(value, value);
    if (getSharing(value) != Level::Varying || members.contains(owner) ||
        !owners.insert(owner))
      return;
  }
  for (auto [index, owner] : llvm::enumerate(owners))
    members[owner] = {owners.front(), int64_t(index), int64_t(owners.size())};
}

void Frame::groupSums(func::FuncOp function) {
  for (ptx::WgmmaOp product : function.getOps<ptx::WgmmaOp>()) {
    group(llvm::map_to_vector(product.getC(), ptx::skipBitcast));
    group(llvm::map_to_vector(product.getD(), ptx::followBitcast));
  }
}

int64_t Frame::allocate(uint64_t bytes) {
  size = llvm::alignTo(
      size, std::min<uint64_t>(llvm::PowerOf2Ceil(bytes), abi::kCacheLine));
  uint64_t offset = std::exchange(size, size + bytes);
  // A gang's values would otherwise all fall into the same few cache sets.
  if (bytes % (8 * abi::kCacheLine) == 0)
    size += abi::kCacheLine;
  return int64_t(offset);
}

int64_t Frame::allocateInRecord(uint64_t bytes) {
  // Small values share lines.
  bool isSmall = bytes < abi::kCacheLine;
  uint64_t &next = isSmall ? nextSmall : recordSize;
  if (isSmall) {
    next = llvm::alignTo(next, bytes);
    if (next % abi::kCacheLine == 0)
      next = std::exchange(recordSize, recordSize + abi::kCacheLine);
  }
  return int64_t(std::exchange(next, next + bytes));
}

/// The size of a record is filled in last.
Value Frame::findRecord(IntBuilder &b, Value gang) {
  auto stride = arith::ConstantIntOp::create(b, 0, 32);
  strides.push_back(stride);
  return b.add(Value(arith::MulIOp::create(b, gang, stride)), kFirstRecord);
}

uint64_t Frame::finish() {
  if (strides.empty())
    return size;
  // An odd number of lines spreads the records over the sets of the cache.
  uint64_t stride = recordSize | abi::kCacheLine;
  for (arith::ConstantOp constant : strides)
    constant.setValueAttr(
        IntegerAttr::get(constant.getType(), int64_t(stride)));
  return kFirstRecord + stride * kernel.getMaxGangs();
}

Value Frame::getAddress(IntBuilder &b, Value gang, Value value) {
  ptx::Gang shape = kernel.getGang();
  Level sharing = getSharing(value);
  unsigned lanesPerCopy = sharing == Level::Varying ? 1
                          : sharing == Level::Chunk ? shape.chunk
                                                    : shape.width;
  int64_t bytes = ptx::getStoredBytes(value.getType());
  int64_t valueBytes = bytes * (shape.width / lanesPerCopy);
  Value owner = replaced.lookup_or(value, value);
  Member member = members.lookup_or(owner, Member{owner, 0, 1});
  int64_t gangBytes = valueBytes * member.count;
  auto [entry, isNew] = offsets.try_emplace(member.first);
  if (isNew && partition.isResumable())
    entry->second = allocateInRecord(gangBytes);
  else if (isNew)
    entry->second = allocate(
        sharing == Level::Block ? bytes : gangBytes * kernel.getMaxGangs());
  kept.insert(owner);
  if (sharing == Level::Block)
    return b.i32(entry->second);
  Value &place = places[{gang, bytes, gangBytes, lanesPerCopy}];
  if (!place) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(gang);
    Value copy = b.div(b.laneIndex(shape.width), lanesPerCopy);
    Value start =
        partition.isResumable() ? findRecord(b, gang) : b.mul(gang, gangBytes);
    place = b.add(start, b.mul(copy, bytes));
  }
  return b.add(place, entry->second + member.index * valueBytes);
}

void Frame::save(IntBuilder &b, Value gang, Value value, Value copy) {
  DenseI64ArrayAttr pattern = shapes.get(value).pattern;
  if (pattern && getSharing(value) != Level::Varying)
    copy = b.sub(
        copy, Value(ptx::LaneConstantOp::create(b, copy.getType(), pattern)));
  b.store(ptx::Space::Frame, getAddress(b, gang, value), copy);
}

/// Also tells later analyses what was known of the value's shape.
Value Frame::restore(IntBuilder &b, Value gang, Value value) {
  Type type = value.getType();
  Value copy = b.load(ptx::Space::Frame, getAddress(b, gang, value), type);
  LaneShape shape = shapes.get(value);
  if (!type.isInteger() || shape.isIrregular())
    return copy;

  if (getSharing(value) == Level::Varying) {
    SmallVector<int64_t> pattern;
    for (unsigned lane : llvm::seq(kernel.getGang().width))
      pattern.push_back(shape.offset(lane));
    return ptx::ExpectOp::create(b, copy, pattern);
  }
  if (!shape.base.Zero.isZero())
    copy = b.bitAnd(copy, Value(arith::ConstantOp::create(
                              b, b.getIntegerAttr(type, ~shape.base.Zero))));
  if (shape.pattern)
    copy =
        b.add(copy, Value(ptx::LaneConstantOp::create(b, type, shape.pattern)));
  return copy;
}
