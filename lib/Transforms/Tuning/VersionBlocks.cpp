//===- VersionBlocks.cpp - A copy for interior blocks ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which checks to expect to pass is a guess, and a wrong one costs only the use
// of the copy: a block runs it only if its bounds prove every guess.
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_VERSIONBLOCKS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using Predicate = arith::CmpIPredicate;

namespace {

/// How an index lies to the limit that it is compared with.
struct Placement {
  Bounds index, limit;
  unsigned indexOperand = 0;
  bool below = false;
};

class Versioner {
public:
  explicit Versioner(func::FuncOp kernel)
      : kernel(kernel), order(kernel.getBody()), shapes(kernel, order),
        b(kernel.getLoc(), kernel.getContext()),
        bounds(ptx::Kernel(kernel), order, b) {}

  void run();

private:
  /// Returns whether the copy is worth its compile time.
  bool findFacts();
  void rewrite();
  std::optional<Placement> place(Operation *op, bool isSigned);
  void expect(Operation *op, Bounds &source, Value replacement);
  void expectApart(Operation *op, Placement &placement, bool strictly,
                   Value replacement);
  void examine(Operation *op);

  func::FuncOp kernel;
  FlowOrder order;
  ShapeAnalysis shapes;
  ptx::IntBuilder b;
  BoundsBuilder bounds;
  SetVector<Value> loopConditions;
  Value interior;
  /// What each op comes to in the copy; null for an extension that cannot wrap.
  SmallVector<std::pair<Operation *, Value>> facts;
};

} // namespace

std::optional<Placement> Versioner::place(Operation *op, bool isSigned) {
  // A smaller constant is taken for the width of a margin, not of the data.
  constexpr int64_t kMaxMargin = 64;
  for (unsigned side : {0, 1}) {
    std::optional<Bounds> index =
        bounds.getExact(op->getOperand(side), isSigned);
    std::optional<Bounds> limit =
        bounds.getExact(op->getOperand(1 - side), isSigned);
    if (!index || !limit || !index->byThread || limit->byThread ||
        limit->byBlock || limit->byIteration)
      continue;
    std::optional<int64_t> number = getConstantIntValue(limit->low);
    if (index->byBlock || (index->byIteration && !number))
      return Placement{*index, *limit, side, !number || *number > kMaxMargin};
  }
  return std::nullopt;
}

void Versioner::expect(Operation *op, Bounds &source, Value replacement) {
  Value holds = bounds.getValidity(source);
  interior =
      b.bitAnd(b.bitOr(holds, bounds.getUnreached(op->getBlock())), interior);
  facts.emplace_back(op, replacement);
}

void Versioner::expectApart(Operation *op, Placement &placement, bool strictly,
                            Value replacement) {
  auto &[index, limit, operand, below] = placement;
  index.inherit(limit);
  index.conditions.insert(b.compare(strictly ? Predicate::slt : Predicate::sle,
                                    below ? index.high : limit.high,
                                    below ? limit.low : index.low));
  expect(op, index, replacement);
}

