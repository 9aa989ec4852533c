//===- DivergenceToMask.cpp - Turn divergent branches into masks ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Partial linearisation, after Moll and Hack, "Partial Control-Flow
// Linearization" (PLDI 2018), with a test for the empty mask in front of
// blocks.
//
// Blocks are visited in `FlowOrder`. Along each new edge travels the set of
// blocks that lanes may be waiting at, each with its mask and arguments, and
// control always goes to the first of them. A block that cannot be sure of a
// lane is skipped without one, so uniform code never runs for nobody.
//
// Inactive lanes still compute, so an op that can fault or write memory takes
// the mask as its guard; selecting its result afterwards would be too late.
//
//===----------------------------------------------------------------------===//

#include "Pending.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Explain.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

namespace ptxjit {
#define GEN_PASS_DEF_DIVERGENCETOMASK
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {

/// An edge of the new flow graph: an empty block that lacks its terminator.
struct Edge {
  Block *source;
  Pending pending;
};

class Linearizer {
public:
  explicit Linearizer(func::FuncOp kernel)
      : kernel(kernel), order(kernel.getBody()), shapes(kernel, order),
        b(kernel.getLoc(), kernel.getContext()),
        incoming(order.getBlocks().size()),
        equivalents(order.findEquivalents()) {}

  void run();

private:
  struct LoopHead {
    Block *block;
    /// The waiting blocks whose values are its arguments.
    SmallVector<unsigned> carried;
  };

  Block *newBlock() { return b.createBlock(&kernel.getBody(), kernel.end()); }
  Waiting getOrNobody(const Pending &pending, unsigned index);
  Pending merge(ArrayRef<Edge> edges);
  void openLoop(Block *header, Pending &pending);
  void closeLoop(Block *header, const Pending &pending);
  void leave(const Pending &pending);
  bool isCheap(Block *block) const;
  void guardOps(Block *block, Value mask, bool live);
  void send(Pending &pending, BlockOperand &edge, Value mask, bool live);
  SmallVector<Value> getEdgeConditions(Operation *branch);
  void lowerBranch(Operation *branch, Value mask, bool live, Pending pending);
  void visit(Block *block);

  func::FuncOp kernel;
  FlowOrder order;
  ShapeAnalysis shapes;
  ptx::IntBuilder b;
  Value all, none;
  Pending::Storage storage;
  std::vector<SmallVector<Edge, 2>> incoming;
  DenseMap<Block *, Value> masks;
  DenseMap<Block *, LoopHead> heads;
  // Found first, as blocks are emptied and values replaced on the way.
  DenseMap<Block *, Block *> equivalents;
  DenseSet<Block *> uniformBranches, cheapBlocks;
};

} // namespace

Waiting Linearizer::getOrNobody(const Pending &pending, unsigned index) {
  if (const Waiting *waiting = pending.lookup(index))
    return *waiting;
  Waiting waiting{{none}};
  auto atEntry = OpBuilder::atBlockBegin(none.getParentBlock());
  for (Type type : order.getBlocks()[index]->getArgumentTypes())
    waiting.values.push_back(ptx::UndefOp::create(atEntry, b.getLoc(), type));
  return waiting;
}

/// Leads `edges` into one block, and leaves the builder there.
Pending Linearizer::merge(ArrayRef<Edge> edges) {
  Pending merged = edges.front().pending;
  if (edges.size() == 1) {
    b.setInsertionPointToEnd(edges.front().source);
    return merged;
  }
  std::set<unsigned> differences;
  for (const Edge &edge : edges.drop_front())
    merged.findDifferences(edge.pending, differences);

  Block *join = newBlock();
  SmallVector<SmallVector<Value>> operands(edges.size());
  for (unsigned index : differences) {
    auto sources = llvm::map_to_vector<2>(edges, [&](const Edge &edge) {
      return getOrNobody(edge.pending, index);
    });
    Waiting waiting = sources.front();
    for (const Waiting &source : sources)
      waiting.surelySome &= source.surelySome;
    for (auto [i, value] : llvm::enumerate(waiting.values)) {
      if (llvm::all_of(sources, [&](const Waiting &source) {
            return source.values[i] == value;
          }))
        continue;
      value = join->addArgument(value.getType(), value.getLoc());
      for (auto [list, source] : llvm::zip(operands, sources))
        list.push_back(source.values[i]);
    }
    merged.set(index, std::move(waiting));
  }
  for (auto [edge, list] : llvm::zip(edges, operands)) {
    b.setInsertionPointToEnd(edge.source);
    cf::BranchOp::create(b, join, list);
  }
  b.setInsertionPointToEnd(join);
  return merged;
}

/// Starts a loop that carries its header's values, and those of the lanes that
/// have left it early.
void Linearizer::openLoop(Block *header, Pending &pending) {
  LoopHead &head = heads[header];
  head.carried.push_back(order.indexOf(header));
  for (Block *exit : order.getExits(order.getLoop(header)))
    if (shapes.isStaggeredExit(exit))
      head.carried.push_back(order.indexOf(exit));

  Block *preheader = b.getBlock();
  head.block = newBlock();
  SmallVector<Value> operands;
  for (unsigned index : head.carried) {
    Waiting waiting = getOrNobody(pending, index);
    for (Value &value : waiting.values) {
      operands.push_back(value);
      value = head.block->addArgument(value.getType(), value.getLoc());
    }
    ptx::forgetName(waiting.values.front());
    pending.set(index, std::move(waiting));
  }
  b.setInsertionPointToEnd(preheader);
  cf::BranchOp::create(b, head.block, operands);
  b.setInsertionPointToEnd(head.block);
}

void Linearizer::closeLoop(Block *header, const Pending &pending) {
  LoopHead &head = heads[header];
  SmallVector<Value> operands;
  for (unsigned index : head.carried)
    operands.append(pending.lookup(index)->values);
  cf::BranchOp::create(b, head.block, operands);
}

/// Ends the current block with an edge to the first block that lanes wait at.
void Linearizer::leave(const Pending &pending) {
  if (pending.empty()) {
    func::ReturnOp::create(b);
    return;
  }
  unsigned index = pending.getFirst();
  if (Block *next = order.getBlocks()[index]; heads.contains(next))
    return closeLoop(next, pending);
  incoming[index].push_back({b.getBlock(), pending});
}

/// Whether running `block` for nobody costs less than a test and a branch.
bool Linearizer::isCheap(Block *block) const {
  constexpr unsigned kMaxOps = 8, kMaxLoads = 1;
  auto branch = dyn_cast<cf::BranchOp>(block->getTerminator());
  if (!branch || !shapes.isDivergentJoin(branch.getDest()) ||
      order.isHeader(block))
    return false;
  unsigned ops = 0, loads = 0;
  for (Operation &op : block->without_terminator()) {
    if (!ptx::needsNoMask(&op) &&
        (!isa<ptx::LoadOp>(op) || ++loads > kMaxLoads))
      return false;
    if (++ops > kMaxOps)
      return false;
  }
  return true;
}

/// Moves the ops of `block` to the builder, under `mask`.
void Linearizer::guardOps(Block *block, Value mask, bool live) {
  for (Operation &op :
       llvm::make_early_inc_range(block->without_terminator())) {
    auto guarded = dyn_cast<ptx::GuardedOpInterface>(op);
    if (guarded && mask != all && !ptx::needsNoMask(&op)) {
      Value own = guarded.getGuard();
      guarded.getGuardMutable().assign(own ? b.bitAnd(own, mask) : mask);
      guarded.setLive(live && !own);
    }
    op.moveBefore(b.getBlock(), b.getBlock()->end());
  }
}

/// Adds the lanes in `mask` to those that wait at the target of `edge`.
void Linearizer::send(Pending &pending, BlockOperand &edge, Value mask,
                      bool live) {
  Block *target = edge.get();
  ptx::nameMask(mask, target);
  Waiting sent{{mask}, live};
  // Its mask will be that of its equivalent, so none needs to be built up.
  if (equivalents.lookup(target))
    sent.values.front() = none;
  for (unsigned i : llvm::seq(target->getNumArguments()))
    sent.values.push_back(getIncomingValue(edge, i));

  unsigned index = order.indexOf(target);
  if (const Waiting *before = pending.lookup(index)) {
    sent.surelySome |= before->surelySome;
    sent.values.front() = b.bitOr(before->values.front(), sent.values.front());
    if (shapes.isDivergentJoin(target))
      for (auto [kept, value] :
           llvm::drop_begin(llvm::zip(before->values, sent.values)))
        value = b.createOrFold<ptx::BlendOp>(mask, value, kept);
  }
  pending.set(index, std::move(sent));
}

SmallVector<Value> Linearizer::getEdgeConditions(Operation *branch) {
  Value selector = branch->getOperand(0);
  auto cases = dyn_cast<cf::SwitchOp>(branch);
  if (!cases)
    return {selector, b.bitNot(selector)};
  SmallVector<Value> conditions{none};
  if (DenseIntElementsAttr values = cases.getCaseValuesAttr()) {
    for (const APInt &value : values) {
      conditions.push_back(b.compare(ptx::IntBuilder::Predicate::eq, selector,
                                     value.getSExtValue()));
      conditions.front() = b.bitOr(conditions.back(), conditions.front());
    }
  }
  conditions.front() = b.bitNot(conditions.front());
  return conditions;
}

void Linearizer::lowerBranch(Operation *branch, Value mask, bool live,
                             Pending pending) {
  MutableArrayRef<BlockOperand> edges = branch->getBlockOperands();
  if (edges.size() <= 1) {
    if (!edges.empty())
      send(pending, edges.front(), mask, live);
    return leave(pending);
  }
  if (!uniformBranches.contains(branch->getBlock())) {
    for (auto [edge, condition] : llvm::zip(edges, getEdgeConditions(branch)))
      send(pending, edge, b.bitAnd(condition, mask), /*live=*/false);
    return leave(pending);
  }

  ptx::count(kernel, ptx::Optimization::UniformBranches);
  auto copy = cast<BranchOpInterface>(b.clone(*branch));
  copy->setDiscardableAttr(ptx::kUniformAttr, b.getUnitAttr());
  bool testsFull = branch->getOperand(0).getDefiningOp<ptx::FullOp>();
  for (auto [index, edge] : llvm::enumerate(edges)) {
    copy.getSuccessorOperands(index).getMutableForwardedOperands().clear();
    copy->setSuccessor(newBlock(), index);
    Pending taken = pending;
    send(taken, edge, testsFull && index == 0 ? all : mask, live);
    leave(taken);
  }
}

void Linearizer::visit(Block *block) {
  b.setLoc(block->front().getLoc());
  unsigned index = order.indexOf(block);
  Pending pending = merge(incoming[index]);
  incoming[index].clear();
  if (order.isHeader(block))
    openLoop(block, pending);

  Waiting own = pending.take(index);
  if (Block *equivalent = equivalents.lookup(block)) {
    own.values.front() = masks.at(equivalent);
    own.surelySome = !cheapBlocks.contains(equivalent);
  }
  Value mask = masks[block] = own.values.front();
  ptx::nameMask(mask, block);
  for (auto [argument, value] :
       llvm::zip(block->getArguments(), llvm::drop_begin(own.values)))
    argument.replaceAllUsesWith(value);

  bool live = own.surelySome;
  if (!live && !cheapBlocks.contains(block) && !block->hasNoSuccessors()) {
    Block *test = b.getBlock(), *skip = newBlock();
    leave(pending);
    Block *body = newBlock();
    b.setInsertionPointToEnd(test);
    // The test belongs to the branch that made the mask.
    b.setLoc(mask.getLoc());
    cf::CondBranchOp::create(b, ptx::AnyOp::create(b, mask), body, skip);
    b.setInsertionPointToEnd(body);
    live = true;
  }
  if (!live && cheapBlocks.contains(block))
    ptx::count(kernel, ptx::Optimization::UnskippedBlocks);
  guardOps(block, mask, live);
  b.setLoc(block->getTerminator()->getLoc());
  lowerBranch(block->getTerminator(), mask, live, std::move(pending));
}

void Linearizer::run() {
  // Branches at the kernel's own line are the compiler's, not the user's.
  bool explains = ptx::Kernel(kernel).wantsRemarks();
  for (Block *block : order.getBlocks()) {
    if (shapes.getBranchAgreement(block) <= Level::Gang)
      uniformBranches.insert(block);
    else if (Value condition = getBranchCondition(block);
             explains && ptx::getLine(block->getTerminator()->getLoc()) !=
                             ptx::getLine(kernel.getLoc()))
      emitRemark(block->getTerminator()->getLoc())
          << "branch may diverge: its condition "
          << explainVariation(shapes, condition);
    if (isCheap(block))
      cheapBlocks.insert(block);
  }

  Block *entry = newBlock();
  all = b.i1(true);
  none = b.i1(false);
  Pending pending(storage);
  pending.set(0, {{all}, /*surelySome=*/true});
  incoming.front().push_back({entry, pending});
  for (Block *block : order.getBlocks())
    visit(block);

  for (Block *block : order.getBlocks())
    block->dropAllReferences();
  for (Block *block : order.getBlocks())
    block->erase();
}

namespace {
struct DivergenceToMaskPass
    : ptxjit::impl::DivergenceToMaskBase<DivergenceToMaskPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    normalizeLoops(kernel);
    Linearizer(kernel).run();
    simplify(kernel);
    // A mask may have folded into a value that had no name.
    if (ptx::wantsNames(kernel))
      for (auto op : kernel.getOps<ptx::GuardedOpInterface>())
        if (op.getGuard() && op.getLive())
          ptx::nameMask(op.getGuard(), op);
  }
};
} // namespace
