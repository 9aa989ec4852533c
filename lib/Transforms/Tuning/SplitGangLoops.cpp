//===- SplitGangLoops.cpp - Visit only the gangs that work ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Index-set splitting. With the block's shape known, a test such as `tid < 16`
// can be evaluated for every gang. Any loop that counts from 0 to the number of
// gangs is taken for a loop over them; the rewrite is right for others too.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/LaneShape.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SPLITGANGLOOPS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using Loop = FlowOrder::Loop;

namespace {

/// Consecutive gangs that agree on all tests of the thread index.
struct Run {
  int64_t first = 0, end = 0;
  SmallVector<LaneShape, 2> outcomes;
};

class Splitter {
public:
  Splitter(const FlowOrder &order, Loop *loop, const ShapeLattice &lattice)
      : blocks(order.getBlocks(loop)), loop(loop), lattice(lattice) {}

  /// Returns whether splitting pays, and takes what it adds from `room`.
  bool plan(int64_t gangs, int64_t &room);
  void apply();

private:
  std::optional<LaneShape> evaluate(Value value, unsigned depth = 0);
  void setGang(int64_t gang);
  int64_t countWork(const Run &run) const;
  bool isSameForAllGangs() const;

  ArrayRef<Block *> blocks;
  Loop *loop;
  const ShapeLattice &lattice;
  Value counter;
  cf::CondBranchOp exitBranch;
  /// The predicates that follow from the gang's number.
  SmallVector<Value> tests;
  DenseMap<Value, std::optional<LaneShape>> known;
  /// Those that do anything.
  SmallVector<Run, 2> runs;
};

} // namespace

/// What each lane holds, if that follows from constants and `known`.
std::optional<LaneShape> Splitter::evaluate(Value value, unsigned depth) {
  if (auto entry = known.find(value); entry != known.end())
    return entry->second;
  Operation *op = value.getDefiningOp();
  if (!op || !value.getType().isInteger() || depth == budget::kGangTestDepth ||
      value.getType().getIntOrFloatBitWidth() > 64)
    return std::nullopt;
  unsigned bits = value.getType().getIntOrFloatBitWidth();
  if (std::optional<int64_t> number = getConstantIntValue(value))
    return lattice.constant(bits, [&](unsigned) { return *number; });
  if (auto lanes = dyn_cast<ptx::LaneConstantOp>(op))
    return lattice.constant(
        bits, [&](unsigned lane) { return lanes.getValues()[lane]; });
  if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1)
    return std::nullopt;
  SmallVector<LaneShape, 3> operands;
  for (Value operand : op->getOperands()) {
    std::optional<LaneShape> shape = evaluate(operand, depth + 1);
    if (!shape)
      return known[value] = std::nullopt;
    operands.push_back(*shape);
  }
  LaneShape shape = lattice.transfer(op, operands);
  return known[value] =
             shape.isConstant() ? std::optional(shape) : std::nullopt;
}

void Splitter::setGang(int64_t gang) {
  known.clear();
  known[counter] = lattice.constant(32, [&](unsigned) { return gang; });
}

/// The ops that the gangs of `run` can reach, or 0 if none has an effect.
int64_t Splitter::countWork(const Run &run) const {
  DenseSet<Block *> reached{blocks.front()};
  int64_t ops = 0;
  bool hasEffect = !loop->isInnermost();
  for (Block *block : blocks) {
    if (!reached.contains(block))
      continue;
    for (Operation &op : block->without_terminator()) {
      ++ops;
      hasEffect |= !ptx::needsNoMask(&op);
    }
    auto branch = dyn_cast<cf::CondBranchOp>(block->getTerminator());
    size_t test = llvm::find(tests, getBranchCondition(block)) - tests.begin();
    if (branch && test < run.outcomes.size() && !run.outcomes[test].pattern)
      reached.insert(block->getSuccessor(run.outcomes[test].base.isZero()));
    else
      reached.insert_range(block->getSuccessors());
  }
  return hasEffect ? ops : 0;
}

/// Whether the loop only keeps the block's own values for later regions.
bool Splitter::isSameForAllGangs() const {
  return counter.hasOneUse() && llvm::all_of(blocks, [](Block *block) {
           return llvm::all_of(*block, [](Operation &op) {
             auto store = dyn_cast<ptx::StoreOp>(op);
             return store ? store.getSpace() == ptx::Space::Frame
                          : isMemoryEffectFree(&op);
           });
         });
}

