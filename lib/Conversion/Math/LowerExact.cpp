//===- LowerExact.cpp - A GPU's NaNs and underflow ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which NaN the CPU gives depends on how LLVM has rearranged the arithmetic, so
// a `ptx.settle` follows each operation. Most results only go on to further
// arithmetic, for which one NaN is as good as another, and those need none.
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "ptxjit/Conversion/Passes.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace ptxjit {
#define GEN_PASS_DEF_LOWEREXACT
#include "ptxjit/Conversion/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using namespace ptxjit::expand;
using ptx::Arithmetic;
using ptx::Rounding;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static Expr calculate(ptx::ExactOp op, ArrayRef<Expr> x) {
  if (op.getRounding() == Rounding::Nearest)
    return calculateNearest(op.getKind(), x);
  return x[0].build<ptx::RoundedOp>(op.getType(), op.getKind(),
                                    op.getRounding(),
                                    SmallVector<Value>(x.begin(), x.end()));
}

/// A result that the CPU rounds up to the smallest normal number may be below
/// it with 24 bits, which twice the result has. Where doubling an operand
/// overflows, the result is not subnormal.
static Expr flushResult(ptx::ExactOp op, Exprs x, Expr result) {
  if (op.getKind() == Arithmetic::Add || op.getKind() == Arithmetic::Sqrt)
    return result.build<ptx::FlushOp>(result);
  x[0] = x[0] + x[0];
  if (op.getKind() == Arithmetic::Fma)
    x[2] = x[2] + x[2];
  Expr isTiny = abs(calculate(op, x)) < 0x1p-125;
  return select(isTiny, copySign(result.splat(0), result), result);
}

static bool changesSign(Value value) {
  return isa_and_present<arith::NegFOp, math::AbsFOp>(value.getDefiningOp());
}

/// The value whose NaN an operand hands on.
static Value getSource(Value value) {
  while (true) {
    auto settled = value.getDefiningOp<ptx::SettleOp>();
    Value raw = settled ? settled.getValue() : value;
    if (!changesSign(raw))
      return value;
    value = raw.getDefiningOp()->getOperand(0);
  }
}

/// Whether ptxas makes `a` the second of two operands that commute. It puts a
/// constant last, then a parameter, and then what is computed later.
static bool comesSecond(Value a, Value b, const DominanceInfo &dominance) {
  auto getRank = [](Value &value) {
    while (auto cast = value.getDefiningOp<arith::BitcastOp>())
      value = cast.getIn();
    auto load = value.getDefiningOp<ptx::LoadOp>();
    return matchPattern(value, m_Constant())          ? 2
           : load && ptx::isReadOnly(load.getSpace()) ? 1
                                                      : 0;
  };
  int aRank = getRank(a), bRank = getRank(b);
  if (aRank != bRank)
    return aRank > bRank;
  return a.getDefiningOp() && dominance.properlyDominates(b, a.getDefiningOp());
}

static bool commutes(Operation *op) {
  if (auto exact = dyn_cast<ptx::ExactOp>(op))
    return exact.getKind() != Arithmetic::Div &&
           exact.getKind() != Arithmetic::Sqrt;
  return isa<ptx::MinOp, ptx::MaxOp>(op);
}

/// The order decides which of two NaNs an f64 result has.
static void orderOperands(func::FuncOp function) {
  DominanceInfo dominance(function);
  function.walk([&](Operation *op) {
    if (!commutes(op) || !op->getResult(0).getType().isF64())
      return;
    Value a = op->getOperand(0), b = op->getOperand(1);
    if (!comesSecond(getSource(a), getSource(b), dominance))
      return;
    op->setOperands(0, 2, {b, a});
    // A minimum or a maximum comes with its own `ptx.settle`.
    if (!isa<ptx::ExactOp>(op))
      for (Operation *user : op->getUsers())
        if (auto settle = dyn_cast<ptx::SettleOp>(user))
          settle.getSourcesMutable().assign(a);
  });
}

static Value lower(ptx::ExactOp op) {
  ptx::IntBuilder b(op.getLoc(), op);
  Exprs x = llvm::map_to_vector<4>(op.getInputs(), [&](Value input) {
    return Expr(b, op.getFtz() ? b.createOrFold<ptx::FlushOp>(input) : input);
  });
  // ptxas leaves such a product out, which keeps a NaN as it is.
  if (op.getKind() == Arithmetic::Mul && !op.getFtz())
    for (unsigned index : {0, 1})
      if (x[index].getConstant() == 1)
        return x[1 - index];

  Expr result = calculate(op, x);
  if (op.getFtz())
    result = flushResult(op, x, result);
  SmallVector<Value, 3> sources;
  if (op.getType().isF64()) {
    sources = llvm::map_to_vector<3>(op.getInputs(), getSource);
    if (commutes(op))
      std::rotate(sources.begin(), sources.begin() + 1, sources.end());
  }
  return ptx::SettleOp::create(b, result, sources);
}

