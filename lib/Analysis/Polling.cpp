//===- Polling.cpp - Loops that wait for other threads --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop polls if what it observes of other threads can decide when it ends,
// by way of values, branches or memory. It observes them by atomics, host calls
// and loads with an ordering. Programs also wait with weak loads, which count:
//
//  - if the loop has a fence;
//  - if it has a `warp_sync`, and the address does not move with a counter;
//  - if a test that ends the loop can change only through them.
//
// Other weak loads read data, as the bound in `j < start[i + 1]` does. A loop
// that is taken to poll for nothing is slow, and one that is missed may hang.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Dialect/PTX/PTXDialect.h"

using namespace mlir;
using namespace ptxjit;
using ptx::Space;
using Loop = FlowOrder::Loop;

namespace {

class PollFinder {
public:
  PollFinder(const FlowOrder &order, Loop *loop) : order(order), loop(loop) {}

  bool run();

private:
  /// What a write must have in common with a weak read to reach it: the space
  /// and, unless it is null, the address.
  using Place = std::pair<Space, Value>;

  void survey();
  void classify(Operation *op);
  bool isFixed(Value value) const {
    return fixed.contains(value) || !loop->contains(value.getParentBlock());
  }
  bool endsOnWatchedValue() const;
  bool sortReader(Operation *op);
  bool readsBound(Operation *op, const ptx::Access &access) const;

  void taint(ValueRange values) {
    for (Value value : values)
      if (tainted.insert(value).second)
        work.push_back(value);
  }
  void taintWrites(Operation *op);
  bool taintBranch(Block *block);

  const FlowOrder &order;
  Loop *loop;
  bool hasFence = false, hasWarpSync = false, hasBarrier = false;
  /// The addresses of the loop's weak writes.
  DenseSet<Value> written;
  /// Values that only other threads can change; the part of them that they can;
  /// and the predicates that combine such a part with others.
  DenseSet<Value> fixed, watched, watchedTests;
  /// Values that move on with a counter.
  DenseSet<Value> counted;

  DenseSet<Value> tainted;
  SmallVector<Value> work;
  /// The blocks that run or not as a tainted branch says.
  DenseSet<Block *> controlled;
  /// Weak reads that no tainted write has reached yet.
  DenseMap<Place, SmallVector<Operation *>> readers;
};

} // namespace

void PollFinder::survey() {
  for (Block *block : order.getBlocks(loop)) {
    for (Operation &op : *block) {
      hasFence |= ptx::getSync(&op) == ptx::Sync::Fence;
      hasWarpSync |= ptx::isWarpBarrier(&op);
      hasBarrier |= ptx::isBarrier(&op);
      for (const ptx::Access &access : ptx::getAccesses(&op))
        if (access.writes && access.isWeak())
          written.insert(access.address);
    }
  }
  for (BlockArgument argument : loop->getHeader()->getArguments())
    if (findInduction(loop, argument))
      counted.insert(argument);
}

void PollFinder::classify(Operation *op) {
  auto usesAny = [&](const DenseSet<Value> &values) {
    return llvm::any_of(op->getOperands(),
                        [&](Value value) { return values.contains(value); });
  };
  bool stays = !op->hasTrait<ptx::trait::PerThread>() &&
               llvm::all_of(op->getOperands(),
                            [&](Value value) { return isFixed(value); });
  bool watches = usesAny(watched);
  for (const ptx::Access &access : ptx::getAccesses(op)) {
    stays &= access.space != Space::Local && !written.contains(access.address);
    // At a barrier, all that could write shared memory have had their turn.
    watches |=
        access.isVisible() && !(hasBarrier && access.space == Space::Shared);
  }
  if (stays)
    fixed.insert_range(op->getResults());
  if (stays && watches)
    watched.insert_range(op->getResults());
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op) &&
      op->getResult(0).getType().isInteger(1) &&
      (watches || usesAny(watchedTests)))
    watchedTests.insert(op->getResult(0));
  if (isMemoryEffectFree(op) && usesAny(counted))
    counted.insert_range(op->getResults());
}

bool PollFinder::endsOnWatchedValue() const {
  return llvm::any_of(order.getBlocks(loop), [&](Block *block) {
    Value condition = getBranchCondition(block);
    return (watched.contains(condition) || watchedTests.contains(condition)) &&
           loop->isLoopExiting(block);
  });
}

