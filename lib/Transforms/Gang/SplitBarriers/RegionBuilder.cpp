//===- RegionBuilder.cpp - Copies regions into a kernel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A value that another region needs is saved right after its definition. A copy
// that threads share is read before the region starts, as an earlier gang may
// overwrite it; a lane's own copy is read where it is used.
//
//===----------------------------------------------------------------------===//

#include "RegionBuilder.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;

RegionBuilder::RegionBuilder(func::FuncOp function,
                             const RegionPartition &partition,
                             const ShapeAnalysis &shapes)
    : function(function), kernel(function), partition(partition),
      shapes(shapes), frame(function, partition, shapes),
      b(function.getLoc(), function.getContext()),
      sites(partition.getRegions().size()) {}

Value RegionBuilder::boundGang(Value index) {
  return b.bitAnd(index, llvm::bit_ceil(kernel.getMaxGangs()) - 1);
}

Value RegionBuilder::threadOf(Value gang) {
  unsigned width = kernel.getGang().width;
  return b.add(b.mul(gang, width), b.laneIndex(width));
}

Value RegionBuilder::restore(Value value) {
  Value copy = frame.restore(b, site->gang, value);
  ptx::nameAfter(copy, value);
  return copy;
}

Value RegionBuilder::lookup(Value value) {
  if (value.getDefiningOp<ptx::GangIdOp>())
    return site->gang;
  if (value.getDefiningOp<ptx::SlotOp>())
    return commonSlot ? commonSlot : site->gang;
  if (Value copy = own.lookupOrNull(value))
    return copy;
  if (Value copy = imported.lookup(value))
    return copy;
  if (!frame.isRecomputed(value) && frame.getSharing(value) == Level::Varying)
    return restore(value);

  OpBuilder::InsertionGuard guard(b);
  if (!frame.isRecomputed(value)) {
    b.setInsertionPoint(frame.getSharing(value) == Level::Block
                            ? site->perBlock
                            : site->perGang);
    return imported[value] = restore(value);
  }
  Operation *op = value.getDefiningOp();
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return lookup(operand); });
  b.setInsertionPoint(site->perGang);
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  for (auto [result, resultCopy] :
       llvm::zip(op->getResults(), copy->getResults()))
    imported[result] = resultCopy;
  return imported[value];
}

void RegionBuilder::define(Value value, Value copy) {
  own.map(value, copy);
  definitions.push_back({value, copy, site->gang});
}

Operation *RegionBuilder::copyOp(Operation &op) {
  b.setLoc(op.getLoc());
  auto operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
    if (!ptx::needsWholeWarp(&op))
      return lookup(operand);
    Value &tile = tiles[{b.getBlock(), operand}];
    return tile = tile ? tile : lookup(operand);
  });
  Operation *copy = b.clone(op);
  copy->setOperands(operands);
  for (auto [result, resultCopy] :
       llvm::zip(op.getResults(), copy->getResults()))
    define(result, resultCopy);
  return copy;
}

/// Ends the builder's block, in which threads take `edge` out of region `from`.
void RegionBuilder::leave(BlockOperand &edge, ValueRange operands,
                          unsigned from, std::optional<unsigned> to) {
  for (auto [argument, value] : llvm::zip(edge.get()->getArguments(), operands))
    if (!frame.replaces(getIncomingValue(edge, argument.getArgNumber()),
                        argument))
      frame.save(b, site->gang, argument, value);
  if (to && goesStraightOn(from, *to)) {
    ptx::count(function, ptx::Optimization::ChainedRegions);
    cf::BranchOp::create(b, sites[*to].perGang->getBlock());
    return;
  }
  if (!to || !getRegion(*to).isScheduled)
    noteForLoops(from, to);
  if (getRegion(from).isScheduled || loops[from].hasStops)
    noteForScheduler(from, to);
  cf::BranchOp::create(b, site->end);
}

void RegionBuilder::copyTerminator(Operation &terminator, unsigned index) {
  bool isScheduled = getRegion(index).isScheduled;
  auto find = [&](Value value) { return lookup(value); };
  BlockOperand &first = terminator.getBlockOperands().front();
  if (const Stop *stop = partition.findStop(first.get());
      stop && !isScheduled) {
    b.setLoc(first.get()->front().getLoc());
    Block *onward = b.addBlock(), *aside = b.addBlock();
    markUnlikely(cf::CondBranchOp::create(b, stop->buildTest(b, shapes, find),
                                          onward, aside));
    b.setInsertionPointToEnd(aside);
    b.store(ptx::Space::Frame, b.i32(offsetof(abi::BlockState, stopped)),
            b.i32(1));
    leave(first, llvm::map_to_vector(terminator.getOperands(), find), index,
          partition.findRegion(first.get(), /*fromScheduled=*/true));
    b.setInsertionPointToEnd(onward);
  }

  auto branch = cast<BranchOpInterface>(copyOp(terminator));
  for (auto [number, edge] : llvm::enumerate(terminator.getBlockOperands())) {
    Block *target = edge.get();
    std::optional<unsigned> next = partition.findRegion(target, isScheduled);
    if (!next && !target->hasNoSuccessors()) {
      branch->setSuccessor(own.lookup(target), number);
      continue;
    }
    branch->setSuccessor(newBlock(), number);
    SuccessorOperands operands = branch.getSuccessorOperands(number);
    leave(edge, operands.getForwardedOperands(), index, next);
    operands.erase(0, operands.size());
  }
}

