//===- Vectorize.cpp - Turn masked code into vector code ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/Matrix/Matrix.h"
#include "Lowering.h"
#include "Untransposed.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/Utils/Names.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Utils.h"

#include "llvm/ADT/TypeSwitch.h"

namespace ptxjit {
#define GEN_PASS_DEF_VECTORIZE
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static bool hasFewInexactAccesses(func::FuncOp kernel,
                                  const ShapeAnalysis &shapes) {
  auto isInexact = [&](ptx::SpaceOpInterface access) {
    LaneShape shape = shapes.get(access.getAddress());
    return !shape.isExact() && !shape.isIrregular();
  };
  return size_t(llvm::count_if(kernel.getOps<ptx::SpaceOpInterface>(),
                               isInexact)) <= budget::kTestedAccesses;
}

namespace {

class Vectorizer {
public:
  Vectorizer(func::FuncOp kernel, const CostModel &costs, bool compact)
      : kernel(kernel), order(getReversePostOrder(kernel.getBody())),
        shapes(kernel), b(kernel, ptx::Kernel(kernel).getGang()),
        values(b, shapes),
        lowering{b, values, costs, findUntransposedAccesses(kernel, shapes)} {
    b.isCompact = compact;
    if (compact)
      b.shareConstants(b.getEntry());
    lowering.testsShapes = !compact || hasFewInexactAccesses(kernel, shapes);
  }

  LogicalResult run();

private:
  LogicalResult lower(Operation *op);
  void lowerElementwise(Operation *op);
  LogicalResult lowerBranch(BranchOpInterface branch);
  void define(Operation *op, Value scalar) {
    values.define(op->getResult(0), scalar);
  }

  func::FuncOp kernel;
  SmallVector<Block *> order;
  ShapeAnalysis shapes;
  GangBuilder b;
  LaneValues values;
  Lowering lowering;
  MatrixLowering matrices{b, values};
  DenseMap<Block *, Block *> blocks;
};

} // namespace

/// Applies `op` to the bases, or to the vectors, of its operands.
void Vectorizer::lowerElementwise(Operation *op) {
  LaneShape shape = shapes.get(op->getResult(0));
  SmallVector<Operation *, 4> copies;
  for (unsigned chunk :
       llvm::seq(shape.level >= Level::Chunk ? b.gang.chunks() : 1)) {
    auto operands =
        llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
          return shape.isVarying() ? values.vector(operand, chunk)
                                   : values.base(operand, chunk);
        });
    // Rows of a block have all that depends only on the column in common.
    auto *same = llvm::find_if(copies, [&](Operation *earlier) {
      return llvm::equal(earlier->getOperands(), operands);
    });
    Operation *copy =
        same != copies.end() ? *same
        : isa<ptx::BlendOp>(op)
            ? arith::SelectOp::create(b, operands[0], operands[1], operands[2])
            : b.clone(*op);
    copy->setOperands(operands);
    copy->removeDiscardableAttr(ptx::kNoWrapAttr);
    if (shape.isVarying())
      for (auto [result, type] :
           llvm::zip(copy->getResults(), op->getResultTypes()))
        result.setType(b.chunkType(type));
    copies.push_back(copy);
  }
  for (OpResult result : op->getResults()) {
    Parts parts = llvm::map_to_vector<4>(copies, [&](Operation *copy) -> Value {
      return copy->getResult(result.getResultNumber());
    });
    if (shape.isGuarded())
      values.defineGuarded(op, parts);
    else
      values.define(result, parts);
  }
}

LogicalResult Vectorizer::lowerBranch(BranchOpInterface branch) {
  // Masks may hide from the shapes what `ptx-divergence-to-mask` has proved.
  if (shapes.getBranchAgreement(branch->getBlock()) > Level::Gang &&
      !branch->hasAttr(ptx::kUniformAttr))
    return branch.emitOpError(
        "may diverge, which no branch may at stage 'masked'");

  SmallVector<SmallVector<Value>> operands(branch->getNumSuccessors());
  for (auto [edge, list] : llvm::zip(branch->getBlockOperands(), operands))
    for (BlockArgument argument : edge.get()->getArguments())
      values.pass(getIncomingValue(edge, argument.getArgNumber()), argument,
                  list);
  Value condition = getBranchCondition(branch->getBlock());
  Value scalar = condition ? values.base(condition) : Value();

  auto copy = cast<BranchOpInterface>(b.clone(*branch));
  copy->removeDiscardableAttr(ptx::kUniformAttr);
  if (scalar)
    copy->setOperand(0, scalar);
  for (auto [index, list] : llvm::enumerate(operands)) {
    copy.getSuccessorOperands(index).getMutableForwardedOperands().assign(list);
    copy->setSuccessor(blocks.at(branch->getSuccessor(index)), index);
  }
  return success();
}

