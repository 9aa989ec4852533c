//===- GroupRemainders.cpp - Keep unrolled loops regular ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// nvcc runs the remainder of an unrolled loop first. Lanes whose trip counts
// differ by one then enter the unrolled loop at indices far apart, so nothing
// is known of its addresses. Here both loops go inside a third, which counts
// through the possible remainders and lets in only the lanes that have the
// current one.
//
//===----------------------------------------------------------------------===//

#include "Turns.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_GROUPREMAINDERS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;

namespace {

/// A loop for the remainder of a trip count, and then the unrolled loop.
struct UnrolledLoop {
  /// Compares the remainder with zero.
  arith::CmpIOp test;
  int64_t maxRemainder = 0;
  /// Branches on `test`. Only this leads to `blocks`, and they only to `end`.
  Block *start = nullptr;
  SetVector<Block *> blocks;
  Block *end = nullptr;
};

} // namespace

/// The test of a trip count's remainder that `block` branches on, if it does.
static std::optional<UnrolledLoop> matchRemainderTest(Block *block) {
  constexpr int64_t kMaxRemainder = 15;
  Value condition = getBranchCondition(block);
  auto test = condition ? condition.getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test || !isEquality(test.getPredicate()) ||
      getConstantIntValue(test.getRhs()) != 0)
    return std::nullopt;
  auto remainder = test.getLhs().getDefiningOp<arith::AndIOp>();
  int64_t most =
      remainder ? getConstantIntValue(remainder.getRhs()).value_or(0) : 0;
  if (most <= 0 || most > kMaxRemainder)
    return std::nullopt;
  return UnrolledLoop{test, most, block, {}, nullptr};
}

/// Finds the blocks of `loop`, and returns whether they are as expected.
static bool findExtent(UnrolledLoop &loop, const FlowOrder &order,
                       DominanceInfo &dominance,
                       PostDominanceInfo &postDominance) {
  Block *middle = findJoin(loop.start, postDominance);
  loop.end = middle ? findJoin(middle, postDominance) : nullptr;
  if (!loop.end || order.getLoop(loop.end) != order.getLoop(loop.start))
    return false;

  auto cooperates = [](Operation &op) {
    return ptx::getSync(&op) != ptx::Sync::None;
  };
  std::array<bool, 2> hasLoop = {};
  loop.blocks.insert_range(loop.start->getSuccessors());
  for (size_t i = 0; i < loop.blocks.size(); ++i) {
    Block *block = loop.blocks[i];
    if (!dominance.properlyDominates(loop.start, block) ||
        order.indexOf(block) >= order.indexOf(loop.end) ||
        llvm::any_of(*block, cooperates))
      return false;
    hasLoop[dominance.dominates(middle, block)] |= order.isHeader(block);
    for (Block *next : block->getSuccessors())
      if (next != loop.end)
        loop.blocks.insert(next);
  }
  auto isEnteredFromOutside = [&](Block *block) {
    return llvm::any_of(block->getPredecessors(), [&](Block *pred) {
      return pred != loop.start && !loop.blocks.contains(pred);
    });
  };
  return hasLoop[0] && hasLoop[1] &&
         llvm::none_of(loop.blocks, isEnteredFromOutside);
}

/// Whether the lanes walk an array side by side. Where each has a range of its
/// own, taking turns would only idle them.
static bool gainsShape(const UnrolledLoop &loop, const ShapeAnalysis &shapes) {
  return llvm::any_of(loop.blocks, [&](Block *block) {
    return llvm::any_of(block->getArguments(), [&](Value argument) {
      return shapes.get(argument).isExact() && shapes.get(argument).pattern;
    });
  });
}

static void group(UnrolledLoop &loop, unsigned &registers) {
  Value remainder = loop.test.getLhs();
  IntBuilder b(loop.test.getLoc(), loop.test.getContext());
  SmallVector<BlockOperand *> exits;
  for (BlockOperand &edge : loop.end->getUses())
    if (loop.blocks.contains(edge.getOwner()->getBlock()))
      exits.push_back(&edge);
  Block *last = funnelEdges(exits);
  Block *exit = last->splitBlock(last->getTerminator());
  Block *first = loop.start->splitBlock(loop.start->getTerminator());
  loop.blocks.insert_range(std::array{first, last});

  Block *header = b.createBlock(first, remainder.getType(), b.getLoc());
  Value turn = header->getArgument(0);
  Block *latch = b.createBlock(exit);
  cf::CondBranchOp::create(
      b, b.compare(IntBuilder::Predicate::ult, turn, loop.maxRemainder), header,
      b.add(turn, 1), exit, ValueRange());
  b.setInsertionPointToEnd(last);
  cf::BranchOp::create(b, latch);
  b.setInsertionPointToEnd(header);
  cf::CondBranchOp::create(
      b, b.compare(IntBuilder::Predicate::eq, remainder, turn), first, latch);
  b.setInsertionPointToEnd(loop.start);
  cf::BranchOp::create(b, header, b.constant(remainder.getType(), 0));

  b.setInsertionPointToStart(first);
  first->getTerminator()->setOperand(0, b.clone(*loop.test)->getResult(0));
  remainder.replaceUsesWithIf(turn, [&](OpOperand &use) {
    return loop.blocks.contains(use.getOwner()->getBlock());
  });
  exportValues(loop.blocks, registers);
}

namespace {
struct GroupRemaindersPass
    : ptxjit::impl::GroupRemaindersBase<GroupRemaindersPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    if (ptx::Kernel(kernel).getGang().width == 1 ||
        llvm::none_of(kernel, [](Block &block) {
          return matchRemainderTest(&block).has_value();
        }))
      return;
    normalizeLoops(kernel);
    FlowOrder order(kernel.getBody());
    ShapeAnalysis shapes(kernel, order);
    DominanceInfo dominance;
    PostDominanceInfo postDominance;
    SmallVector<UnrolledLoop, 0> loops;
    BlockSet taken;
    for (Block *block : order.getBlocks()) {
      std::optional<UnrolledLoop> loop = matchRemainderTest(block);
      if (!loop || taken.contains(block) ||
          shapes.get(loop->test).isUniform() ||
          !findExtent(*loop, order, dominance, postDominance) ||
          !gainsShape(*loop, shapes))
        continue;
      taken.insert_range(loop->blocks);
      loops.push_back(std::move(*loop));
    }
    if (loops.empty())
      return;
    unsigned registers = 0;
    for (UnrolledLoop &loop : loops)
      group(loop, registers);
    ptx::count(kernel, ptx::Optimization::GroupedLoops, loops.size());
    ptx::promoteRegisters(kernel.getBody());
    simplify(kernel);
  }
};
} // namespace
