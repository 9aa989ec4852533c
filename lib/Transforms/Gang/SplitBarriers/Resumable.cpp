//===- Resumable.cpp - A kernel that runs one region ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel's side of the protocol that ABI/Kernel.h describes.
//
//===----------------------------------------------------------------------===//

#include "RegionBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace ptxjit;
using abi::WarpState;
using ptx::IntBuilder;
using ptx::Space;

void RegionBuilder::buildResumption() {
  using Register = ptx::SpecialRegister;
  Block *entry = b.getBlock();
  Value first = b.special(Register::ResumeThread);
  Value gang = boundGang(b.div(first, kernel.getGang().width));
  Value thread = threadOf(gang);
  Value lane = b.laneIndex(kernel.getGang().width);
  Value bit = b.shl(b.i32(1), b.rem(lane, abi::kWarpSize));
  Value chosen = b.compare(IntBuilder::Predicate::ne,
                           b.bitAnd(b.special(Register::ResumeLanes), bit), 0);
  if (kernel.getGang().width > abi::kWarpSize)
    chosen = b.bitAnd(chosen, b.compare(IntBuilder::Predicate::ult,
                                        b.sub(thread, first), abi::kWarpSize));

  // Regions that whole warps run need no mask.
  bool hasWhole = partition.isWhole(getRegion(0).getEntry());
  Block *dispatch = newBlock();
  SmallVector<Block *> targets;
  for (unsigned index : llvm::seq(loops.size(), sites.size())) {
    Site &site = sites[index];
    site.gang = gang;
    site.end = end;
    site.start = newBlock();
    targets.push_back(newBlock());
    site.perBlock = site.perGang = cf::BranchOp::create(b, site.start);
    if (partition.isWhole(getRegion(index).getEntry())) {
      ptx::count(function, ptx::Optimization::WholeWarpRegions, index != 0);
    } else if (hasWhole) {
      Block *first = std::exchange(targets.back(), newBlock());
      cf::CondBranchOp::create(b, chosen, first, end);
    }
  }
  b.setInsertionPointToEnd(dispatch);
  createNumberedSwitch(
      b, b.sub(b.special(Register::ResumeRegion), loops.size()), targets);
  b.setInsertionPointToEnd(entry);
  cf::CondBranchOp::create(b, hasWhole ? b.i1(true) : chosen, dispatch, end);
  ptx::nameBlock(dispatch, "resume");
}

/// The scheduler would run the same lanes next. A way back still leads through
/// it, so that it sees a warp advance, and the regions form no loop.
bool RegionBuilder::goesStraightOn(unsigned from, unsigned to) const {
  return to > from && getRegion(to).wait == abi::Wait::None &&
         partition.isWhole(getRegion(to).getEntry());
}

/// The address of the thread's entry in a field of its `WarpState`.
Value RegionBuilder::getField(unsigned index, size_t field) {
  Value gang = sites[index].gang;
  Value &first = firstFields[gang];
  if (!first) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(gang);
    Value thread = threadOf(gang);
    first = b.add(b.mul(b.div(thread, abi::kWarpSize), sizeof(WarpState)),
                  b.mul(b.rem(thread, abi::kWarpSize), sizeof(uint32_t)));
  }
  return b.add(first, field);
}

Value RegionBuilder::readResult(unsigned index) {
  return b.load(Space::Frame, getField(index, offsetof(WarpState, result)),
                b.getI32Type());
}

void RegionBuilder::noteForScheduler(unsigned from,
                                     std::optional<unsigned> to) {
  auto set = [&](size_t field, Value value) {
    b.store(Space::Frame, getField(from, field), b.resize(value, 32));
  };
  // Only a barrier can start direct code again.
  if (to)
    to =
        partition.findRegion(getRegion(*to).getEntry(), /*fromScheduled=*/true);
  set(offsetof(WarpState, region), b.i32(to.value_or(abi::kExited)));
  Operation *wait = to ? getRegion(*to).getWaitOp() : nullptr;
  if (!wait)
    return;

  constexpr size_t kOperand = offsetof(WarpState, operand);
  constexpr size_t kValue = offsetof(WarpState, value);
  auto orZero = [&](Value value) { return value ? lookup(value) : b.i32(0); };
  set(offsetof(WarpState, key),
      lookup(cast<ptx::WaitOpInterface>(wait).getKey()));
  if (!getRegion(*to).isScheduled)
    return;
  TypeSwitch<Operation *>(wait)
      .Case([&](ptx::BarrierOp op) {
        set(kOperand, orZero(op.getCount()));
        set(kValue, orZero(op.getVote()));
      })
      .Case([&](ptx::ShuffleOp op) {
        set(kOperand, lookup(op.getLane()));
        set(kValue, lookup(op.getValue()));
      })
      .Case([&](ptx::MatchOp op) {
        Value value = b.resize(lookup(op.getValue()), 64);
        set(kOperand, b.shr(value, 32));
        set(kValue, value);
      })
      .Case([&](ptx::VoteOp op) { set(kValue, lookup(op.getPredicate())); })
      .Case([&](ptx::ReduceOp op) { set(kValue, lookup(op.getValue())); });
}

void RegionBuilder::recordResumePoints() {
  SmallVector<abi::ResumePoint> points;
  for (const WaitFreeRegion &region : partition.getRegions())
    points.push_back({partition.describeWait(region),
                      ptx::getLine(region.getEntry()->front().getLoc())});
  kernel.setResumePoints(points);
}