static void lowerArithmetic(func::FuncOp function) {
  SmallVector<ptx::ExactOp> ops;
  function.walk([&](ptx::ExactOp op) { ops.push_back(op); });
  // Going backwards, an op still sees that its operands have been flushed.
  for (ptx::ExactOp op : llvm::reverse(ops)) {
    op.replaceAllUsesWith(lower(op));
    op.erase();
  }
}

//===----------------------------------------------------------------------===//
// Where NaNs must be settled
//===----------------------------------------------------------------------===//

/// Whether the user gives the same for every NaN, or a NaN that is settled
/// before it can be seen.
static bool takesAnyNaN(OpOperand &use) {
  Operation *user = use.getOwner();
  if (isa<ptx::SettleOp>(user))
    return use.getOperandNumber() == 0;
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             arith::CmpFOp, math::FmaOp, math::SqrtOp, ptx::RoundedOp,
             ptx::ApproxOp, ptx::MinOp, ptx::MaxOp, ptx::SaturateOp,
             ptx::NarrowOp, ptx::ToIntegerOp>(user);
}

/// The value that `use` is copied to as it is, or null.
static Value getCopy(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto branch = dyn_cast<BranchOpInterface>(user))
    return branch.getSuccessorBlockArgument(use.getOperandNumber())
        .value_or(nullptr);
  return isa<arith::SelectOp, ptx::BlendOp>(user) ? user->getResult(0)
                                                  : Value();
}

/// The value in which alone the NaN of `use` may show, or null.
static Value getHeir(OpOperand &use) {
  if (isa<ptx::SettleOp, ptx::FlushOp, arith::NegFOp, math::AbsFOp>(
          use.getOwner()))
    return use.getOwner()->getResult(0);
  return getCopy(use);
}

namespace {

class NaNFlow {
public:
  explicit NaNFlow(func::FuncOp function) {
    function.walk([&](Operation *op) {
      for (OpOperand &use : op->getOpOperands())
        if (use.get().getType().isFloat() && !takesAnyNaN(use))
          uses.push_back(&use);
    });
    findSeen();
    findCanonical();
  }

  /// Whether the program can tell one NaN in `value` from another.
  bool isSeen(Value value) const { return seen.contains(value); }

  /// Settles each canonical value as late as it can be, so that a loop that
  /// adds to one has no `ptx.settle`.
  void settleLate() {
    for (OpOperand *use : uses) {
      Value heir = getHeir(*use);
      if (isCanonical(use->get()) &&
          (!heir || (isSeen(heir) && !isCanonical(heir)))) {
        ImplicitLocOpBuilder b(use->get().getLoc(), use->getOwner());
        use->set(ptx::SettleOp::create(b, use->get(), ValueRange()));
      }
    }
  }

private:
  /// Whether `value` is an f32 whose NaN can only be the settled one.
  bool isCanonical(Value value) const { return canonical.contains(value); }

  void findSeen() {
    DenseMap<Value, SmallVector<Value, 2>> forebears;
    for (OpOperand *use : uses) {
      if (Value heir = getHeir(*use))
        forebears[heir].push_back(use->get());
      else
        seen.insert(use->get());
    }
    for (size_t next = 0; next < seen.size(); ++next)
      seen.insert_range(forebears.lookup(seen[next]));
  }

  void findCanonical() {
    // Every copy is, until a value that is not turns out to reach it.
    for (OpOperand *use : uses) {
      if (!use->get().getType().isF32())
        continue;
      if (use->get().getDefiningOp<ptx::SettleOp>())
        canonical.insert(use->get());
      if (Value copy = getCopy(*use))
        canonical.insert(copy);
    }
    SmallVector<OpOperand *> pending(uses);
    while (!pending.empty()) {
      OpOperand *use = pending.pop_back_val();
      APFloat number(0.0);
      if (isCanonical(use->get()) ||
          (matchPattern(use->get(), m_ConstantFloat(&number)) &&
           !number.isNaN()))
        continue;
      if (Value copy = getCopy(*use); copy && canonical.erase(copy))
        llvm::append_range(pending, llvm::make_pointer_range(copy.getUses()));
    }
  }

  /// The uses of floats that may depend on which NaN they get.
  SmallVector<OpOperand *> uses;
  SetVector<Value> seen;
  DenseSet<Value> canonical;
};

struct LowerExactPass : ptxjit::impl::LowerExactBase<LowerExactPass> {
  void transform() override {
    func::FuncOp function = getOperation();
    orderOperands(function);
    lowerArithmetic(function);
    simplify(function);

    SmallVector<ptx::SettleOp> settles;
    function.walk([&](ptx::SettleOp op) { settles.push_back(op); });
    NaNFlow flow(function);
    flow.settleLate();
    for (ptx::SettleOp op : settles) {
      if (!flow.isSeen(op))
        ptx::count(function, ptx::Optimization::UnseenNaNs);
      else if (op.getType().isF64())
        continue;
      op.replaceAllUsesWith(op.getValue());
      op.erase();
    }
  }
};

} // namespace
