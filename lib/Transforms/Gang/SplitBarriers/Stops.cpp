//===- Stops.cpp - Where direct code leaves threads behind ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most waits end at once: the flag is already set, or all members are there. So
// direct code goes round a polling loop in place for a while, and performs a
// warp operation if it finds the members with it. Threads that cannot go on
// stop, and the rest of the block runs to the end of the region without them.
//
// The scheduler then takes all threads to the next barrier, in a resumable copy
// of the code. It is as if it had chosen to run them in this order, so it keeps
// all its promises of progress. What remains to be shown is that the direct
// code after the barrier may rely on its shapes:
//
//  - Lanes that stop together stay in step under the scheduler, which runs the
//    earliest region first, just as masks do. Their warp operations need no
//    help.
//  - Where only some may stop, they and the others are out of step up to the
//    barrier. Their loads give different values, and each warp operation may
//    find members missing, so it is a stop too.
//
//===----------------------------------------------------------------------===//

#include "Stops.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using abi::Wait;
using ptx::IntBuilder;
using Loop = FlowOrder::Loop;

/// The rounds of a polling loop between stops. That lets all lanes of a warp
/// retry a compare-and-swap of one address, and takes about as long as a stop.
static constexpr unsigned kRoundsInPlace = 64;

Value Stop::buildTest(IntBuilder &b, const ShapeAnalysis &shapes,
                      function_ref<Value(Value)> lookup) const {
  if (rounds) {
    // Once any thread has stopped, the scheduler will come anyway.
    Value stopped =
        b.load(ptx::Space::Frame, b.i32(offsetof(abi::BlockState, stopped)),
               b.getI32Type());
    return b.bitAnd(
        b.ne(b.rem(lookup(rounds), kRoundsInPlace), kRoundsInPlace - 1),
        b.eq(stopped, 0));
  }
  if (!meeting)
    return b.i1(false);
  Value active = ptx::ActiveMaskOp::create(b, /*guard=*/Value());
  if (ptx::needsWholeWarp(meeting))
    return b.eq(active, -1);
  Value key = cast<ptx::WaitOpInterface>(meeting).getKey();
  Value members = lookup(key);
  if (shapes.get(key).isUniform())
    return b.eq(b.bitAnd(members, active), members);
  // A member that names other members is at another meeting.
  Value present = ptx::MatchOp::create(b, active, members, /*guard=*/Value());
  Value misses = b.ne(b.bitAnd(members, present), members);
  return b.eq(ptx::VoteOp::create(b, active, misses, /*guard=*/Value()), 0);
}

namespace {

class StopPlacer {
public:
  StopPlacer(func::FuncOp kernel, WaitMap &waits, Agreement &agreement)
      : kernel(kernel), waits(waits), agreement(agreement) {}

  std::optional<Stops> run(ShapeAnalysis &shapes);

private:
  void findPolls();
  void extend(BlockSet &stretch, Block *start) const;
  ShapeAnalysis analyze(const FlowOrder &order);
  bool stopsOnTheWayOut(const FlowOrder &order,
                        const ShapeAnalysis &shapes) const;
  bool isTooLarge();

  func::FuncOp kernel;
  WaitMap &waits;
  Agreement &agreement;
  /// The place of each polling loop's stop, and the loop's latch. That is
  /// null for a barrier of the cluster.
  SmallVector<std::pair<Block *, Block *>> polls;
  Stops stops;
  /// The part of `stops.scheduled` that lanes may run out of step.
  BlockSet outOfStep;
};

} // namespace

/// Whether `loop` only reads the same shared memory again, as it does to wait
/// for an mbarrier. Nothing changes that until other threads of the block run.
static bool spinsInVain(Loop *loop) {
  for (Block *block : loop->getBlocks())
    for (Operation &op : *block)
      if (ptx::isBarrier(&op) ||
          llvm::any_of(ptx::getAccesses(&op), [&](ptx::Access access) {
            return access.writes || access.space != ptx::Space::Shared ||
                   loop->contains(access.address.getParentBlock());
          }))
        return false;
  return true;
}

/// A loop stops on its way round. If it always passes a barrier, it stops in
/// front of that, which leaves the scheduler nothing to run. So do threads that
/// have to wait for their cluster.
void StopPlacer::findPolls() {
  FlowOrder order(kernel.getBody());
  DominanceInfo dominance;
  for (Loop *loop : order.getLoops()) {
    Block *latch = loop->getLoopLatch();
    if (waits.lookup(latch) != Wait::Poll)
      continue;
    ArrayRef<Block *> blocks = order.getBlocks(loop);
    const auto *barrier = llvm::find_if(blocks, [&](Block *block) {
      return waits.lookup(block) == Wait::Barrier &&
             order.getLoop(block) == loop && dominance.dominates(block, latch);
    });
    polls.emplace_back(barrier == blocks.end() ? latch : *barrier, latch);
  }
  for (Operation *barrier : findClusterBarriers(kernel))
    polls.emplace_back(barrier->getBlock(), nullptr);
  for (auto &[place, latch] : polls)
    if (place != latch)
      place = funnelEdges(&*place->use_begin());
}

