//===- GroupRows.cpp - Take turns by rows ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stretch of code goes inside a loop. Each round computes the quotients of
// the first lane that is left, as scalars, and lets in the lanes whose own are
// equal to those. So every lane runs the stretch once, with the values that it
// had, whatever the ops that were taken for divisions really compute. The
// stretch has nothing by which one lane could tell when another runs it.
//
//===----------------------------------------------------------------------===//

#include "Turns.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Quotients.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_GROUPROWS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;

namespace {

/// Code with one way in and one way out.
struct Stretch {
  /// Its first op, which is a quotient, and the op that follows it.
  Operation *begin = nullptr, *end = nullptr;
  /// All that it has a part of.
  SetVector<Block *> blocks;
  /// Those that its addresses depend on, and that can be computed in front.
  SetVector<Operation *> quotients;
  /// The values with a shape that can, too.
  SmallVector<Value> shaped;
};

class Grouper {
public:
  Grouper(func::FuncOp kernel, const CostModel &costs)
      : kernel(kernel), costs(costs), gang(ptx::Kernel(kernel).getGang()),
        order(kernel.getBody()), shapes(kernel, order),
        quotients(order, shapes), b(kernel.getLoc(), kernel.getContext()) {}

  /// Returns how many stretches it has grouped.
  size_t run();

private:
  bool isAvailable(Value value, Operation *at);
  bool findExtent(Stretch &stretch, ArrayRef<Operation *> accesses);
  double getWeight(Operation *op, const Stretch &stretch) const;
  bool pays(const Stretch &stretch, ArrayRef<Operation *> accesses);
  std::optional<Stretch> plan(Operation *first);

  Value copyInFront(Value value);
  Value buildQuotient(Operation *op, function_ref<Value(Value)> copy);
  Value admitFirstRow(const Stretch &stretch, Block *front);
  void group(Stretch &stretch);

  func::FuncOp kernel;
  const CostModel &costs;
  ptx::Gang gang;
  FlowOrder order;
  ShapeAnalysis shapes;
  Quotients quotients;
  DominanceInfo dominance;
  PostDominanceInfo postDominance;
  IntBuilder b;
  /// The blocks of the stretch that is being grouped.
  SetVector<Block *> inside;
  /// What `copyInFront` has built for it.
  IRMapping inFront;
  unsigned registers = 0;
};

} // namespace

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

/// Whether `value` can be computed in front of `at`.
bool Grouper::isAvailable(Value value, Operation *at) {
  return followFrom(value, budget::kQuotientSources, [&](Value source) {
    return dominance.properlyDominates(source, at);
  });
}

static SmallVector<Operation *> getOps(const Stretch &stretch) {
  SmallVector<Operation *> ops;
  for (Block *block : stretch.blocks)
    for (Operation *op = block == stretch.begin->getBlock() ? stretch.begin
                                                            : &block->front();
         op && op != stretch.end; op = op->getNextNode())
      ops.push_back(op);
  return ops;
}

/// Makes `stretch` end behind all `accesses`, which are in order, and returns
/// whether it can.
bool Grouper::findExtent(Stretch &stretch, ArrayRef<Operation *> accesses) {
  Block *first = stretch.begin->getBlock(), *last = first;
  Operation *access = accesses.back();
  while (last && (order.indexOf(last) < order.indexOf(access->getBlock()) ||
                  order.getLoop(last) != order.getLoop(first)))
    last = findJoin(last, postDominance);
  if (!last)
    return false;
  stretch.end =
      last == access->getBlock() ? access->getNextNode() : &last->front();

  stretch.blocks.insert(first);
  for (size_t next = 0; next < stretch.blocks.size(); ++next)
    if (Block *block = stretch.blocks[next]; block != last)
      for (Block *successor : block->getSuccessors()) {
        if (order.indexOf(successor) <= order.indexOf(first) ||
            order.indexOf(successor) > order.indexOf(last))
          return false;
        stretch.blocks.insert(successor);
      }
  // Only a block that nothing is taken from may have other ways in.
  for (Block *block : llvm::drop_begin(stretch.blocks))
    if (&block->front() != stretch.end && !dominance.dominates(first, block))
      return false;
  return llvm::all_of(getOps(stretch), mayTakeTurns);
}

