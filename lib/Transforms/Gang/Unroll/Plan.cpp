//===- Plan.cpp - How one loop is unrolled --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each scheme chains whole copies of the loop, exits and all, which is right
// for any loop. It then gives a constant condition to the tests whose outcome
// is proven, and leaves the rest to `simplify`.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "ptxjit/Transforms/Utils.h"

using namespace mlir;
using namespace ptxjit;
using Scheme = UnrollPlan::Scheme;

namespace {
/// The parts of one copy of a loop.
struct Copy {
  Block *header;
  Operation *backEdge;
  cf::CondBranchOp test;
};
} // namespace

static Copy clone(ArrayRef<Block *> blocks, Copy original) {
  IRMapping mapping;
  cloneBlocks(blocks, original.header, mapping);
  return {mapping.lookup(original.header), mapping.lookup(original.backEdge),
          cast_if_present<cf::CondBranchOp>(
              mapping.lookupOrNull(original.test.getOperation()))};
}

static void setCondition(cf::CondBranchOp branch, bool value) {
  branch.getConditionMutable().set(
      ptx::IntBuilder(branch.getLoc(), branch).i1(value));
}

/// Makes the branch that ends `block` go to `far` if the next `tests` tests
/// stay in the loop, and to `near` otherwise.
static void branchOnLookAhead(Block *block, const UnrollPlan &plan,
                              unsigned tests, Block *far, Block *near) {
  Operation *branch = block->getTerminator();
  ptx::IntBuilder b(plan.test.branch->getLoc(), branch);
  ValueRange arguments = branch->getOperands();
  cf::CondBranchOp::create(b,
                           plan.forecast->createLookAhead(b, arguments, tests),
                           far, arguments, near, arguments);
  branch->erase();
}

void UnrollPlan::apply(const FlowOrder &order) const {
  FlowOrder::Loop *loop = order.getLoop(header);
  Block *preheader = loop->getLoopPredecessor();
  SmallVector<Copy> chain{
      {header, loop->getLoopLatch()->getTerminator(), test.branch}};
  while (chain.size() < getInstances())
    chain.push_back(clone(order.getBlocks(loop), chain.front()));
  Block *rolled = chain.size() > copies ? chain.pop_back_val().header : nullptr;
  for (auto [index, copy] : llvm::enumerate(chain))
    copy.backEdge->setSuccessor(chain[(index + 1) % copies].header, 0);

  switch (scheme) {
  case Scheme::Rolled:
  case Scheme::EveryTest:
    return;
  case Scheme::Complete:
    setCondition(chain.back().test, !test.staysOn);
    [[fallthrough]];
  case Scheme::OneTest:
    for (auto [index, copy] : llvm::enumerate(chain))
      if (index != (testCount - 1) % copies)
        setCondition(copy.test, test.staysOn);
    return;
  case Scheme::Remainder: {
    // A test that follows the last copy's body stays, so that a trip count that
    // the factor divides leaves no remainder.
    unsigned proven = copies - !test.comesFirst;
    for (Copy copy : ArrayRef(chain).take_front(proven))
      setCondition(copy.test, test.staysOn);
    Block *top = funnelEdges({&preheader->back().getBlockOperands().front(),
                              &chain.back().backEdge->getBlockOperands()[0]});
    return branchOnLookAhead(top, *this, proven, header, rolled);
  }
  case Scheme::Guarded:
    chain.back().backEdge->setSuccessor(rolled, 0);
    return branchOnLookAhead(preheader, *this, copies + test.comesFirst, rolled,
                             header);
  }
}
