//===- Simplify.cpp - Fold, and remove what is dead or redundant ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/FoldUtils.h"
#include "mlir/Transforms/RegionUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_SIMPLIFY
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

/// Where `guard` holds, a blend on it is what was written.
static void skipBlends(MutableArrayRef<OpOperand> uses, Value guard) {
  for (OpOperand &use : uses)
    if (auto blend = use.get().getDefiningOp<ptx::BlendOp>())
      if (blend.getPredicate() == guard && use.get() != guard)
        use.set(blend.getWritten());
}

/// Finds the conversion that a generic address is a short sum away from, and
/// appends the sum's other terms to `terms`.
static ptx::ToGenericOp findWindowBase(Value address,
                                       SmallVectorImpl<Value> &terms) {
  while (auto sum = address.getDefiningOp<arith::AddIOp>()) {
    if (terms.size() == budget::kAddressTerms)
      return {};
    terms.push_back(sum.getRhs());
    address = sum.getLhs();
  }
  return address.getDefiningOp<ptx::ToGenericOp>();
}

static Value addTerms(Operation *at, Value offset, ArrayRef<Value> terms) {
  ptx::IntBuilder b(at->getLoc(), at);
  for (Value term : terms)
    offset = b.add(offset, b.resize(term, 32));
  return offset;
}

static void foldRoundTrip(ptx::FromGenericOp op) {
  SmallVector<Value> terms;
  ptx::ToGenericOp base = findWindowBase(op.getAddress(), terms);
  if (!base || base.getSpace() != op.getSpace())
    return;
  op.replaceAllUsesWith(addTerms(op, base.getOffset(), terms));
  op.erase();
}

/// Names the space of a generic access. A variable term could be the distance
/// to an object in another space, so only constants are looked through.
static void inferSpace(ptx::SpaceOpInterface op) {
  SmallVector<Value> terms;
  ptx::ToGenericOp base = findWindowBase(op.getAddress(), terms);
  if (op.getSpace() != ptx::Space::Generic || !base ||
      !llvm::all_of(
          terms, [](Value term) { return matchPattern(term, m_Constant()); }))
    return;
  if (ptx::isReadOnly(base.getSpace()) && ptx::getAccesses(op).front().writes)
    return;
  op.setSpace(base.getSpace());
  op.getAddressMutable().set(addTerms(op, base.getOffset(), terms));
}

static void simplifyOp(Operation *op, OperationFolder &folder) {
  if (auto guarded = dyn_cast<ptx::GuardedOpInterface>(op)) {
    if (Value guard = guarded.getGuard()) {
      if (isa<ptx::TrapOp>(op) && matchPattern(guard, m_Zero()))
        return op->erase();
      skipBlends(op->getOpOperands(), guard);
      if (matchPattern(guard, m_One()) || ptx::needsNoMask(op)) {
        guarded.getGuardMutable().clear();
        guarded.setLive(false);
      }
    }
    if (auto access = dyn_cast<ptx::SpaceOpInterface>(op))
      inferSpace(access);
    return;
  }
  if (auto conversion = dyn_cast<ptx::FromGenericOp>(op))
    return foldRoundTrip(conversion);
  if (auto blend = dyn_cast<ptx::BlendOp>(op))
    skipBlends(blend.getWrittenMutable(), blend.getPredicate());
  (void)folder.tryToFold(op);
}

/// Replaces arguments that get one value along all edges.
static bool foldArguments(Block *block) {
  if (block->isEntryBlock())
    return false;
  bool changed = false;
  for (BlockArgument argument : block->getArguments()) {
    SmallPtrSet<Value, 2> values;
    for (BlockOperand &edge : block->getUses())
      values.insert(getIncomingValue(edge, argument.getArgNumber()));
    values.erase(argument);
    if (values.size() == 1 && !argument.use_empty()) {
      argument.replaceAllUsesWith(*values.begin());
      changed = true;
    }
  }
  return changed;
}

static bool foldBranch(Block *block) {
  auto branch = dyn_cast<BranchOpInterface>(block->getTerminator());
  Attribute condition;
  if (!branch || branch->getNumSuccessors() < 2 ||
      !matchPattern(branch->getOperand(0), m_Constant(&condition)))
    return false;
  Block *target = branch.getSuccessorForOperands(condition);
  // With two edges to one block, it is not known which arguments go with it.
  if (!target || llvm::count(branch->getSuccessors(), target) != 1)
    return false;
  unsigned index = llvm::find(branch->getSuccessors(), target).getIndex();
  OpBuilder builder(branch);
  cf::BranchOp::create(
      builder, branch.getLoc(), target,
      branch.getSuccessorOperands(index).getForwardedOperands());
  branch.erase();
  return true;
}

static void mergeStraightLines(Region &body, RewriterBase &rewriter) {
  for (Block &block : body) {
    while (auto branch = dyn_cast<cf::BranchOp>(block.getTerminator())) {
      Block *next = branch.getDest();
      if (next == &block || !next->getSinglePredecessor())
        break;
      SmallVector<Value> arguments(branch.getDestOperands());
      branch.erase();
      rewriter.mergeBlocks(next, &block, arguments);
    }
  }
}

/// Returns the blocks that are left, in reverse post-order.
static SmallVector<Block *> keepReachable(Region &body,
                                          RewriterBase &rewriter) {
  SmallVector<Block *> blocks = getReversePostOrder(body);
  // Erasing visits every op, even if there is nothing to erase.
  if (blocks.size() != body.getBlocks().size())
    (void)eraseUnreachableBlocks(rewriter, body);
  return blocks;
}

void ptxjit::simplify(func::FuncOp function) {
  // Later rounds matter only where folding a branch or a loop's argument lets
  // something earlier fold.
  Region &body = function.getBody();
  IRRewriter rewriter(function.getContext());
  bool again = true;
  for (unsigned round = 0; again && round < budget::kSimplifyRounds; ++round) {
    again = false;
    OperationFolder folder(function.getContext());
    for (Block *block : keepReachable(body, rewriter)) {
      again |= foldArguments(block);
      for (Operation &op : llvm::make_early_inc_range(*block)) {
        if (op.hasTrait<OpTrait::ConstantLike>())
          folder.insertKnownConstant(&op);
        else if (!op.hasTrait<OpTrait::IsTerminator>())
          simplifyOp(&op, folder);
      }
      again |= foldBranch(block);
    }
  }
  keepReachable(body, rewriter);
  mergeStraightLines(body, rewriter);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
  eraseDeadCode(body);
}

namespace {
struct SimplifyPass : ptxjit::impl::SimplifyBase<SimplifyPass> {
  void transform() override { simplify(getOperation()); }
};
} // namespace