/// How often `op` is taken to run in one turn.
double Grouper::getWeight(Operation *op, const Stretch &stretch) const {
  constexpr double kTrips = 8;
  double weight = 1;
  for (FlowOrder::Loop *loop = order.getLoop(op->getBlock());
       loop && !loop->contains(stretch.begin->getBlock());
       loop = loop->getParentLoop())
    weight *= kTrips;
  return weight;
}

bool Grouper::pays(const Stretch &stretch, ArrayRef<Operation *> accesses) {
  // What it takes to test a likely shape, to mask an access, and to choose a
  // turn's lanes.
  constexpr double kTestOps = 4, kMaskOps = 4, kTurnOps = 8;
  double opCycles = costs.vectorOpCycles * gang.chunks();
  double gatherCycles = costs.gatherCycles * gang.width;
  double gain = 0;
  for (Operation *op : accesses) {
    Value address = cast<ptx::SpaceOpInterface>(op).getAddress();
    double strays = quotients.countRowEnds(quotients.findBehind(address));
    gain += getWeight(op, stretch) *
            (shapes.get(address).isLikely()
                 ? kTestOps * opCycles + std::min(strays, 1.0) * gatherCycles
                 : gatherCycles);
  }

  // Vector ops run once more for each row that ends, and accesses get masks.
  // What is computed for addresses becomes scalar, and costs next to nothing.
  double ends = quotients.countRowEnds(stretch.quotients.getArrayRef());
  double ops = kTurnOps * (1 + ends);
  for (Operation *op : getOps(stretch)) {
    auto isData = [&](Value value) { return shapes.get(value).isIrregular(); };
    if (ptx::isLoadOrStore(op))
      ops += getWeight(op, stretch) * (kMaskOps * (1 + ends) + ends);
    else if (llvm::any_of(op->getResults(), isData))
      ops += getWeight(op, stretch) * ends;
  }
  return gain > ops * opCycles;
}

