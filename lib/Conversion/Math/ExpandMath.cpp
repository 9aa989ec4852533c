//===- ExpandMath.cpp - Expands arithmetic into inline code ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Replaces the ops of PTXMathOps.td, and the few of arith whose vectors LLVM
// would take apart, by code that gives the same bits on every CPU and at every
// width. The code assumes the default floating-point environment.
//
// Lanes that are switched off hold arbitrary values, so no expansion gives
// poison for any operand.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Target/TargetInfo.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace ptxjit {
#define GEN_PASS_DEF_EXPANDMATH
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;

static unsigned getResultWidth(Operation *op) {
  return getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth();
}

static bool isVectorDivision(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
          op) ||
      !isa<VectorType>(op->getResult(0).getType()) || getResultWidth(op) > 32)
    return false;
  // LLVM turns a constant divisor into a multiplication.
  Value divisor = op->getOperand(1);
  if (auto broadcast = divisor.getDefiningOp<vector::BroadcastOp>())
    divisor = broadcast.getSource();
  return !matchPattern(divisor, m_Constant());
}

static bool isWideVectorProduct(Operation *op) {
  return isa<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(op) &&
         isa<VectorType>(op->getResult(0).getType()) &&
         getResultWidth(op) == 64;
}

static bool needsExpansion(Operation *op) {
  return isa<ptx::TransientOpInterface>(op) || isVectorDivision(op) ||
         isWideVectorProduct(op);
}

/// The value of the op's last result.
static Expr expandOp(const MathShortcuts &target, Operation *op,
                     ArrayRef<Expr> inputs) {
  Expr a = inputs.front();
  Expr b = inputs.back();
  bool isSigned =
      isa<arith::DivSIOp, arith::RemSIOp, arith::MulSIExtendedOp>(op);
  return llvm::TypeSwitch<Operation *, Expr>(op)
      .Case([&](ptx::DistanceOp) { return distance(a, b); })
      .Case([&](ptx::DotOp product) {
        Bytes left = classifyBytes(a, product.getAIsSigned());
        Bytes right = classifyBytes(inputs[1], product.getBIsSigned());
        if (llvm::is_contained({left.range, right.range}, Bytes::Range::Small))
          ptx::count(op, ptx::Optimization::SmallByteDots);
        return dot(target, left, right, inputs[2]);
      })
      .Case([&](ptx::FlushOp) { return flush(a); })
      .Case([&](ptx::HalfOp half) {
        if (half.getKind() == ptx::Arithmetic::Fma &&
            isPlainFma(half.getFormat(), inputs))
          ptx::count(op, ptx::Optimization::PlainHalfFmas);
        return calculateHalves(target, half.getKind(), half.getFormat(), inputs,
                               half.getFtz());
      })
      .Case(
          [&](ptx::MaxOp) { return extremum(target, a, b, /*greatest=*/true); })
      .Case([&](ptx::MinOp) {
        return extremum(target, a, b, /*greatest=*/false);
      })
      .Case([&](ptx::NarrowOp cast) {
        return narrow(target, a, cast.getFormat(), cast.getRounding(),
                      cast.getSatfinite());
      })
      .Case([&](ptx::PermuteOp) {
        return permute(target, a, inputs[1], inputs[2]);
      })
      .Case([&](ptx::RoundedOp rounded) {
        return calculateRounded(target, rounded.getKind(),
                                rounded.getRounding(), inputs);
      })
      .Case([&](ptx::SaturateOp) { return saturate(a); })
      .Case([&](ptx::SettleOp) { return settle(a, inputs.drop_front()); })
      .Case([&](ptx::ToFloatOp cast) {
        return convertToFloat(a, cast.getIsSigned(), getResultWidth(op),
                              cast.getRounding());
      })
      .Case([&](ptx::ToIntegerOp cast) {
        return convertToInteger(a, getResultWidth(op), cast.getIsSigned());
      })
      .Case(
          [&](ptx::WidenOp cast) { return widen(target, a, cast.getFormat()); })
      .Case<arith::DivSIOp, arith::DivUIOp>(
          [&](auto) { return divide(a, b, isSigned); })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return a - divide(a, b, isSigned) * b; })
      .Case<arith::MulSIExtendedOp, arith::MulUIExtendedOp>(
          [&](auto) { return multiplyHigh(a, b, isSigned); })
      .DefaultUnreachable("the op has no expansion");
}

