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

namespace {

class ResumableBuilder final : public RegionBuilder {
public:
  using RegionBuilder::RegionBuilder;

private:
  void buildSites() override;
  void leave(unsigned from, std::optional<unsigned> to) override;
  Value getWaitResult(unsigned index) override {
    return b.load(Space::Frame, b.add(state, offsetof(WarpState, result)),
                  b.getI32Type());
  }
  void finish() override;

  void set(size_t field, Value value) {
    b.store(Space::Frame, b.add(state, field), b.resize(value, 32));
  }
  void publish(Operation *wait);

  /// The thread's column of its `WarpState`.
  Value state;
};

} // namespace

void ResumableBuilder::buildSites() {
  using Register = ptx::SpecialRegister;
  Block *entry = newBlock();
  Value first = b.special(Register::ResumeThread);
  Value gang = boundGang(b.div(first, kernel.getGang().width));
  Value thread = threadOf(gang);
  state = b.add(b.mul(b.div(thread, abi::kWarpSize), sizeof(WarpState)),
                b.mul(b.rem(thread, abi::kWarpSize), sizeof(uint32_t)));
  Value lane = b.laneIndex(kernel.getGang().width);
  Value bit = b.shl(b.i32(1), b.rem(lane, abi::kWarpSize));
  Value chosen = b.compare(IntBuilder::Predicate::ne,
                           b.bitAnd(b.special(Register::ResumeLanes), bit), 0);
  if (kernel.getGang().width > abi::kWarpSize)
    chosen = b.bitAnd(chosen, b.compare(IntBuilder::Predicate::ult,
                                        b.sub(thread, first), abi::kWarpSize));

  Block *end = newBlock();
  func::ReturnOp::create(b);
  Block *dispatch = newBlock();
  SmallVector<Block *> targets;
  for (Site &site : sites) {
    site.gang = gang;
    site.end = end;
    site.start = newBlock();
    targets.push_back(newBlock());
    site.perBlock = site.perGang = cf::BranchOp::create(b, site.start);
  }
  b.setInsertionPointToEnd(dispatch);
  createNumberedSwitch(b, b.special(Register::ResumeRegion), targets);
  b.setInsertionPointToEnd(entry);
  cf::CondBranchOp::create(b, chosen, dispatch, end);
  ptx::nameBlock(dispatch, "resume");
  ptx::nameBlock(end, "end");
}

/// Hands the operands of `wait` to the scheduler.
void ResumableBuilder::publish(Operation *wait) {
  constexpr size_t kOperand = offsetof(WarpState, operand);
  constexpr size_t kValue = offsetof(WarpState, value);
  auto orZero = [&](Value value) { return value ? lookup(value) : b.i32(0); };
  set(offsetof(WarpState, key),
      lookup(cast<ptx::WaitOpInterface>(wait).getKey()));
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

void ResumableBuilder::leave(unsigned, std::optional<unsigned> to) {
  set(offsetof(WarpState, region), b.i32(to.value_or(abi::kExited)));
  if (Operation *wait = to ? partition.getRegions()[*to].getWaitOp() : nullptr)
    publish(wait);
}

void ResumableBuilder::finish() {
  SmallVector<abi::ResumePoint> points;
  for (const WaitFreeRegion &region : partition.getRegions())
    points.push_back(
        {region.wait, ptx::getLine(region.getEntry()->front().getLoc())});
  kernel.setResumePoints(points);
}

void ptxjit::buildResumableKernel(func::FuncOp function,
                                  const RegionPartition &partition,
                                  const ShapeAnalysis &shapes) {
  ResumableBuilder(function, partition, shapes).run();
}