/// Adds what threads may run from `start` on without passing a barrier.
void StopPlacer::extend(BlockSet &stretch, Block *start) const {
  for (SmallVector<Block *> work{start}; !work.empty();) {
    Block *block = work.pop_back_val();
    if (waits.lookup(block) != Wait::Barrier && !block->hasNoSuccessors() &&
        stretch.insert(block).second)
      llvm::append_range(work, block->getSuccessors());
  }
}

/// Values that are out of step may make more lanes part, so this repeats.
ShapeAnalysis StopPlacer::analyze(const FlowOrder &order) {
  BlockSet working = findWorkingBlocks(order);
  auto isOutOfStep = [&](Operation *op) {
    return outOfStep.contains(op->getBlock()) && !isMemoryEffectFree(op) &&
           !ptx::isParameterLoad(op);
  };
  while (true) {
    ShapeAnalysis shapes(
        kernel, order, [&](Operation *op) { return agreement.covers(op); },
        isOutOfStep);
    size_t before = outOfStep.size();
    BlockSet apart = findDivergentBlocks(order, shapes, Level::Gang, working);
    for (Block *place : llvm::make_first_range(polls))
      if (apart.contains(place))
        extend(outOfStep, place);
    for (Block *place : findUncertainMeetings(kernel, order, shapes))
      extend(outOfStep, place);
    if (outOfStep.size() == before)
      return shapes;
  }
}

/// Whether threads may stop that have left others of the block to exit. They
/// might wait for those, which a later region or an added barrier would hold.
bool StopPlacer::stopsOnTheWayOut(const FlowOrder &order,
                                  const ShapeAnalysis &shapes) const {
  SmallVector<Block *> barriers;
  for (auto [block, wait] : waits)
    if (wait == Wait::Barrier)
      barriers.push_back(block);
  BlockSet wayOut;
  for (Block *exit : findEarlyExits(order, shapes, barriers))
    extend(wayOut, exit);
  return llvm::any_of(
      wayOut, [&](Block *block) { return stops.places.contains(block); });
}

bool StopPlacer::isTooLarge() {
  size_t ops = 0;
  for (Block *block : stops.scheduled)
    ops += block->getOperations().size();
  return ops > std::max(budget::kScheduledOps, countOps(kernel.getBody()) / 2);
}

/// Gives the loop that ends in `latch` a counter, and returns it.
static Value countRounds(Block *latch) {
  auto repeat = cast<cf::BranchOp>(latch->back());
  IntBuilder b(repeat.getLoc(), repeat);
  Value rounds = repeat.getDest()->addArgument(b.getI32Type(), b.getLoc());
  for (Operation *user : repeat.getDest()->getUsers()) {
    b.setInsertionPoint(user);
    cast<cf::BranchOp>(user).getDestOperandsMutable().append(
        user == repeat ? b.add(rounds, 1) : b.i32(0));
  }
  return rounds;
}

std::optional<Stops> StopPlacer::run(ShapeAnalysis &shapes) {
  // The scheduler runs a warp at a time, and exchanges data between narrower
  // gangs itself.
  unsigned width = ptx::Kernel(kernel).getGang().width;
  if (width > abi::kWarpSize ||
      (width < abi::kWarpSize && llvm::any_of(waits.values(), isWarpOperation)))
    return std::nullopt;

  findPolls();
  FlowOrder order(kernel.getBody());
  ShapeAnalysis found = analyze(order);
  for (Block *block : outOfStep)
    if (isMeeting(waits.lookup(block)))
      stops.places[block].meeting = &block->front();
  size_t meetings = stops.places.size();
  for (Block *place : llvm::make_first_range(polls))
    stops.places.try_emplace(place);
  for (Block *place : stops.places.keys())
    extend(stops.scheduled, place);

  // A barrier behind a scheduled load could hold up what a thread polls for.
  auto isScheduled = [&](Operation *op) {
    return stops.scheduled.contains(op->getBlock());
  };
  if (!meetsAtBarriers(kernel, order, found) ||
      llvm::any_of(agreement.getLoads(), isScheduled) ||
      !agreement.isPossible(order, found) || stopsOnTheWayOut(order, found) ||
      isTooLarge())
    return std::nullopt;

  for (auto [place, latch] : polls) {
    waits[place] = Wait::Poll;
    if (!latch)
      ptx::count(kernel, ptx::Optimization::ClusterStops);
    else if (!spinsInVain(order.getLoop(latch)))
      stops.places[place].rounds = countRounds(latch);
  }
  for (Block *block : order.getBlocks())
    if (isMeeting(waits.lookup(block)) && !outOfStep.contains(block))
      waits.erase(block);
  ptx::count(kernel, ptx::Optimization::TestedMeetings, meetings);
  agreement.enforce();
  shapes = std::move(found);
  return std::move(stops);
}

std::optional<Stops> ptxjit::placeStops(func::FuncOp kernel, WaitMap &waits,
                                        Agreement &agreement,
                                        ShapeAnalysis &shapes) {
  return StopPlacer(kernel, waits, agreement).run(shapes);
}
