//===- NormalizeLoops.cpp - One way in and one way round ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Transforms/RegionUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_NORMALIZELOOPS
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static void unifyExits(func::FuncOp function) {
  SmallVector<Block *> ends;
  for (Block &block : function)
    if (block.hasNoSuccessors())
      ends.push_back(&block);
  if (ends.empty())
    return;
  OpBuilder builder(function);
  Block *exit = builder.createBlock(&function.getBody(), function.end());
  func::ReturnOp::create(builder, ends.back()->back().getLoc());
  for (Block *block : ends) {
    Operation *terminator = block->getTerminator();
    if (llvm::hasSingleElement(*block) && block->args_empty() &&
        !block->isEntryBlock()) {
      block->replaceAllUsesWith(exit);
      block->erase();
      continue;
    }
    builder.setInsertionPoint(terminator);
    cf::BranchOp::create(builder, terminator->getLoc(), exit);
    terminator->erase();
  }
}

static void addPreheadersAndLatches(Region &body) {
  FlowOrder order(body);
  SmallVector<SmallVector<BlockOperand *>> funnels;
  for (FlowOrder::Loop *loop : order.getLoops()) {
    std::array<SmallVector<BlockOperand *>, 2> edges;
    for (BlockOperand &edge : loop->getHeader()->getUses())
      edges[loop->contains(edge.getOwner()->getBlock())].push_back(&edge);
    for (SmallVector<BlockOperand *> &group : edges)
      if (group.size() > 1 || !isa<cf::BranchOp>(group.front()->getOwner()))
        funnels.push_back(std::move(group));
  }
  for (ArrayRef<BlockOperand *> edges : funnels)
    funnelEdges(edges);
}

/// Makes one addition of a counter's subtraction, or of the several steps that
/// it takes in an unrolled loop. Sums wrap, so their order does not matter.
static void mergeSteps(FlowOrder::Loop *loop, BlockArgument counter) {
  Value next = getSource(
      loop->getLoopLatch()->back().getOperand(counter.getArgNumber()));
  std::optional<CounterSum> sum = CounterSum::match(loop, next);
  if (!sum || sum->argument != counter || sum->terms.empty() ||
      findInduction(loop, counter))
    return;
  ptx::IntBuilder b(next.getLoc(), loop->getLoopPredecessor()->getTerminator());
  Value step = sum->build(b, b.constant(next.getType(), 0));
  b.setInsertionPoint(next.getDefiningOp());
  next.replaceAllUsesWith(arith::AddIOp::create(b, counter, step));
  next.getDefiningOp()->erase();
}

namespace {

/// Makes values leave loops as block arguments, which is where the value of
/// the iteration in which a lane left can be kept.
class LoopCloser {
public:
  LoopCloser(Region &body, const FlowOrder &order) : body(body), order(order) {}
  void run();

private:
  SetVector<Block *> findExits(FlowOrder::Loop *loop,
                               ArrayRef<OpOperand *> uses) const;
  void close(Value value, FlowOrder::Loop *loop);

  Region &body;
  const FlowOrder &order;
  unsigned registers = 0;
};

} // namespace

/// The exits of `loop`, and of those around it, on the way from it to `uses`.
SetVector<Block *> LoopCloser::findExits(FlowOrder::Loop *loop,
                                         ArrayRef<OpOperand *> uses) const {
  SetVector<Block *> way, exits;
  for (OpOperand *use : uses)
    way.insert(use->getOwner()->getBlock());
  for (size_t i = 0; i < way.size(); ++i) {
    Block *block = way[i];
    for (Block *pred : block->getPredecessors()) {
      for (FlowOrder::Loop *left = order.getLoop(pred);
           left && !left->contains(block); left = left->getParentLoop())
        if (left->contains(loop->getHeader()))
          exits.insert(block);
      if (!loop->contains(pred))
        way.insert(pred);
    }
  }
  return exits;
}

/// If `value` is used outside `loop`, passes it through a register, which each
/// exit of each loop on the way reads and writes back.
void LoopCloser::close(Value value, FlowOrder::Loop *loop) {
  SmallVector<OpOperand *> outside;
  for (OpOperand &use : value.getUses())
    if (!loop->contains(use.getOwner()->getBlock()))
      outside.push_back(&use);
  if (outside.empty())
    return;

  OpBuilder builder(value.getContext());
  unsigned index = registers++;
  auto read = [&](Operation *before) -> Value {
    builder.setInsertionPoint(before);
    return ptx::ReadOp::create(builder, value.getLoc(), value.getType(), index);
  };
  for (OpOperand *use : outside)
    use->set(read(use->getOwner()));
  builder.setInsertionPointAfterValue(value);
  ptx::WriteOp::create(builder, value.getLoc(), index, value);

  for (Block *exit : findExits(loop, outside)) {
    for (BlockOperand &edge : exit->getUses())
      cast<BranchOpInterface>(edge.getOwner())
          .getSuccessorOperands(edge.getOperandNumber())
          .append(read(edge.getOwner()));
    builder.setInsertionPointToStart(exit);
    ptx::WriteOp::create(builder, value.getLoc(), index,
                         exit->addArgument(value.getType(), value.getLoc()));
  }
}

void LoopCloser::run() {
  SmallVector<Value> values;
  for (Block *block : order.getBlocks()) {
    if (!order.getLoop(block))
      continue;
    llvm::append_range(values, block->getArguments());
    for (Operation &op : *block)
      llvm::append_range(values, op.getResults());
  }
  for (Value value : values)
    close(value, order.getLoop(value.getParentBlock()));
  if (!registers)
    return;
  ptx::promoteRegisters(body);
  eraseDeadCode(body);
}

void ptxjit::normalizeLoops(func::FuncOp function) {
  Region &body = function.getBody();
  IRRewriter rewriter(function);
  (void)eraseUnreachableBlocks(rewriter, body);
  unifyExits(function);
  makeReducible(body);
  addPreheadersAndLatches(body);
  FlowOrder order(body);
  for (FlowOrder::Loop *loop : order.getLoops())
    for (BlockArgument argument : loop->getHeader()->getArguments())
      mergeSteps(loop, argument);
  LoopCloser(body, order).run();
}

namespace {
struct NormalizeLoopsPass
    : ptxjit::impl::NormalizeLoopsBase<NormalizeLoopsPass> {
  void transform() override {
    func::FuncOp function = getOperation();
    if (function.getNumResults() || function.isPrivate()) {
      function.emitError("'ptx-normalize-loops' needs a function whose return "
                         "ends the thread");
      return signalPassFailure();
    }
    normalizeLoops(function);
  }
};
} // namespace
