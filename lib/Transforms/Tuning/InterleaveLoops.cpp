//===- InterleaveLoops.cpp - Run grid-stride loops breadth-first ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The iterations that all threads of a block surely perform, but for the last,
// move into a copy of the loop that has a barrier and a counter of its own. The
// loop as it was takes over from there, so it still decides when each thread
// ends and what it leaves with.
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_INTERLEAVELOOPS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using Loop = FlowOrder::Loop;

namespace {

struct Plan {
  Loop *loop = nullptr;
  /// The blocks from the last that all threads run together to the preheader.
  SmallVector<Block *> approach;
  /// The iterations that all threads perform, and go on from.
  Value count;
};

class Interleaver {
public:
  explicit Interleaver(func::FuncOp kernel)
      : kernel(kernel), order(kernel.getBody()),
        b(kernel.getLoc(), kernel.getContext()) {}

  void run();

private:
  bool isCandidate(Loop *loop) const;
  std::optional<Plan> plan(Loop *loop, const BlockSet &divergent,
                           BoundsBuilder &bounds);
  void apply(const Plan &plan);

  func::FuncOp kernel;
  FlowOrder order;
  IntBuilder b;
};

} // namespace

/// Whether `loop` is a small grid-stride loop that only its counter ends.
bool Interleaver::isCandidate(Loop *loop) const {
  std::optional<LoopTest> test = findLoopTest(loop);
  if (!test || !loop->isInnermost() || !loop->getExitingBlock() ||
      !dependsOnGridSize(test->counter.step))
    return false;
  size_t ops = 0;
  bool accesses = false;
  for (Block *block : order.getBlocks(loop)) {
    for (Operation &op : *block) {
      if (ptx::isBarrier(&op) || ++ops > budget::kInterleavedLoopOps)
        return false;
      accesses |= ptx::isLoadOrStore(&op);
    }
  }
  return accesses;
}

std::optional<Plan> Interleaver::plan(Loop *loop, const BlockSet &divergent,
                                      BoundsBuilder &bounds) {
  std::optional<Bounds> count = bounds.countSureBackEdges(loop);
  if (!count)
    return std::nullopt;
  SmallVector<Block *> approach{loop->getLoopPredecessor()};
  auto canMove = [](Operation &op) { return ptx::needsNoMask(&op); };
  while (divergent.contains(approach.front())) {
    Block *block = approach.front(), *pred = block->getSinglePredecessor();
    if (!pred || !llvm::all_of(block->without_terminator(), canMove))
      return std::nullopt;
    if (Value condition = getBranchCondition(pred)) {
      auto branch = dyn_cast<cf::CondBranchOp>(pred->getTerminator());
      Value taken =
          branch ? bounds.getAlways(condition, branch.getTrueDest() == block)
                 : Value();
      if (!taken)
        return std::nullopt;
      count->conditions.insert(taken);
    }
    approach.insert(approach.begin(), pred);
  }
  return Plan{loop, approach,
              b.select(bounds.getValidity(*count), count->low, b.i64(0))};
}

void Interleaver::apply(const Plan &plan) {
  Block *start = plan.approach.front();
  Block *rest = start->splitBlock(start->getTerminator());
  for (Block *block : llvm::drop_begin(plan.approach)) {
    for (BlockArgument argument : block->getArguments())
      argument.replaceAllUsesWith(
          getIncomingValue(*block->use_begin(), argument.getArgNumber()));
    start->getOperations().splice(start->end(), block->getOperations(),
                                  block->begin(), std::prev(block->end()));
  }
  auto enter = cast<cf::BranchOp>(
      (plan.approach.size() == 1 ? rest : plan.approach.back())->back());

  IRMapping mapping;
  cloneBlocks(order.getBlocks(plan.loop), rest, mapping);
  Block *header = mapping.lookup(plan.loop->getHeader());
  Block *latch = mapping.lookup(plan.loop->getLoopLatch());
  Operation *test = latch->getSinglePredecessor()->getTerminator();
  b.setLoc(test->getLoc());
  b.setInsertionPoint(test);
  test->setOperand(0, b.i1(test->getSuccessor(0) == latch));

  auto backEdge = cast<cf::BranchOp>(latch->getTerminator());
  Block *top = funnelEdges(&backEdge->getBlockOperands().front());
  SmallVector<Value> state(top->getArguments());
  Value left = top->addArgument(b.getI64Type(), b.getLoc());
  top->back().erase();
  b.setInsertionPointToEnd(top);
  cf::CondBranchOp::create(b, b.compare(IntBuilder::Predicate::ne, left, 0),
                           header, state, rest, ValueRange());

  b.setInsertionPoint(backEdge);
  b.barrier();
  backEdge.getDestOperandsMutable().append(b.sub(left, 1));

  b.setInsertionPointToEnd(start);
  cf::BranchOp::create(b, top, enter.getDestOperands())
      .getDestOperandsMutable()
      .append(plan.count);
  enter.getDestOperandsMutable().assign(state);
}

void Interleaver::run() {
  BlockSet cold = findColdBlocks(kernel.getBody());
  auto loops = llvm::filter_to_vector(order.getLoops(), [&](Loop *loop) {
    return !cold.contains(loop->getHeader()) && isCandidate(loop);
  });
  if (loops.empty())
    return;
  ShapeAnalysis shapes(kernel, order);
  if (needsScheduler(kernel, order, shapes))
    return;
  BlockSet divergent =
      findDivergentBlocks(order, shapes, Level::Block,
                          BlockSet(llvm::from_range, order.getBlocks()));

  Block *entry = &kernel.front();
  Block *counts = b.createBlock(&kernel.getBody(), kernel.end());
  BoundsBuilder bounds(ptx::Kernel(kernel), order, b);
  SmallVector<Plan> plans;
  // A block's branch can be put after only one new loop.
  BlockSet starts;
  for (Loop *loop : loops)
    if (std::optional<Plan> found = plan(loop, divergent, bounds))
      if (starts.insert(found->approach.front()).second)
        plans.push_back(std::move(*found));
  cf::BranchOp::create(b, entry);
  counts->moveBefore(entry);
  for (const Plan &found : plans)
    apply(found);
  ptx::count(kernel, ptx::Optimization::InterleavedLoops, plans.size());
  simplify(kernel);
}

namespace {
struct InterleaveLoopsPass
    : ptxjit::impl::InterleaveLoopsBase<InterleaveLoopsPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    ptx::Kernel info(kernel);
    auto readsGridSize = [](ptx::SpecialRegisterOp op) {
      return dependsOnGridSize(op);
    };
    if (!info.getThreads() || info.getMaxGangs() == 1 ||
        llvm::none_of(kernel.getOps<ptx::SpecialRegisterOp>(), readsGridSize))
      return;
    normalizeLoops(kernel);
    Interleaver(kernel).run();
  }
};
} // namespace
