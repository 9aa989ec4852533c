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
#include "ptxjit/Dialect/PTX/Utils/Names.h"

using namespace mlir;
using namespace ptxjit;

RegionBuilder::RegionBuilder(func::FuncOp function,
                             const RegionPartition &partition,
                             const ShapeAnalysis &shapes)
    : function(function), kernel(function), partition(partition),
      frame(function, shapes, partition.isResumable()),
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

void RegionBuilder::copyTerminator(Operation &terminator, unsigned index) {
  auto branch = cast<BranchOpInterface>(copyOp(terminator));
  for (auto [edge, target] : llvm::enumerate(terminator.getSuccessors())) {
    std::optional<unsigned> next = partition.findRegion(target);
    if (!next && !target->hasNoSuccessors()) {
      branch->setSuccessor(own.lookup(target), edge);
      continue;
    }
    branch->setSuccessor(newBlock(), edge);
    SuccessorOperands operands = branch.getSuccessorOperands(edge);
    OperandRange originals = cast<BranchOpInterface>(terminator)
                                 .getSuccessorOperands(edge)
                                 .getForwardedOperands();
    for (auto [argument, original, value] :
         llvm::zip(target->getArguments(), originals,
                   operands.getForwardedOperands()))
      if (!frame.replaces(original, argument))
        frame.save(b, site->gang, argument, value);
    operands.erase(0, operands.size());
    leave(index, next);
    cf::BranchOp::create(b, site->end);
  }
}

void RegionBuilder::copyRegion(unsigned index) {
  const WaitFreeRegion &region = partition.getRegions()[index];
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
        define(op.getResult(0), getWaitResult(index));
    }
    copyTerminator(*block->getTerminator(), index);
  }
  // What was put in front of the region has the labels of other places.
  for (Operation *end : {site->perBlock, site->perGang})
    ptx::nameBlock(end->getBlock(), "");
}

void RegionBuilder::run() {
  auto old = llvm::to_vector(llvm::make_pointer_range(function));
  DominanceInfo dominance;
  for (const WaitFreeRegion &region : partition.getRegions())
    frame.updateInPlace(region.getEntry(), dominance);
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
  finish();
  kernel.setFrameBytes(frame.getSize());

  for (Block *block : old)
    block->dropAllReferences();
  for (Block *block : old)
    block->erase();
}
