//===- Direct.cpp - A kernel that runs a whole block ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each region becomes a loop over the block's gangs. Threads note in the frame
// which region comes next, and all that have not exited agree on it.
//
//===----------------------------------------------------------------------===//

#include "RegionBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::Space;

Value RegionBuilder::aliveFlag(unsigned index) {
  return b.add(threadOf(sites[index].gang), aliveFlags);
}

Block *RegionBuilder::successorFor(std::optional<unsigned> region) const {
  return region ? loops[*region].preheader : end;
}

Value RegionBuilder::countGangs() {
  if (kernel.getThreads())
    return b.i32(kernel.getMaxGangs());
  using Register = ptx::SpecialRegister;
  Value threads = b.special(Register::NtidX);
  for (Register extent : {Register::NtidY, Register::NtidZ})
    threads = b.mul(threads, b.special(extent));
  unsigned width = kernel.getGang().width;
  return b.div(b.add(threads, width - 1), width);
}

/// The end of the block comes first, if it can come at all: it is what follows
/// when no thread notes anything else.
void RegionBuilder::findSuccessors(unsigned index) {
  SetVector<Block *> regions;
  for (Block *block : getRegion(index).blocks) {
    for (Block *target : block->getSuccessors()) {
      loops[index].hasStops |= partition.findStop(target) != nullptr;
      if (std::optional<unsigned> next =
              partition.findRegion(target, /*fromScheduled=*/false))
        regions.insert(successorFor(next));
      else if (target->hasNoSuccessors())
        loops[index].successors.insert(end);
    }
  }
  loops[index].successors.insert_range(regions);
  if (loops[index].successors.empty())
    loops[index].successors.insert(end);
}

void RegionBuilder::buildLoop(unsigned index, Value gangs) {
  Site &site = sites[index];
  GangLoop &loop = loops[index];
  Block *header = newBlock();
  Value counter = header->addArgument(b.getI32Type(), b.getLoc());
  site.gang = boundGang(counter);
  site.start = newBlock();
  site.end = newBlock();
  Block *after = newBlock();

  b.setInsertionPointToEnd(loop.preheader);
  bool chooses = loop.successors.size() > 1;
  if (chooses)
    b.store(Space::Frame, b.i32(nextRegion), b.i32(0));
  site.perBlock = cf::BranchOp::create(b, header, b.i32(0));

  b.setInsertionPointToEnd(header);
  if (partition.hasEarlyExits() && index != 0) {
    if (loop.hasStops)
      noteForScheduler(index, std::nullopt);
    Value alive = b.load(Space::Frame, aliveFlag(index), b.getI1Type());
    site.perGang = cf::CondBranchOp::create(b, alive, site.start, site.end);
  } else {
    if (partition.hasEarlyExits())
      b.store(Space::Frame, aliveFlag(index), b.i1(true));
    site.perGang = cf::BranchOp::create(b, site.start);
  }

  b.setInsertionPointToEnd(site.end);
  Value next = b.add(counter, 1);
  Value more = kernel.getMaxGangs() == 1
                   ? b.i1(false)
                   : b.compare(IntBuilder::Predicate::ult, next, gangs);
  cf::CondBranchOp::create(b, more, header, next, after, ValueRange());

  b.setInsertionPointToEnd(after);
  if (loop.hasStops) {
    Value stopped =
        b.load(Space::Frame, b.i32(offsetof(abi::BlockState, stopped)),
               b.getI32Type());
    Block *onward = b.addBlock();
    markUnlikely(cf::CondBranchOp::create(b, b.eq(stopped, 0), onward, end));
    b.setInsertionPointToEnd(onward);
  }
  createNumberedSwitch(
      b,
      chooses ? b.load(Space::Frame, b.i32(nextRegion), b.getI32Type())
              : Value(),
      loop.successors.getArrayRef());

  for (Value gang : {counter, site.gang, next})
    ptx::nameValue(gang, "gang");
  ptx::nameBlock(site.end, "next_gang");
  ptx::nameBlock(after, "end");
  if (sites.size() > 1)
    ptx::nameRegion({loop.preheader, header, site.end, after}, index);
}

void RegionBuilder::buildGangLoops() {
  nextRegion = frame.allocate(4);
  votes = frame.allocate(4);
  if (partition.hasEarlyExits())
    aliveFlags =
        frame.allocate(uint64_t(kernel.getMaxGangs()) * kernel.getGang().width);

  Value gangs = countGangs();
  loops.resize(partition.countDirectRegions());
  for (GangLoop &loop : loops)
    loop.preheader = newBlock();
  end->moveBefore(&function.getBody(), function.end());
  for (unsigned index : llvm::seq(loops.size())) {
    b.setLoc(getRegion(index).getEntry()->front().getLoc());
    findSuccessors(index);
    buildLoop(index, gangs);
  }
}

void RegionBuilder::noteForLoops(unsigned from, std::optional<unsigned> to) {
  bool isScheduled = getRegion(from).isScheduled;
  if (!to) {
    if (partition.hasEarlyExits() &&
        (isScheduled || loops[from].successors.size() > 1))
      b.store(Space::Frame, aliveFlag(from), b.i1(false));
    return;
  }
  if (!isScheduled) {
    ArrayRef<Block *> successors = loops[from].successors.getArrayRef();
    if (int64_t choice =
            llvm::find(successors, successorFor(to)) - successors.begin())
      b.store(Space::Frame, b.i32(nextRegion), b.i32(choice));
  }

  auto barrier = dyn_cast_or_null<ptx::BarrierOp>(getRegion(*to).getWaitOp());
  if (!barrier || !barrier.getVote())
    return;
  ptx::AtomicOp::create(b, Space::Frame, ptx::Ordering::Relaxed, b.i32(votes),
                        ptx::AtomicKind::Add,
                        b.resize(lookup(barrier.getVote()), 32), Value());
  if (!isScheduled)
    clearVotes(from);
}

void RegionBuilder::clearVotes(unsigned index) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(sites[index].perBlock);
  b.store(Space::Frame, b.i32(votes), b.i32(0));
}

Value RegionBuilder::readVotes(unsigned index) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(sites[index].perBlock);
  return b.load(Space::Frame, b.i32(votes), b.getI32Type());
}