LogicalResult Vectorizer::lower(Operation *op) {
  b.setLoc(op->getLoc());
  b.releaseScratch();
  if (op->getNumResults() == 1 && isMemoryEffectFree(op)) {
    if (LaneShape shape = shapes.get(op->getResult(0)); shape.isConstant()) {
      Type type = op->getResult(0).getType();
      define(op, arith::ConstantOp::create(
                     b, b.getIntegerAttr(type, shape.valueAt(0))));
      return success();
    }
  }
  if ((ptx::isWarpCollective(op) || ptx::needsWholeWarp(op)) &&
      b.gang.width != abi::kWarpSize)
    return op->emitOpError("needs a gang of one warp");
  if (ptx::isWarpCollective(op) || isa<ptx::ActiveMaskOp>(op))
    return lowerWarpOp(lowering, op), success();
  if (op->hasTrait<OpTrait::Elementwise>() || isa<ptx::BlendOp>(op))
    return lowerElementwise(op), success();

  if (auto branch = dyn_cast<BranchOpInterface>(op))
    return lowerBranch(branch);

  bool known = true;
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp) { define(op, b.clone(*op)->getResult(0)); })
      .Case([&](ptx::UndefOp undef) { define(op, b.zero(undef.getType())); })
      .Case([&](ptx::ExpectOp expect) {
        LaneShape shape = shapes.get(expect);
        Value value = expect.getValue();
        if (shape.isVarying())
          values.define(expect, values.vectors(value));
        else
          values.alias(expect, value);
      })
      .Case([&](ptx::AnyOp any) {
        define(op, values.anyLane(any.getPredicate()));
      })
      .Case([&](ptx::FullOp full) {
        define(op,
               full.getGuard() ? values.allLanes(full.getGuard()) : b.i1(true));
      })
      .Case([&](ptx::FirstLaneOp first) {
        define(op, b.resize(b.firstLane(values.laneBits(first)), 32));
      })
      .Case([&](ptx::WindowOp window) {
        define(op, LLVM::PtrToIntOp::create(
                       b, b.getI64Type(), b.windowPointer(window.getSpace())));
      })
      .Case([&](ptx::LoadOp load) { lowerLoad(lowering, load); })
      .Case([&](ptx::StoreOp store) {
        if (!matrices.hasMade(store))
          lowerStore(lowering, store);
      })
      .Case<ptx::AtomicOp, ptx::AtomicUpdateOp>(
          [&](auto atomic) { lowerAtomic(lowering, atomic); })
      .Case([&](ptx::CopyOp copy) { lowerCopy(lowering, copy); })
      .Case<ptx::MmaOp, ptx::WgmmaOp, ptx::LoadTilesOp, ptx::StoreTilesOp>(
          [&](auto onTiles) { matrices.lower(onTiles); })
      .Case(
          [&](ptx::PrefetchOp prefetch) { lowerPrefetch(lowering, prefetch); })
      .Case([&](ptx::FenceOp fence) { buildFence(b, fence.getOrdering()); })
      .Case([&](ptx::TrapOp trap) { lowerTrap(lowering, trap); })
      .Case([&](ptx::HostCallOp call) { lowerHostCall(lowering, call); })
      .Case([&](ptx::SpecialRegisterOp special) {
        lowerSpecialRegister(lowering, special);
      })
      .Case([&](func::ReturnOp) {
        func::ReturnOp::create(b, b.i32(int64_t(abi::Status::Ok)));
      })
      .Default([&](Operation *) { known = false; });
  return known ? success() : op->emitOpError("has no lowering to vectors");
}

LogicalResult Vectorizer::run() {
  for (Block *block : order) {
    Block *copy = blocks[block] =
        b.createBlock(&kernel.getBody(), kernel.end());
    for (BlockArgument argument : block->getArguments())
      values.addArguments(copy, argument);
  }
  ptx::nameValue(b.getEntry()->getArgument(0), "context");
  b.setInsertionPointToEnd(b.getEntry());
  cf::BranchOp::create(b, blocks[order.front()]);

  for (Block *block : order) {
    b.setInsertionPointToEnd(blocks[block]);
    for (Operation &op : *block)
      if (failed(lower(&op)))
        return failure();
  }

  auto old = llvm::make_range(kernel.begin(), b.getEntry()->getIterator());
  for (Block &block : old)
    block.dropAllReferences();
  kernel.getBlocks().erase(old.begin(), old.end());
  kernel.setFunctionType(b.getFunctionType(b.pointerType(), b.getI32Type()));
  eraseDeadCode(kernel.getBody());
  return success();
}

namespace {
struct VectorizePass : ptxjit::impl::VectorizeBase<VectorizePass> {
  using Base::Base;

  void transform() override {
    const TargetInfo *target = TargetInfo::lookup(getOperation());
    if (!target)
      return signalPassFailure();
    // Routines are added meanwhile.
    for (auto kernel : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (failed(Vectorizer(kernel, target->getCosts(), compact).run()))
        return signalPassFailure();
  }
};
} // namespace
