//===- DropFlushes.cpp - Leave flushing to the CPU ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The CPU has a mode in which it reads a subnormal operand as the zero of its
// sign. Results are not affected, so one that only such instructions read needs
// no flush, and any other keeps it: the bits stay the same. The mode holds for
// the whole kernel, so every op must either be unable to get a subnormal
// operand, or give the same for zero.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/PTXMatrixOps.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Target/MathShortcuts.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"

#include "mlir/IR/Matchers.h"

namespace ptxjit {
#define GEN_PASS_DEF_DROPFLUSHES
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static bool isFloat(Value value) { return value.getType().isFloat(); }

/// Whether `op` is one instruction, which reads its operands as the mode says.
static bool isInstruction(Operation *op) {
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             arith::CmpFOp, math::FmaOp, math::SqrtOp>(op);
}

/// Whether the result of `op` is one of its operands, but for the sign.
static bool isMove(Operation *op) {
  return isa<arith::SelectOp, ptx::BlendOp, arith::NegFOp, math::AbsFOp,
             math::CopySignOp>(op);
}

/// The values that `value` is a copy of, if it is not computed.
static SmallVector<Value, 2> getSources(Value value) {
  if (Operation *op = value.getDefiningOp())
    return isMove(op) ? llvm::filter_to_vector<2>(op->getOperands(), isFloat)
                      : SmallVector<Value, 2>();
  return llvm::map_to_vector<2>(
      value.getParentBlock()->getUses(), [&](BlockOperand &edge) {
        return getIncomingValue(edge,
                                cast<BlockArgument>(value).getArgNumber());
      });
}

/// The value that `use` is copied to, or null.
static Value getCopy(OpOperand &use) {
  if (auto branch = dyn_cast<BranchOpInterface>(use.getOwner()))
    return branch.getSuccessorBlockArgument(use.getOperandNumber())
        .value_or(nullptr);
  return isMove(use.getOwner()) ? use.getOwner()->getResult(0) : Value();
}

//===----------------------------------------------------------------------===//
// Whether the mode does no harm
//===----------------------------------------------------------------------===//

static bool isNeverSubnormal(Operation *op) {
  if (APFloat number(0.0); matchPattern(op, m_ConstantFloat(&number)))
    return !number.isDenormal();
  if (auto approx = dyn_cast<ptx::ApproxOp>(op))
    return approx.getFtz();
  if (auto widen = dyn_cast<ptx::WidenOp>(op))
    return widen.getFormat() == ptx::NarrowFormat::F16;
  // The last three give a constant or an operand, which is checked to be none.
  return isa<ptx::FlushOp, ptx::UndefOp, arith::SIToFPOp, arith::UIToFPOp,
             arith::ExtFOp, ptx::SaturateOp, ptx::MinOp, ptx::MaxOp>(op);
}

static DenseSet<Value> findPossibleSubnormals(func::FuncOp kernel) {
  SetVector<Value> found;
  for (Operation &op : kernel.getOps())
    if (!isMove(&op) && !isNeverSubnormal(&op))
      found.insert_range(llvm::make_filter_range(op.getResults(), isFloat));
  for (size_t next = 0; next < found.size(); ++next)
    for (OpOperand &use : found[next].getUses())
      if (Value copy = getCopy(use))
        found.insert(copy);
  return {llvm::from_range, found};
}

/// Whether `op` gives the same in either mode.
static bool toleratesMode(Operation *op, const DenseSet<Value> &subnormals) {
  auto isOrdinary = [&] {
    return llvm::none_of(op->getOperands(), [&](Value operand) {
      return subnormals.contains(operand);
    });
  };
  if (auto approx = dyn_cast<ptx::ApproxOp>(op))
    return approx.getFtz() || isOrdinary();
  if (auto narrow = dyn_cast<ptx::NarrowOp>(op))
    return narrow.getRounding() == ptx::Rounding::Nearest;
  // No f16, nor a product of two, is a subnormal f32.
  if (auto half = dyn_cast<ptx::HalfOp>(op))
    return half.getFormat() == ptx::NarrowFormat::F16;
  if (auto atomic = dyn_cast<ptx::AtomicOp>(op))
    return atomic.getKind() != ptx::AtomicKind::AddF;
  if (isInstruction(op) ||
      isa<ptx::MinOp, ptx::MaxOp, ptx::SaturateOp, math::FloorOp, math::CeilOp,
          math::TruncOp, math::RoundEvenOp, arith::ExtFOp>(op))
    return isOrdinary();
  if (isMove(op) || ptx::isLoadOrStore(op) ||
      isa<ptx::FlushOp, ptx::ToIntegerOp, arith::BitcastOp, BranchOpInterface>(
          op))
    return true;
  auto mayReadFloats = [](Operation *step) {
    return isa<ptx::HostCallOp, ptx::MmaOp, ptx::WgmmaOp, ptx::HalfOp>(step) ||
                   llvm::any_of(step->getOperands(), isFloat)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !op->walk(mayReadFloats).wasInterrupted();
}

//===----------------------------------------------------------------------===//
// Which flushes it makes needless
//===----------------------------------------------------------------------===//

/// The values that no later pass can find to be constant.
static DenseSet<Value> findOpaqueValues(func::FuncOp kernel) {
  DenseSet<Value> opaque;
  auto isOpaque = [&](Value value) { return opaque.contains(value); };
  auto isNew = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (!op || isMove(op))
      return llvm::all_of(getSources(value), isOpaque);
    if (auto load = dyn_cast<ptx::LoadOp>(op))
      return !ptx::isReadOnly(load.getSpace());
    return !isMemoryEffectFree(op) ||
           ((isFloat(value) || isa<arith::BitcastOp>(op)) &&
            llvm::any_of(op->getOperands(), isOpaque));
  };
  auto visit = [&](Value value) {
    if (isNew(value))
      opaque.insert(value);
  };
  for (Block *block : getReversePostOrder(kernel.getBody())) {
    llvm::for_each(block->getArguments(), visit);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), visit);
  }
  return opaque;
}