/// The predicates that logic leads from to a branch out of a loop.
static SetVector<Value> findLoopConditions(const FlowOrder &order) {
  SetVector<Value> conditions;
  for (Block *block : order.getBlocks())
    if (FlowOrder::Loop *loop = order.getLoop(block);
        loop && loop->isLoopExiting(block))
      conditions.insert_range(block->getTerminator()->getOperands());
  for (size_t next = 0; next < conditions.size(); ++next)
    if (Operation *op = conditions[next].getDefiningOp();
        isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
      conditions.insert_range(op->getOperands());
  return conditions;
}

void Versioner::examine(Operation *op) {
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op)) {
    LaneShape shape = shapes.get(op->getResult(0));
    // Chunks that shared a base can then go on sharing it.
    bool parts = shape.level == Level::Chunk &&
                 shapes.get(op->getOperand(0)).level < Level::Chunk;
    if (shape.isGuarded() || (shape.isLikely() && shape.pattern) || parts)
      if (auto index =
              bounds.getExact(op->getOperand(0), isa<arith::ExtSIOp>(op)))
        expect(op, *index, Value());
  } else if (isa<arith::MinSIOp, arith::MinUIOp, arith::MaxSIOp,
                 arith::MaxUIOp>(op)) {
    std::optional<Placement> at =
        place(op, isa<arith::MinSIOp, arith::MaxSIOp>(op));
    if (at && at->below == isa<arith::MinSIOp, arith::MinUIOp>(op))
      expectApart(op, *at, /*strictly=*/false,
                  op->getOperand(at->indexOperand));
  } else if (isa<arith::AndIOp>(op)) {
    // nvcc tests whether both operands of a 64-bit division fit 32 bits.
    if (getConstantIntValue(op->getOperand(1)) != -(int64_t(1) << 32) ||
        !op->getOperand(0).getDefiningOp<arith::OrIOp>())
      return;
    std::optional<Bounds> both =
        bounds.getExact(op->getOperand(0), /*isSigned=*/false);
    if (both && both->byThread)
      expect(op, *both, b.i64(0));
  } else if (isa<arith::DivUIOp>(op)) {
    // The trip count of a grid-stride loop, which differs in only one block.
    if (!shapes.get(op->getResult(0)).isVarying() ||
        !dependsOnGridSize(op->getOperand(1)))
      return;
    if (std::optional<Bounds> count = bounds.get(op->getResult(0))) {
      count->conditions.insert(
          b.compare(Predicate::eq, count->low, count->high));
      expect(op, *count,
             b.resize(count->low,
                      op->getResult(0).getType().getIntOrFloatBitWidth()));
    }
  } else if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    if (shapes.get(compare).isUniform() && !order.getLoop(op->getBlock()))
      return;
    std::optional<Placement> at =
        place(op, !isUnsigned(compare.getPredicate()));
    if (!at || loopConditions.contains(compare))
      return;
    auto evaluate = [&](bool lhs, bool rhs) {
      return arith::applyCmpPredicate(compare.getPredicate(), APInt(2, lhs),
                                      APInt(2, rhs));
    };
    bool lhsIsLess = at->below == (at->indexOperand == 0);
    bool result = evaluate(!lhsIsLess, lhsIsLess);
    expectApart(op, *at, /*strictly=*/result != evaluate(false, false),
                b.i1(result));
  }
}

bool Versioner::findFacts() {
  // One check at the start costs next to nothing, and a loop repeats its
  // checks.
  constexpr unsigned kMinGain = 4, kMinGainIfSmall = 2;
  bool isSmall = countOps(kernel.getBody()) <= budget::kCheapKernelOps;
  loopConditions = findLoopConditions(order);
  for (Block *block : order.getBlocks())
    for (Operation &op : *block)
      examine(&op);
  unsigned gain = 0;
  for (Operation *op : llvm::make_first_range(facts))
    if (isa<arith::AndIOp>(op) || !shapes.get(op->getResult(0)).isExact())
      gain += order.getLoop(op->getBlock()) ||
                      isa<arith::DivUIOp, arith::AndIOp>(op)
                  ? kMinGain
                  : 1;
  return gain >= (isSmall ? kMinGainIfSmall : kMinGain);
}

static ptx::Optimization classify(Operation *op) {
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return ptx::Optimization::DroppedWrapTests;
  if (isa<arith::DivUIOp>(op))
    return ptx::Optimization::SharedTripCounts;
  return isa<arith::CmpIOp, arith::AndIOp>(op)
             ? ptx::Optimization::DroppedChecks
             : ptx::Optimization::DroppedClamps;
}

void Versioner::rewrite() {
  Block *general = &kernel.front();
  IRMapping mapping;
  cloneBlocks(order.getBlocks(), general, mapping);
  for (auto [op, replacement] : llvm::reverse(facts)) {
    ptx::count(kernel, classify(op));
    Operation *copy = mapping.lookup(op);
    if (replacement)
      copy->getResult(0).replaceAllUsesWith(
          mapping.lookupOrDefault(replacement));
    else
      copy->setAttr(ptx::kNoWrapAttr, b.getUnitAttr());
  }
  markUnlikely(
      cf::CondBranchOp::create(b, interior, mapping.lookup(general), general));
}

void Versioner::run() {
  Block *test = b.createBlock(&kernel.getBody(), kernel.end());
  interior = b.i1(true);
  if (!findFacts())
    return test->erase();
  rewrite();
  test->moveBefore(&kernel.front());
  simplify(kernel);
}

namespace {
struct VersionBlocksPass : ptxjit::impl::VersionBlocksBase<VersionBlocksPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    if (!ptx::Kernel(kernel).getThreads() ||
        countOps(kernel.getBody()) > budget::kVersionedKernelOps)
      return;
    normalizeLoops(kernel);
    Versioner(kernel).run();
  }
};
} // namespace