std::optional<Stretch> Grouper::plan(Operation *first) {
  Stretch stretch;
  stretch.begin = first;
  SmallVector<Operation *> accesses;
  for (Block *block : order.getSubtree(first->getBlock())) {
    for (auto access : block->getOps<ptx::SpaceOpInterface>()) {
      SmallVector<Operation *> needed =
          quotients.findBehind(access.getAddress());
      if (needed.empty() || !mayTakeTurns(access) ||
          !llvm::all_of(needed, [&](Operation *op) {
            return dominance.dominates(first, op) &&
                   dominance.dominates(op, access) &&
                   isAvailable(op->getResult(0), first);
          }))
        continue;
      accesses.push_back(access);
      stretch.quotients.insert_range(needed);
    }
  }
  if (accesses.empty() || !findExtent(stretch, accesses) ||
      !pays(stretch, accesses))
    return std::nullopt;
  for (Operation *op : getOps(stretch))
    for (Value result : op->getResults())
      if (!shapes.get(result).isVarying() && isAvailable(result, first))
        stretch.shaped.push_back(result);
  return stretch;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

Value Grouper::copyInFront(Value value) {
  if (inside.contains(value.getParentBlock()) && !inFront.contains(value)) {
    Operation *op = value.getDefiningOp();
    for (Value operand : op->getOperands())
      copyInFront(operand);
    b.clone(*op, inFront);
  }
  return inFront.lookupOrDefault(value);
}

/// Of a remainder, it is the multiple of the divisor that a row shares.
Value Grouper::buildQuotient(Operation *op, function_ref<Value(Value)> copy) {
  Value result = copy(op->getResult(0));
  return isRemainder(op) ? b.sub(copy(op->getOperand(0)), result) : result;
}

/// Builds, at the builder, whether a lane is in the row of the first one, and
/// makes the stretch use that one's quotients.
Value Grouper::admitFirstRow(const Stretch &stretch, Block *front) {
  FirstLane lane(b, shapes, inFront);
  Value admitted = b.i1(true);
  SmallVector<Value> scalars;
  for (Operation *op : stretch.quotients) {
    Value own;
    {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(front->getTerminator());
      own = buildQuotient(op, [&](Value value) { return copyInFront(value); });
    }
    scalars.push_back(
        buildQuotient(op, [&](Value value) { return lane.pick(value); }));
    admitted = b.bitAnd(b.eq(own, scalars.back()), admitted);
  }

  OpBuilder::InsertionGuard guard(b);
  for (auto [op, scalar] : llvm::zip(stretch.quotients, scalars)) {
    b.setInsertionPoint(op);
    Value result = op->getResult(0);
    Value shared = isRemainder(op) ? b.sub(op->getOperand(0), scalar) : scalar;
    for (OpOperand &use : llvm::make_early_inc_range(result.getUses()))
      use.set(inside.contains(use.getOwner()->getBlock())
                  ? shared
                  : inFront.lookup(result));
  }
  return admitted;
}

/// A lane that waits for its turn gets another row's quotient, and so a column
/// below 0. An index that is known to be small thus stays small, but only if it
/// is read as signed.
static void allowNegativeIndices(Block *block) {
  for (auto op : llvm::make_early_inc_range(block->getOps<arith::ExtUIOp>())) {
    if (!op->hasAttr(ptx::kNoWrapAttr))
      continue;
    OpBuilder builder(op);
    auto wide =
        arith::ExtSIOp::create(builder, op.getLoc(), op.getType(), op.getIn());
    wide->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    op.replaceAllUsesWith(wide.getResult());
    op.erase();
  }
}

void Grouper::group(Stretch &stretch) {
  Block *front = stretch.begin->getBlock(), *last = stretch.end->getBlock();
  bool endsAtJoin = stretch.end == &last->front();
  Block *first = front->splitBlock(stretch.begin);
  inside = stretch.blocks;
  inside.remove(front);
  inside.insert(first);
  b.setLoc(stretch.begin->getLoc());
  if (endsAtJoin) {
    inside.remove(last);
    SmallVector<BlockOperand *> exits;
    for (BlockOperand &edge : last->getUses())
      if (inside.contains(edge.getOwner()->getBlock()))
        exits.push_back(&edge);
    stretch.end = funnelEdges(exits)->getTerminator();
  }
  last = stretch.end->getBlock();
  inside.insert(last);
  Block *exit = last->splitBlock(stretch.end);

  Block *latch = b.createBlock(exit), *header = b.createBlock(first);
  b.setInsertionPointToEnd(front);
  cf::BranchOp::create(b, header);
  b.setInsertionPointToEnd(last);
  cf::BranchOp::create(b, latch);

  inFront.clear();
  // What leaves the loop would lose its shape.
  b.setInsertionPoint(front->getTerminator());
  for (Value value : stretch.shaped)
    value.replaceUsesWithIf(copyInFront(value), [&](OpOperand &use) {
      return !inside.contains(use.getOwner()->getBlock());
    });
  b.setInsertionPointToEnd(header);
  Value admitted = admitFirstRow(stretch, front);
  cf::CondBranchOp::create(b, admitted, first, latch);
  b.setInsertionPointToEnd(latch);
  cf::CondBranchOp::create(b, admitted, exit, header);
  llvm::for_each(inside, allowNegativeIndices);
  exportValues(inside, registers);
}

size_t Grouper::run() {
  DenseSet<Block *> skipped = findColdBlocks(kernel.getBody());
  SmallVector<Stretch, 0> stretches;
  for (Operation *op : quotients.getAll()) {
    if (skipped.contains(op->getBlock()))
      continue;
    if (std::optional<Stretch> stretch = plan(op)) {
      skipped.insert_range(stretch->blocks);
      stretches.push_back(std::move(*stretch));
    }
  }
  // Last first, so that none meets a value that has no shape yet.
  for (Stretch &stretch : llvm::reverse(stretches))
    group(stretch);
  return stretches.size();
}

namespace {
struct GroupRowsPass : ptxjit::impl::GroupRowsBase<GroupRowsPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    const TargetInfo *target = TargetInfo::lookup(kernel);
    if (!target)
      return signalPassFailure();
    if (ptx::Kernel(kernel).getGang().width == 1 ||
        countOps(kernel.getBody()) > budget::kVersionedKernelOps)
      return;
    normalizeLoops(kernel);
    if (size_t grouped = Grouper(kernel, target->getCosts()).run()) {
      ptx::count(kernel, ptx::Optimization::GroupedRows, grouped);
      ptx::promoteRegisters(kernel.getBody());
      simplify(kernel);
    }
  }
};
} // namespace
