//===- ChooseApproximations.cpp - Quick results, or a GPU's ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The choice changes results, so it is made once, before any pass that depends
// on an option could change what is constant or how a result is used.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/NarrowFormats.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/FoldUtils.h"

#include <cmath>

namespace ptxjit {
#define GEN_PASS_DEF_CHOOSEAPPROXIMATIONS
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::ApproxFunction;

//===----------------------------------------------------------------------===//
// By default
//===----------------------------------------------------------------------===//

/// The value that `use` is copied to, or is the only variable of; else null.
static Value follow(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto branch = dyn_cast<BranchOpInterface>(user))
    return branch.getSuccessorBlockArgument(use.getOperandNumber())
        .value_or(nullptr);
  // A sign may be set through the bits.
  if (isa<arith::SelectOp, ptx::BlendOp, arith::BitcastOp, arith::OrIOp,
          math::CopySignOp>(user))
    return user->getResult(0);
  bool hasOneVariable = llvm::all_of(user->getOperands(), [&](Value operand) {
    return operand == use.get() || matchPattern(operand, m_Constant());
  });
  if (hasOneVariable &&
      isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp,
          math::FmaOp, ptx::FlushOp, ptx::ApproxOp>(user))
    return user->getResult(0);
  return {};
}

static bool isOnlyNarrowed(Value result) {
  // CUDA's longest way, in `htanh`, has half as many.
  constexpr size_t kMaxValues = 24;
  llvm::SmallSetVector<Value, 8> values;
  values.insert(result);
  for (size_t next = 0; next < values.size(); ++next) {
    for (OpOperand &use : values[next].getUses()) {
      auto narrow = dyn_cast<ptx::NarrowOp>(use.getOwner());
      if (narrow && ptx::getStorageWidth(narrow.getFormat()) == 16)
        continue;
      Value follower = follow(use);
      if (!follower || values.size() == kMaxValues)
        return false;
      values.insert(follower);
    }
  }
  return true;
}

/// As plain arithmetic, these can fold, and lose their flushes.
static void roundCorrectly(ptx::ApproxOp op) {
  ptx::IntBuilder b(op.getLoc(), op);
  auto flush = [&](Value value) {
    return op.getFtz() ? b.createOrFold<ptx::FlushOp>(value) : value;
  };
  Value x = flush(op.getOperand());
  op.replaceAllUsesWith(flush(op.getFunction() == ApproxFunction::Sqrt
                                  ? b.createOrFold<math::SqrtOp>(x)
                                  : b.createOrFold<arith::DivFOp>(
                                        b.floatConstant(op.getType(), 1), x)));
  op.erase();
}

static void chooseByUses(func::FuncOp function) {
  SmallVector<ptx::ApproxOp> rounded;
  for (auto op : function.getOps<ptx::ApproxOp>()) {
    if (op.getExact())
      continue;
    if (isOnlyNarrowed(op)) {
      op.setExact(true);
      ptx::count(function, ptx::Optimization::NarrowedResults);
    } else if (op.getFunction() == ApproxFunction::Rcp ||
               op.getFunction() == ApproxFunction::Sqrt) {
      rounded.push_back(op);
    }
  }
  llvm::for_each(rounded, roundCorrectly);
}

//===----------------------------------------------------------------------===//
// Under --exact
//===----------------------------------------------------------------------===//

/// What ptxas makes of a constant operand, unless it leaves that to the GPU.
static std::optional<double> evaluate(ApproxFunction function, double x) {
  switch (function) {
  case ApproxFunction::Ex2:
    return std::exp2(x);
  case ApproxFunction::Lg2:
    return std::log2(x);
  case ApproxFunction::Sin:
    return std::sin(x);
  case ApproxFunction::Cos:
    return std::cos(x);
  case ApproxFunction::Rsqrt:
    return 1 / std::sqrt(x);
  case ApproxFunction::Rcp:
    return 1 / x;
  case ApproxFunction::Sqrt:
    return std::sqrt(x);
  case ApproxFunction::Tanh:
    return std::nullopt;
  }
  llvm_unreachable("unknown function");
}

/// The op itself gives the right NaN, and flushes as it should.
static void foldConstant(ptx::ApproxOp op) {
  APFloat operand(0.0F);
  if (!matchPattern(op.getOperand(), m_ConstantFloat(&operand)))
    return;
  std::optional<double> result =
      evaluate(op.getFunction(), operand.convertToFloat());
  bool flushes = op.getFtz() || op.getFunction() == ApproxFunction::Sin;
  if (!result || std::isnan(*result) ||
      (flushes && (operand.isDenormal() || std::abs(*result) < 0x1p-126)))
    return;
  ptx::IntBuilder b(op.getLoc(), op);
  op.replaceAllUsesWith(b.floatConstant(op.getType(), *result));
  op.erase();
}

static void chooseExact(func::FuncOp function) {
  // A constant result may lead to the constant operand of another.
  OperationFolder folder(function.getContext());
  for (Block *block : getReversePostOrder(function.getBody())) {
    for (Operation &op : llvm::make_early_inc_range(*block)) {
      if (auto approx = dyn_cast<ptx::ApproxOp>(op);
          approx && !approx.getExact()) {
        approx.setExact(true);
        foldConstant(approx);
      } else {
        (void)folder.tryToFold(&op);
      }
    }
  }
}

namespace {
struct ChooseApproximationsPass
    : ptxjit::impl::ChooseApproximationsBase<ChooseApproximationsPass> {
  using Base::Base;

  void transform() override {
    if (exact)
      chooseExact(getOperation());
    else
      chooseByUses(getOperation());
  }
};
} // namespace