/// Whether it is all one to `user` if an operand has yet to be flushed. A fold
/// may hand the operand on, as that of `x * 1` does, or compute with it as it
/// is. So the result must be flushed, and some operand be no constant. That
/// leaves out comparisons, which LLVM may join with a choice between the same
/// values into a minimum that the mode would flush.
static bool flushesOperands(Operation *user, const DenseSet<Value> &opaque) {
  if (auto approx = dyn_cast<ptx::ApproxOp>(user))
    return approx.getFtz();
  return isa<ptx::FlushOp>(user) ||
         (isInstruction(user) &&
          llvm::any_of(user->getOperands(),
                       [&](Value value) { return opaque.contains(value); }) &&
          llvm::all_of(user->getUsers(), llvm::IsaPred<ptx::FlushOp>));
}

/// The uses of flushed values that may as well have the operand of the flush.
static SmallVector<OpOperand *> findLooseUses(func::FuncOp kernel) {
  DenseSet<Value> opaque = findOpaqueValues(kernel);
  // The values whose very bits are used, or those of a copy.
  SetVector<Value> exact;
  for (Operation &op : kernel.getOps())
    for (OpOperand &use : op.getOpOperands())
      if (isFloat(use.get()) && !getCopy(use) && !flushesOperands(&op, opaque))
        exact.insert(use.get());
  for (size_t next = 0; next < exact.size(); ++next)
    exact.insert_range(getSources(exact[next]));

  SmallVector<OpOperand *> loose;
  for (auto flush : kernel.getOps<ptx::FlushOp>())
    for (OpOperand &use : flush->getUses())
      if (Value copy = getCopy(use);
          copy ? !exact.contains(copy)
               : flushesOperands(use.getOwner(), opaque))
        loose.push_back(&use);
  return loose;
}

namespace {
struct DropFlushesPass : ptxjit::impl::DropFlushesBase<DropFlushesPass> {
  void transform() override {
    // Each block pays for setting the mode.
    constexpr size_t kMinUses = 4;
    func::FuncOp kernel = getOperation();
    const TargetInfo *target = TargetInfo::lookup(kernel);
    if (!target)
      return signalPassFailure();
    if (!target->getMathShortcuts().canZeroSubnormals() ||
        kernel.getOps<ptx::FlushOp>().empty())
      return;
    DenseSet<Value> subnormals = findPossibleSubnormals(kernel);
    if (!llvm::all_of(kernel.getOps(), [&](Operation &op) {
          return toleratesMode(&op, subnormals);
        }))
      return;
    SmallVector<OpOperand *> loose = findLooseUses(kernel);
    if (loose.size() < kMinUses)
      return;
    for (OpOperand *use : loose)
      while (auto flush = use->get().getDefiningOp<ptx::FlushOp>())
        use->set(flush.getOperand());
    kernel->setAttr(ptx::kZeroesSubnormalsAttr, UnitAttr::get(&getContext()));
    ptx::count(kernel, ptx::Optimization::DroppedFlushes, loose.size());
  }
};
} // namespace
