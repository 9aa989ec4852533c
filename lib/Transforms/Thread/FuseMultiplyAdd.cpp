//===- FuseMultiplyAdd.cpp - Decide which products are fused --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Transforms/Passes.h"

namespace ptxjit {
#define GEN_PASS_DEF_FUSEMULTIPLYADD
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

static bool mayContract(Operation *op) {
  auto flags = cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  return flags && arith::bitEnumContainsAll(flags.getValue(),
                                            arith::FastMathFlags::contract);
}

/// The product that `value` is, if fusing it everywhere makes it dead.
static arith::MulFOp getFusibleProduct(Value value) {
  auto product = value.getDefiningOp<arith::MulFOp>();
  if (!product || !mayContract(product))
    return {};
  auto absorbs = [](Operation *user) {
    return isa<arith::AddFOp, arith::SubFOp>(user) && mayContract(user) &&
           user->getOperand(0) != user->getOperand(1);
  };
  return llvm::all_of(product->getUsers(), absorbs) ? product : nullptr;
}

static void fuse(Operation *sum, unsigned productIndex) {
  ImplicitLocOpBuilder b(sum->getLoc(), sum);
  auto product = sum->getOperand(productIndex).getDefiningOp<arith::MulFOp>();
  Value factor = product.getLhs(), addend = sum->getOperand(1 - productIndex);
  if (isa<arith::SubFOp>(sum)) {
    Value &subtracted = productIndex == 0 ? addend : factor;
    subtracted = arith::NegFOp::create(b, subtracted);
  }
  sum->replaceAllUsesWith(
      math::FmaOp::create(b, factor, product.getRhs(), addend));
  sum->erase();
  if (product->use_empty())
    product.erase();
}

namespace {
struct FuseMultiplyAddPass
    : ptxjit::impl::FuseMultiplyAddBase<FuseMultiplyAddPass> {
  void transform() override {
    // Decide first, so that the order of the blocks does not matter.
    SmallVector<std::pair<Operation *, unsigned>> sums;
    for (Operation &op : getOperation().getOps()) {
      if (!isa<arith::AddFOp, arith::SubFOp>(op))
        continue;
      if (getFusibleProduct(op.getOperand(0)))
        sums.emplace_back(&op, 0);
      else if (getFusibleProduct(op.getOperand(1)))
        sums.emplace_back(&op, 1);
    }
    for (auto [sum, productIndex] : sums)
      fuse(sum, productIndex);
    ptx::count(getOperation(), ptx::Optimization::FusedSums, sums.size());

    auto none = arith::FastMathFlagsAttr::get(&getContext(),
                                              arith::FastMathFlags::none);
    getOperation().walk([&](arith::ArithFastMathInterface op) {
      if (mayContract(op))
        op->setAttr(op.getFastMathAttrName(), none);
    });
  }
};
} // namespace