/// Expands the op at the back of `ops` along with its like in front of it,
/// which the other chunks of a gang make, and removes them from `ops`.
static void expandApproximations(const MathShortcuts &target,
                                 ptx::IntBuilder &builder,
                                 SmallVectorImpl<Operation *> &ops) {
  auto last = cast<ptx::ApproxOp>(ops.pop_back_val());
  SmallVector<ptx::ApproxOp, 4> group{last};
  while (!ops.empty() && ops.back() == group.back()->getPrevNode()) {
    auto op = dyn_cast<ptx::ApproxOp>(ops.back());
    if (!op || op.getProperties() != last.getProperties() ||
        op.getType() != last.getType() ||
        llvm::any_of(group, [&](Operation *later) {
          return later->getOperand(0) == op;
        }))
      break;
    group.push_back(op);
    ops.pop_back();
  }
  Exprs operands = llvm::map_to_vector<4>(
      group, [&](Operation *op) { return Expr(builder, op->getOperand(0)); });
  auto asGpu = [&](Expr x) {
    return approximateAsGpu(target, last.getFunction(), x, last.getFtz());
  };
  Exprs results = last.getExact() ? applyInterleaved(operands, asGpu)
                                  : approximate(target, last.getFunction(),
                                                operands, last.getFtz());
  for (auto [op, result] : llvm::zip(group, results)) {
    op.replaceAllUsesWith(Value(result));
    op.erase();
  }
}

static void runWithZeroedSubnormals(const MathShortcuts &target,
                                    func::FuncOp kernel) {
  ptx::IntBuilder b(kernel.getLoc(), kernel.getContext());
  b.setInsertionPointToStart(&kernel.front());
  Value word = LLVM::AllocaOp::create(b, b.getType<LLVM::LLVMPointerType>(),
                                      b.getI32Type(), b.i32(1));
  target.zeroSubnormals(b, word, /*enter=*/true);
  for (auto end : kernel.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(end);
    target.zeroSubnormals(b, word, /*enter=*/false);
  }
  // LLVM then neither computes with a subnormal constant, nor assumes a mode.
  kernel->setAttr("denormal_fp_math", b.getStringAttr("dynamic,dynamic"));
}

static void expandFunction(const MathShortcuts &target, func::FuncOp function) {
  if (function->hasAttr(ptx::kZeroesSubnormalsAttr))
    runWithZeroedSubnormals(target, function);
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (needsExpansion(op))
      ops.push_back(op);
  });

  ptx::IntBuilder builder(function.getLoc(), function.getContext());
  builder.shareConstants();
  // Going backwards, an expansion still sees which ops made its operands, and
  // splitting a block moves each op only once.
  while (!ops.empty()) {
    Operation *op = ops.back();
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    if (isa<ptx::ApproxOp>(op)) {
      expandApproximations(target, builder, ops);
      continue;
    }
    ops.pop_back();
    auto inputs = llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
      return Expr(builder, operand);
    });
    if (isWideVectorProduct(op))
      op->getResult(0).replaceAllUsesWith(inputs[0] * inputs[1]);
    op->getResults().back().replaceAllUsesWith(expandOp(target, op, inputs));
    op->erase();
  }
}

namespace {
struct ExpandMathPass : ptxjit::impl::ExpandMathBase<ExpandMathPass> {
  void transform() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      const TargetInfo *target = TargetInfo::lookup(function);
      if (!target)
        return signalPassFailure();
      expandFunction(target->getMathShortcuts(), function);
    }
  }
};
} // namespace