void RegionBuilder::copyRegion(unsigned index) {
  const WaitFreeRegion &region = getRegion(index);
  if (sites.size() > 1)
    ptx::nameRegion(region.blocks, index);
  site = &sites[index];
  own.clear();
  imported.clear();
  own.map(region.getEntry(), site->start);
  for (Block *block : llvm::drop_begin(region.blocks)) {
    Block *copy = newBlock();
    own.map(block, copy);
    for (BlockArgument argument : block->getArguments())
      define(argument,
             copy->addArgument(argument.getType(), argument.getLoc()));
  }
  for (Block *block : region.blocks) {
    b.setInsertionPointToEnd(own.lookup(block));
    for (Operation &op : block->without_terminator()) {
      if (&op != region.getWaitOp())
        copyOp(op);
      else if (op.getNumResults())
        define(op.getResult(0),
               region.isScheduled ? readResult(index) : readVotes(index));
    }
    copyTerminator(*block->getTerminator(), index);
  }
  // The scheduler may take threads to a barrier with a vote.
  if (!region.isScheduled && loops[index].hasStops)
    clearVotes(index);
  // What was put in front of the region has the labels of other places.
  for (Operation *end : {site->perBlock, site->perGang})
    ptx::nameBlock(end->getBlock(), "");
}

/// Builds the new entry block, and all else but the copies.
void RegionBuilder::buildSites() {
  Block *entry = newBlock();
  end = b.addBlock();
  if (!partition.isResumable())
    buildGangLoops();
  b.setInsertionPointToEnd(end);
  b.setLoc(function.getLoc());
  func::ReturnOp::create(b);
  ptx::nameBlock(end, "end");

  b.setInsertionPointToEnd(entry);
  if (partition.isResumable())
    return buildResumption();
  if (!partition.hasScheduledRegions()) {
    cf::BranchOp::create(b, loops.front().preheader);
    return;
  }

  // The runtime asks for the first region, for one at a barrier that a
  // scheduled one leads to, or for a scheduled one.
  SetVector<int32_t> reentries;
  for (const WaitFreeRegion &region :
       partition.getRegions().drop_front(loops.size()))
    for (Block *block : region.blocks)
      for (Block *next : block->getSuccessors())
        if (!partition.isScheduled(next) && !next->hasNoSuccessors())
          reentries.insert(int32_t(*partition.findRegion(next, false)));
  Value asked = b.special(ptx::SpecialRegister::ResumeRegion);
  Block *direct = b.addBlock();
  Block *scheduled = newBlock();
  buildResumption();
  b.setInsertionPointToEnd(entry);
  markUnlikely(cf::CondBranchOp::create(
      b, b.less(asked, loops.size(), /*isSigned=*/false), direct, scheduled));
  b.setInsertionPointToEnd(direct);
  if (reentries.empty()) {
    cf::BranchOp::create(b, loops.front().preheader);
    return;
  }
  auto targets = llvm::map_to_vector(
      reentries, [&](int32_t index) { return loops[index].preheader; });
  cf::SwitchOp::create(b, asked, loops.front().preheader, ValueRange(),
                       reentries.getArrayRef(), targets,
                       SmallVector<ValueRange>(targets.size()));
}

void RegionBuilder::run() {
  auto old = llvm::to_vector(llvm::make_pointer_range(function));
  DominanceInfo dominance;
  for (const WaitFreeRegion &region : partition.getRegions())
    frame.updateInPlace(region.getEntry(), dominance);
  frame.coalesceArguments(function);
  frame.groupSums(function);
  buildSites();
  // With one region, each gang ends before the next starts.
  if (!partition.isResumable() && sites.size() == 1) {
    b.setInsertionPoint(sites.front().perBlock);
    commonSlot = b.i32(0);
    ptx::count(function, ptx::Optimization::SharedLocalMemory,
               kernel.getLocalBytes() && kernel.getMaxGangs() > 1);
  }
  for (unsigned index : llvm::seq(sites.size()))
    copyRegion(index);
  for (auto [value, copy, gang] : definitions) {
    if (!frame.isKept(value))
      continue;
    b.setLoc(copy.getLoc());
    b.setInsertionPointAfterValue(copy);
    frame.save(b, gang, value, copy);
  }
  if (partition.hasScheduledRegions())
    recordResumePoints();
  kernel.setFrameBytes(frame.finish());

  for (Block *block : old)
    block->dropAllReferences();
  for (Block *block : old)
    block->erase();
}
