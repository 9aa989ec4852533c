//===- FuseMultiplyAdd.cpp - Decide which products are fused --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Transforms/Passes.h"

namespace ptxjit {
#define GEN_PASS_DEF_FUSEMULTIPLYADD
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using ptx::Arithmetic;

//===----------------------------------------------------------------------===//
// By default
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Under --exact, as ptxas does. `OpT` is `ptx.exact` or `ptx.half`.
//===----------------------------------------------------------------------===//

/// The sign bits of one or two 16-bit floats.
static uint64_t getHalfSigns(Value value) {
  return 0x80008000 & llvm::maxUIntN(ptx::IntBuilder::widthOf(value));
}

/// Whether the result of `user` is the negative of its first operand.
static bool negates(Operation *user) {
  return isa<arith::NegFOp>(user) ||
         (isa<arith::XOrIOp>(user) &&
          ptx::IntBuilder::asConstant(user->getOperand(1)) ==
              getHalfSigns(user->getResult(0)));
}

/// Whether it is that operand, but for a NaN. For halves, that takes a sum with
/// -0.
static bool settles(Operation *user) {
  auto half = dyn_cast<ptx::HalfOp>(user);
  return isa<ptx::SettleOp>(user) ||
         (half && half.getKind() == Arithmetic::Add &&
          ptx::IntBuilder::asConstant(half.getOperand(1)) ==
              getHalfSigns(half));
}

namespace {
/// An operand of a sum that is a product, or its negative.
struct Term {
  OpOperand *use;
  bool isNegated;
};
} // namespace

static bool haveOneFormat(ptx::ExactOp, ptx::ExactOp) { return true; }
static bool haveOneFormat(ptx::HalfOp a, ptx::HalfOp b) {
  return a.getFormat() == b.getFormat();
}

/// The terms that `product` is, or none unless all of its uses can absorb it.
template <typename OpT>
static SmallVector<Term> findTerms(OpT product) {
  SmallVector<Term> terms;
  SmallPtrSet<Operation *, 4> sums;
  SmallVector<std::pair<Value, bool>> values = {{product, false}};
  while (!values.empty()) {
    auto [value, isNegated] = values.pop_back_val();
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      auto sum = dyn_cast<OpT>(user);
      if (sum &&
          (sum.getFtz() != product.getFtz() || !haveOneFormat(sum, product)))
        return {};
      if (negates(user) || settles(user)) {
        // The other operands of a `ptx.settle` only choose its NaN.
        if (use.getOperandNumber() == 0)
          values.emplace_back(user->getResult(0), isNegated != negates(user));
        else if (!user->getOperand(0).getDefiningOp<arith::NegFOp>())
          return {};
      } else if (sum && sum.getKind() == Arithmetic::Add && sum.getContract() &&
                 sum->getBlock() == product->getBlock() &&
                 sums.insert(sum).second) {
        terms.push_back({&use, isNegated});
      } else {
        return {};
      }
    }
  }
  return terms;
}

template <typename OpT>
static void fuseTerm(OpT product, Term term) {
  auto sum = cast<OpT>(term.use->getOwner());
  ptx::IntBuilder b(sum.getLoc(), sum);
  Value factor = product.getOperand(0);
  if (term.isNegated)
    factor = isa<FloatType>(factor.getType())
                 ? arith::NegFOp::create(b, factor)
                 : b.bitXor(factor, getHalfSigns(factor));
  sum->setOperands({factor, product.getOperand(1),
                    sum.getOperand(1 - term.use->getOperandNumber())});
  sum.setKind(Arithmetic::Fma);
}

/// The product that `value` is, or is the negative of.
template <typename OpT>
static OpT findProduct(Value value) {
  Operation *op = value.getDefiningOp();
  while (op && (negates(op) || settles(op)))
    op = op->getOperand(0).getDefiningOp();
  auto product = dyn_cast_if_present<OpT>(op);
  return product && product.getKind() == Arithmetic::Mul &&
                 product.getContract()
             ? product
             : nullptr;
}

/// Returns how many sums have become FMAs.
template <typename OpT>
static size_t fuseAsPtxas(func::FuncOp function) {
  size_t fused = 0;
  for (bool onlySingleUses : {true, false}) {
    DenseSet<Operation *> tried;
    for (OpT sum : function.getOps<OpT>()) {
      for (unsigned index : {0, 1}) {
        if (sum.getKind() != Arithmetic::Add || settles(sum))
          break;
        OpT product = findProduct<OpT>(sum.getOperand(index));
        if (!product || !tried.insert(product).second)
          continue;
        SmallVector<Term> terms = findTerms(product);
        if (onlySingleUses && terms.size() > 1)
          continue;
        for (Term term : terms)
          fuseTerm(product, term);
        fused += terms.size();
      }
    }
  }
  return fused;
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
    ptx::count(getOperation(), ptx::Optimization::FusedSums,
               sums.size() + fuseAsPtxas<ptx::ExactOp>(getOperation()) +
                   fuseAsPtxas<ptx::HalfOp>(getOperation()));

    auto none = arith::FastMathFlagsAttr::get(&getContext(),
                                              arith::FastMathFlags::none);
    getOperation().walk([&](arith::ArithFastMathInterface op) {
      if (mayContract(op))
        op->setAttr(op.getFastMathAttrName(), none);
    });
  }
};
} // namespace