/// Whether `op` loads what a counter runs up to. Compilers load that again
/// after each store through another pointer, though none is meant to change it.
bool PollFinder::readsBound(Operation *op, const ptx::Access &access) const {
  if (access.space != Space::Global || hasFence || hasWarpSync || hasBarrier ||
      !isFixed(access.address))
    return false;
  if (op->hasOneUse() && isa<arith::ExtSIOp, arith::ExtUIOp>(*op->user_begin()))
    op = *op->user_begin();
  return llvm::any_of(op->getUsers(), [&](Operation *user) {
    return isa<arith::CmpIOp>(user) && counted.contains(user->getResult(0));
  });
}

/// Whether `op` observes other threads. Notes it among the `readers` if not.
bool PollFinder::sortReader(Operation *op) {
  if (op->hasTrait<ptx::trait::PerThread>())
    return true;
  for (const ptx::Access &access : ptx::getAccesses(op)) {
    if (!access.reads)
      continue;
    bool looksAgain = hasFence ||
                      (hasWarpSync && !counted.contains(access.address)) ||
                      (ptx::isCopy(op) && isFixed(access.address));
    if (!access.isWeak() || (access.isVisible() && looksAgain))
      return true;
    readers[{access.space, readsBound(op, access) ? access.address : Value()}]
        .push_back(op);
  }
  return false;
}

/// Passes the taint through memory, for as many steps as copies take it.
void PollFinder::taintWrites(Operation *op) {
  for (SmallVector<Operation *> writers{op}; !writers.empty();) {
    for (const ptx::Access &write : ptx::getAccesses(writers.pop_back_val())) {
      for (Place place : {Place{Space::Generic, {}}, Place{Space::Global, {}},
                          Place{Space::Global, write.address},
                          Place{Space::Shared, {}}, Place{Space::Local, {}}}) {
        auto found = readers.find(place);
        if (!write.writes || !write.mayAlias(place.first) ||
            found == readers.end())
          continue;
        for (Operation *reader : found->second)
          taint(reader->getResults());
        writers.append(found->second);
        readers.erase(found);
      }
    }
  }
}

/// Returns whether the branch decides when the loop ends.
bool PollFinder::taintBranch(Block *block) {
  Divergence divergence = traceDivergence(order, block);
  if (!llvm::all_of(divergence.staggeredExits,
                    [&](Block *exit) { return loop->contains(exit); }))
    return true;
  for (Block *join : divergence.joins)
    taint(join->getArguments());
  for (ArrayRef<Block *> stretch : divergence.apart)
    for (Block *side : stretch)
      if (controlled.insert(side).second)
        for (Operation &op : *side)
          taintWrites(&op);
  return false;
}

bool PollFinder::run() {
  survey();
  for (Block *block : order.getBlocks(loop))
    for (Operation &op : *block)
      classify(&op);
  if (endsOnWatchedValue())
    return true;
  SmallVector<Operation *> sources;
  for (Block *block : order.getBlocks(loop))
    for (Operation &op : *block)
      if (sortReader(&op))
        sources.push_back(&op);
  for (Operation *source : sources) {
    taint(source->getResults());
    if (ptx::isCopy(source))
      taintWrites(source);
  }

  while (!work.empty()) {
    for (OpOperand &use : work.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (!loop->contains(user->getBlock()))
        continue;
      taint(user->getResults());
      taintWrites(user);
      auto branch = dyn_cast<BranchOpInterface>(user);
      if (!branch)
        continue;
      if (auto argument =
              branch.getSuccessorBlockArgument(use.getOperandNumber()))
        taint(*argument);
      else if (taintBranch(user->getBlock()))
        return true;
    }
  }
  return false;
}

SmallVector<Loop *> ptxjit::findPollingLoops(const FlowOrder &order) {
  return llvm::filter_to_vector<6>(order.getLoops(), [&](Loop *loop) {
    return PollFinder(order, loop).run();
  });
}

bool ptxjit::pollsInCluster(Loop *loop) {
  auto looksOutside = [](Operation &op) {
    return ptx::getSync(&op) == ptx::Sync::Turns ||
           llvm::any_of(ptx::getAccesses(&op), [](const ptx::Access &access) {
             return access.reads && access.mayAlias(Space::Global);
           });
  };
  return llvm::none_of(loop->getBlocks(), [&](Block *block) {
    return llvm::any_of(*block, looksOutside);
  });
}
