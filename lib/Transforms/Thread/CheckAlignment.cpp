//===- CheckAlignment.cpp - Faults for misaligned accesses ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A test may stand for a later one, as values never change and a thread that
// fails it goes no further. It may leave a loop if each thread that enters the
// loop makes the access, in its first round.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Residues.h"
#include "ptxjit/Dialect/PTX/Accesses.h"
#include "ptxjit/Dialect/PTX/Kernel.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"

#include "llvm/ADT/DepthFirstIterator.h"

namespace ptxjit {
#define GEN_PASS_DEF_CHECKALIGNMENT
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::IntBuilder;
using ptx::Optimization;
using Predicate = IntBuilder::Predicate;

namespace {

class Checker {
public:
  Checker(Region &body, ResidueAnalysis::LoadedZeros loadedZeros)
      : body(body), residues(body, loadedZeros) {}

  void run();

private:
  /// A root, an offset, an alignment and a guard.
  using Test = std::tuple<Value, unsigned, unsigned, Value>;

  void check(Block *block);
  void check(Operation *op, const ptx::Access &access, Block *preheader);
  bool isMade(const Test &test, Block *block);
  Block *findPreheader(Block *block);

  Region &body;
  ResidueAnalysis residues;
  DominanceInfo dominance;
  /// The blocks that make each test, on the way down the dominator tree.
  DenseMap<Test, SmallVector<Block *, 1>> made;
};

} // namespace

/// Whether a thread that runs `op` makes `access`; null if it surely does.
static Value buildGuard(IntBuilder &b, Operation *op,
                        const ptx::Access &access) {
  Value guard = cast<ptx::GuardedOpInterface>(op).getGuard();
  Value uses = cast<ptx::AccessOpInterface>(op).buildCondition(b, access);
  return guard && uses ? b.bitAnd(guard, uses) : guard ? guard : uses;
}

bool Checker::isMade(const Test &test, Block *block) {
  SmallVector<Block *, 1> &blocks = made[test];
  while (!blocks.empty() && !dominance.dominates(blocks.back(), block))
    blocks.pop_back();
  return !blocks.empty();
}

/// The block that always leads to `block`, if that starts a loop.
Block *Checker::findPreheader(Block *block) {
  if (block->isEntryBlock() || block->getSinglePredecessor())
    return nullptr;
  Block *above = dominance.getNode(block)->getIDom()->getBlock();
  return llvm::equal(above->getSuccessors(), ArrayRef(block)) ? above : nullptr;
}

void Checker::check(Operation *op, const ptx::Access &access,
                    Block *preheader) {
  unsigned alignment = ptx::getAlignment(op, access);
  // An assembler reads a parameter at any offset that it can see.
  if (alignment == 1 || ptx::isParameterLoad(op))
    return;
  auto [root, offset] = residues.get(access.address, alignment);
  if (!root && !offset)
    return ptx::count(op, Optimization::ProvedAlignments);

  IntBuilder b(op->getLoc(), op);
  Value guard = buildGuard(b, op, access);
  Test test{root, offset, alignment, guard};
  if (isMade({root, offset, alignment, Value()}, op->getBlock()) ||
      isMade(test, op->getBlock()))
    return ptx::count(op, Optimization::MergedTests);
  if (preheader && root && !guard && root.getParentBlock() != op->getBlock()) {
    b.setInsertionPoint(preheader->getTerminator());
    ptx::count(op, Optimization::HoistedTests);
  }
  made[test].push_back(b.getBlock());
  Value faults = root ? b.compare(Predicate::ne, b.bitAnd(root, alignment - 1),
                                  -offset & (alignment - 1))
                      : b.i1(true);
  ptx::TrapOp::create(b, ptx::Fault::Misaligned,
                      guard ? b.bitAnd(faults, guard) : faults);
}

void Checker::check(Block *block) {
  Block *preheader = findPreheader(block);
  for (Operation &op : *block) {
    for (const ptx::Access &access : ptx::getAccesses(&op))
      check(&op, access, preheader);
    // A fault must not overtake a message, or another fault.
    if (isa<ptx::HostCallOp, ptx::TrapOp, func::CallOp>(op))
      preheader = nullptr;
  }
}

void Checker::run() {
  if (body.hasOneBlock())
    return check(&body.front());
  for (DominanceInfoNode *node :
       llvm::depth_first(dominance.getRootNode(&body)))
    check(node->getBlock());
}

namespace {
struct CheckAlignmentPass
    : ptxjit::impl::CheckAlignmentBase<CheckAlignmentPass> {
  void transform() override {
    ptx::Kernel kernel(getOperation());
    Checker(getOperation().getBody(), [&](ptx::LoadOp load) {
      return llvm::Log2_32(kernel.getKnown(load).multiple);
    }).run();
  }
};
} // namespace