bool Splitter::plan(int64_t gangs, int64_t &room) {
  std::optional<LoopTest> test = findLoopTest(loop);
  Block *header = blocks.front();
  if (!test || header->getNumArguments() != 1 || !loop->getExitingBlock() ||
      !loop->getExitBlock() ||
      loop->getExitingBlock()->getSuccessor(0) != loop->getLoopLatch() ||
      !test->isAfterStep() || test->stays != IntBuilder::Predicate::ult ||
      !header->getArgument(0).getType().isInteger(32) ||
      getConstantIntValue(test->counter.start) != 0 ||
      getConstantIntValue(test->counter.step) != 1 ||
      getConstantIntValue(test->limit) != gangs)
    return false;
  counter = header->getArgument(0);
  exitBranch = cast<cf::CondBranchOp>(loop->getExitingBlock()->back());
  if (llvm::any_of(exitBranch.getFalseOperands(), [&](Value value) {
        return loop->contains(value.getParentBlock());
      }))
    return false;
  if (isSameForAllGangs() && test->counter.next.getNumUses() == 2) {
    if (Run once{0, 1, {}}; countWork(once))
      runs.push_back(once);
    return true;
  }

  setGang(0);
  for (Block *block : blocks)
    for (Operation &op : *block)
      if (op.getNumResults() == 1 && op.getResult(0).getType().isInteger(1) &&
          op.getResult(0) != exitBranch.getCondition() &&
          evaluate(op.getResult(0)))
        tests.push_back(op.getResult(0));
  for (int64_t gang : llvm::seq(gangs)) {
    setGang(gang);
    Run run{gang, gang + 1, {}};
    for (Value predicate : tests) {
      std::optional<LaneShape> outcome = evaluate(predicate);
      if (!outcome)
        return false;
      run.outcomes.push_back(*outcome);
    }
    if (!runs.empty() && runs.back().outcomes == run.outcomes)
      ++runs.back().end;
    else
      runs.push_back(std::move(run));
  }

  int64_t growth = -countWork({});
  llvm::erase_if(runs, [&](const Run &run) {
    int64_t work = countWork(run);
    growth += work;
    return !work;
  });
  if (tests.empty() || growth > std::min(budget::kSplitLoopGrowth, room))
    return false;
  room -= growth;
  return true;
}

void Splitter::apply() {
  IntBuilder b(exitBranch.getLoc(), exitBranch.getContext());
  Block *next = b.createBlock(exitBranch.getFalseDest());
  cf::BranchOp::create(b, exitBranch.getFalseDest(),
                       exitBranch.getFalseOperands());
  exitBranch.getFalseDestOperandsMutable().clear();
  for (const Run &run : llvm::reverse(runs)) {
    IRMapping mapping;
    cloneBlocks(blocks, next, mapping);
    Block *header = mapping.lookup(blocks.front());
    b.setInsertionPointToStart(header);
    for (auto [predicate, outcome] : llvm::zip(tests, run.outcomes)) {
      auto lanes = llvm::map_to_vector(llvm::seq(lattice.getGang().width),
                                       [&](unsigned lane) -> int64_t {
                                         return outcome.valueAt(lane).isOne();
                                       });
      mapping.lookup(predicate).replaceAllUsesWith(
          outcome.pattern ? ptx::LaneConstantOp::create(b, b.getI1Type(), lanes)
                          : b.i1(lanes.front()));
    }

    Operation *branch = mapping.lookup(exitBranch.getOperation());
    b.setInsertionPoint(branch);
    branch->setOperand(0, run.end == run.first + 1
                              ? b.i1(false)
                              : b.compare(IntBuilder::Predicate::ult,
                                          b.add(header->getArgument(0), 1),
                                          run.end));
    branch->setSuccessor(next, 1);
    next = b.createBlock(header);
    cf::BranchOp::create(b, header, b.i32(run.first));
  }
  auto enter = cast<cf::BranchOp>(loop->getLoopPredecessor()->back());
  enter.getDestOperandsMutable().clear();
  enter.setDest(next);
}

/// Moves the op of `value` to the entry block, if it is the same everywhere.
static bool hoist(Value value, Block *entry, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (value.getParentBlock() == entry)
    return true;
  if (!op || depth == budget::kHoistDepth ||
      !(isPure(op) || ptx::isParameterLoad(op)) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoist(operand, entry, depth + 1);
      }))
    return false;
  op->moveBefore(entry->getTerminator());
  return true;
}

/// Regions have invariants in common, which would tie their loops together.
static void hoistSharedValues(Region &body) {
  FlowOrder order(body);
  SetVector<Value> shared;
  for (Block *block : order.getBlocks())
    for (Operation &op : *block)
      for (Value operand : op.getOperands())
        if (Loop *loop = order.getLoop(operand.getParentBlock());
            loop && !loop->contains(block))
          shared.insert(operand);
  for (Value value : shared)
    hoist(value, &body.front());
}

namespace {
struct SplitGangLoopsPass
    : ptxjit::impl::SplitGangLoopsBase<SplitGangLoopsPass> {
  void transform() override {
    int64_t room = budget::kSplitKernelGrowth;
    func::FuncOp function = getOperation();
    ptx::Kernel kernel(function);
    if (!kernel.getThreads() || kernel.getGang().width == 1 ||
        kernel.isResumable())
      return;
    hoistSharedValues(function.getBody());
    normalizeLoops(function);
    FlowOrder order(function.getBody());
    ShapeLattice lattice(&getContext(), kernel.getGang());
    DenseSet<Block *> skipped = findColdBlocks(function.getBody());
    SmallVector<Splitter, 0> chosen;
    for (Loop *loop : order.getLoops()) {
      Splitter splitter(order, loop, lattice);
      if (skipped.contains(loop->getHeader()) ||
          !splitter.plan(kernel.getMaxGangs(), room))
        continue;
      skipped.insert_range(loop->getBlocks());
      chosen.push_back(std::move(splitter));
    }
    for (Splitter &splitter : chosen)
      splitter.apply();
    ptx::count(function, ptx::Optimization::SplitLoops, chosen.size());
    if (!chosen.empty())
      simplify(function);
  }
};
} // namespace
