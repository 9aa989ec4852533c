//===- Bounds.cpp - Bounds that hold throughout a block -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interval arithmetic, done at run time. Sums and products need no care for
// wrapping, as they are right modulo the width; every other op first requires
// its operands to be small. No branch condition narrows an interval, so the
// bounds hold for lanes that are switched off as well.
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace ptxjit;
using Predicate = arith::CmpIPredicate;
using MaybeBounds = std::optional<Bounds>;

/// Small enough that neither a sum nor a difference of two wraps in 32 bits.
static constexpr unsigned kSmallBits = 30;
static constexpr unsigned kMaxBits = 62;

void Bounds::inherit(const Bounds &source) {
  conditions.insert_range(source.conditions);
  byThread |= source.byThread;
  byBlock |= source.byBlock;
  byIteration |= source.byIteration;
}

Bounds BoundsBuilder::between(int64_t low, int64_t high) {
  Bounds bounds;
  bounds.low = b.i64(low);
  bounds.high = low == high ? bounds.low : b.i64(high);
  bounds.bits = llvm::Log2_64_Ceil(
      std::max(llvm::AbsoluteValue(low), llvm::AbsoluteValue(high)) | 1);
  return bounds;
}

void BoundsBuilder::requireSmall(Bounds &bounds, bool isSigned) {
  constexpr int64_t kLimit = int64_t(1) << kSmallBits;
  if (!isSigned || bounds.bits >= kSmallBits)
    bounds.conditions.insert(
        b.compare(Predicate::sge, bounds.low, isSigned ? 1 - kLimit : 0));
  if (bounds.bits >= kSmallBits)
    bounds.conditions.insert(b.compare(Predicate::slt, bounds.high, kLimit));
  bounds.bits = std::min(bounds.bits, kSmallBits);
}

Bounds BoundsBuilder::add(Bounds lhs, Bounds rhs) {
  for (Bounds *side : {&lhs, &rhs})
    if (side->bits >= kMaxBits)
      requireSmall(*side, /*isSigned=*/true);
  lhs.inherit(rhs);
  lhs.low = b.add(lhs.low, rhs.low);
  lhs.high = b.add(lhs.high, rhs.high);
  lhs.bits = std::max(lhs.bits, rhs.bits) + 1;
  return lhs;
}

Bounds BoundsBuilder::multiply(Bounds lhs, Bounds rhs) {
  if (lhs.bits + rhs.bits > kMaxBits)
    for (Bounds *side : {&lhs, &rhs})
      requireSmall(*side, /*isSigned=*/true);
  std::optional<int64_t> factor =
      rhs.low == rhs.high ? getConstantIntValue(rhs.low) : std::nullopt;
  Value low = b.mul(lhs.low, rhs.low), high = b.mul(lhs.high, rhs.high);
  if (!factor) {
    std::array corners = {high, b.mul(lhs.low, rhs.high),
                          b.mul(lhs.high, rhs.low)};
    high = low;
    for (Value corner : corners) {
      low = b.binary<arith::MinSIOp>(low, corner);
      high = b.binary<arith::MaxSIOp>(high, corner);
    }
  } else if (*factor < 0) {
    std::swap(low, high);
  }
  lhs.inherit(rhs);
  lhs.low = low;
  lhs.high = high;
  lhs.bits += rhs.bits;
  return lhs;
}

BoundsBuilder::Hoisted BoundsBuilder::hoist(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto entry = hoisted.find(value); entry != hoisted.end())
    return entry->second;
  if (!op || depth == budget::kBoundsDepth ||
      !(ptx::isParameterLoad(op) || op->hasTrait<OpTrait::Elementwise>() ||
        isa<arith::ConstantOp, ptx::SpecialRegisterOp>(op)))
    return {};
  llvm::SaveAndRestore deeper(depth, depth + 1);
  bool byBlock = ptx::readsAxis(op, ptx::kBlockIndex);
  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    Hoisted source = hoist(operand);
    if (!source.copy)
      return hoisted[value] = {};
    byBlock |= source.byBlock;
    mapping.map(operand, source.copy);
  }
  Value copy =
      b.clone(*op, mapping)->getResult(cast<OpResult>(value).getResultNumber());
  return hoisted[value] = {copy, byBlock};
}

MaybeBounds BoundsBuilder::get(Value value) {
  // A value that is met again on a cycle has no bounds.
  if (auto [entry, isNew] = known.try_emplace(value);
      !isNew || depth == budget::kBoundsDepth)
    return entry->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  MaybeBounds bounds = compute(value);
  return known[value] = bounds;
}

MaybeBounds BoundsBuilder::getExact(Value value, bool isSigned) {
  MaybeBounds bounds = get(value);
  if (bounds)
    requireSmall(*bounds, isSigned);
  return bounds;
}

bool ptxjit::dependsOnGridSize(Value value) {
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < std::min<size_t>(sources.size(), budget::kBoundsDepth);
       ++i) {
    Operation *op = sources[i].getDefiningOp();
    if (ptx::readsAxis(op, ptx::kGridExtent))
      return true;
    if (op && op->hasTrait<OpTrait::Elementwise>())
      sources.insert_range(op->getOperands());
  }
  return false;
}

MaybeBounds BoundsBuilder::compute(Value value) {
  Type type = value.getType();
  if (!type.isInteger(32) && !type.isInteger(64))
    return std::nullopt;
  if (std::optional<int64_t> number = getConstantIntValue(value))
    return between(*number, *number);
  if (auto [copy, byBlock] = hoist(value); copy) {
    Bounds bounds;
    bounds.low = bounds.high = b.resize(copy, 64, /*isSigned=*/true);
    bounds.bits = type.getIntOrFloatBitWidth() - 1;
    bounds.byBlock = byBlock;
    return bounds;
  }
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return computeOp(value.getDefiningOp());
  if (order.isHeader(argument.getOwner()))
    return computeInduction(argument);
  return computeHull(llvm::map_to_vector(
      argument.getOwner()->getUses(), [&](BlockOperand &edge) {
        return getIncomingValue(edge, argument.getArgNumber());
      }));
}

MaybeBounds BoundsBuilder::computeHull(ValueRange values) {
  MaybeBounds hull = get(values.front());
  for (Value value : values.drop_front()) {
    MaybeBounds next = get(value);
    if (!hull || !next)
      return std::nullopt;
    hull->inherit(*next);
    hull->low = b.binary<arith::MinSIOp>(hull->low, next->low);
    hull->high = b.binary<arith::MaxSIOp>(hull->high, next->high);
    hull->bits = std::max(hull->bits, next->bits);
  }
  return hull;
}

/// The constant that `op` gives the remainder by, if it is `x - x / c * c`.
static std::optional<int64_t> matchRemainder(Operation *op) {
  auto product = isa<arith::SubIOp>(op)
                     ? op->getOperand(1).getDefiningOp<arith::MulIOp>()
                     : nullptr;
  Operation *quotient = product ? product.getLhs().getDefiningOp() : nullptr;
  if (!isa_and_present<arith::DivUIOp, arith::DivSIOp>(quotient) ||
      quotient->getOperand(0) != op->getOperand(0) ||
      quotient->getOperand(1) != product.getRhs())
    return std::nullopt;
  return getConstantIntValue(product.getRhs());
}

MaybeBounds BoundsBuilder::computeOp(Operation *op) {
  auto ofThread = [&](int64_t low, int64_t high) {
    Bounds bounds = between(low, high);
    bounds.byThread = true;
    return bounds;
  };
  if (isa<ptx::GangIdOp, ptx::SlotOp>(op))
    return ofThread(0, kernel.getMaxGangs() - 1);
  if (auto lanes = dyn_cast<ptx::LaneConstantOp>(op))
    return ofThread(*llvm::min_element(lanes.getValues()),
                    *llvm::max_element(lanes.getValues()));
  if (isa<arith::SelectOp, ptx::BlendOp>(op))
    return computeHull(op->getOperands().drop_front());
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return getExact(op->getOperand(0), isa<arith::ExtSIOp>(op));
  if (isa<arith::TruncIOp>(op))
    return get(op->getOperand(0));
  if (op->getNumOperands() != 2 || !op->hasTrait<OpTrait::Elementwise>())
    return std::nullopt;

  MaybeBounds lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1));
  if (!lhs || !rhs)
    return std::nullopt;
  if (isa<arith::AddIOp>(op))
    return add(*lhs, *rhs);
  // The quotient's conditions say that no operand is negative. All blocks and
  // iterations have the same range of remainders.
  if (int64_t divisor = matchRemainder(op).value_or(0); divisor > 0) {
    Bounds bounds = between(0, divisor - 1);
    bounds.conditions = rhs->conditions;
    bounds.byThread = lhs->byThread;
    return bounds;
  }
  if (isa<arith::SubIOp>(op))
    return add(*lhs, multiply(*rhs, between(-1, -1)));
  if (isa<arith::MulIOp>(op))
    return multiply(*lhs, *rhs);
  if (isa<arith::XOrIOp>(op) && getConstantIntValue(op->getOperand(1)) == -1)
    return add(multiply(*lhs, *rhs), *rhs);
  // It lies between the greater operand and the sum.
  if (isa<arith::OrIOp>(op)) {
    for (Bounds *side : {&*lhs, &*rhs})
      requireSmall(*side, /*isSigned=*/false);
    Bounds sum = add(*lhs, *rhs);
    sum.low = b.binary<arith::MaxSIOp>(lhs->low, rhs->low);
    return sum;
  }
  if (isa<arith::DivUIOp, arith::DivSIOp>(op) && rhs->low == rhs->high) {
    for (Bounds *side : {&*lhs, &*rhs})
      requireSmall(*side, /*isSigned=*/false);
    lhs->inherit(*rhs);
    lhs->conditions.insert(b.compare(Predicate::ne, rhs->low, 0));
    Value divisor = b.binary<arith::MaxUIOp>(rhs->low, 1);
    lhs->low = b.div(lhs->low, divisor);
    lhs->high = b.div(lhs->high, divisor);
    return lhs;
  }
  if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op)) {
    for (Bounds *side : {&*lhs, &*rhs})
      requireSmall(*side, isa<arith::MinSIOp, arith::MaxSIOp>(op));
    auto pick = [&](Value x, Value y) {
      return isa<arith::MinSIOp, arith::MinUIOp>(op)
                 ? b.binary<arith::MinSIOp>(x, y)
                 : b.binary<arith::MaxSIOp>(x, y);
    };
    lhs->inherit(*rhs);
    lhs->low = pick(lhs->low, rhs->low);
    lhs->high = pick(lhs->high, rhs->high);
    lhs->bits = std::max(lhs->bits, rhs->bits);
    return lhs;
  }

  int64_t number = getConstantIntValue(op->getOperand(1)).value_or(0);
  if (isa<arith::ShLIOp, arith::ShRUIOp, arith::ShRSIOp>(op))
    number = number > 0 && number < kSmallBits ? int64_t(1) << number : 0;
  if (number <= 0)
    return std::nullopt;
  if (isa<arith::ShLIOp>(op))
    return multiply(*lhs, between(number, number));
  if (isa<arith::AndIOp, arith::RemUIOp>(op)) {
    Bounds bounds = between(0, isa<arith::AndIOp>(op) ? number : number - 1);
    bounds.byThread = lhs->byThread;
    return bounds;
  }
  if (!isa<arith::ShRUIOp, arith::ShRSIOp>(op))
    return std::nullopt;
  requireSmall(*lhs, /*isSigned=*/false);
  lhs->low = b.div(lhs->low, number);
  lhs->high = b.div(lhs->high, number);
  return lhs;
}

MaybeBounds BoundsBuilder::computeInduction(BlockArgument argument) {
  FlowOrder::Loop *loop = order.getLoop(argument.getOwner());
  std::optional<Induction> induction = findInduction(loop, argument);
  if (!induction)
    return std::nullopt;
  MaybeBounds start = get(induction->start), step = get(induction->step);
  MaybeBounds count = countBackEdges(loop);
  if (!start || !step || !count)
    return std::nullopt;
  Bounds bounds = add(*start, multiply(*count, *step));
  bounds.byThread = start->byThread || step->byThread;
  bounds.byBlock = start->byBlock || step->byBlock;
  bounds.byIteration = true;
  return bounds;
}

/// How often a thread may have gone round `loop`.
MaybeBounds BoundsBuilder::countBackEdges(FlowOrder::Loop *loop) {
  std::optional<LoopTest> test = findLoopTest(loop);
  if (!test)
    return std::nullopt;
  bool isSigned = !isUnsigned(test->stays);
  MaybeBounds first = getExact(test->counter.start, isSigned);
  MaybeBounds step = getExact(test->counter.step, isSigned);
  MaybeBounds limit = getExact(test->limit, isSigned);
  if (!first || !step || !limit)
    return std::nullopt;
  Bounds count = between(0, 0);
  for (const Bounds *source : {&*first, &*step, &*limit})
    count.inherit(*source);
  count.bits = kSmallBits + 2;
  Value distance =
      b.sub(limit->high,
            test->isAfterStep() ? b.add(first->low, step->low) : first->low);

  if (test->stays == Predicate::ne) {
    int64_t stride = getConstantIntValue(test->counter.step).value_or(0);
    if (!stride || count.byThread || count.byIteration ||
        first->low != first->high || limit->low != limit->high)
      return std::nullopt;
    count.high = b.binary<arith::DivSIOp>(distance, stride);
    count.conditions.insert(
        b.compare(Predicate::eq, b.mul(count.high, stride), distance));
    count.conditions.insert(b.compare(Predicate::sge, count.high, 0));
    return count;
  }
  bool inclusive =
      test->stays == Predicate::sle || test->stays == Predicate::ule;
  if (!inclusive && test->stays != Predicate::slt &&
      test->stays != Predicate::ult)
    return std::nullopt;
  count.conditions.insert(b.compare(Predicate::sgt, step->low, 0));
  // Also a harmless divisor where the conditions fail.
  Value stride = b.binary<arith::MaxSIOp>(step->low, 1);
  count.high = b.div(b.binary<arith::MaxSIOp>(
                         b.add(b.add(distance, stride), inclusive ? 0 : -1), 0),
                     stride);
  return count;
}

MaybeBounds BoundsBuilder::countSureBackEdges(FlowOrder::Loop *loop) {
  std::optional<LoopTest> test = findLoopTest(loop);
  if (!test || (test->stays != Predicate::slt && test->stays != Predicate::ult))
    return std::nullopt;
  bool isSigned = test->stays == Predicate::slt;
  MaybeBounds first = getExact(test->counter.start, isSigned);
  MaybeBounds step = getExact(test->counter.step, isSigned);
  MaybeBounds limit = getExact(test->limit, isSigned);
  if (!first || !step || !limit)
    return std::nullopt;
  Bounds count = *first;
  count.inherit(*step);
  count.inherit(*limit);
  count.conditions.insert(b.compare(Predicate::sgt, step->low, 0));
  Value room = b.sub(b.sub(limit->low, first->high), 1);
  count.low = b.div(b.binary<arith::MaxSIOp>(room, 0),
                    b.binary<arith::MaxSIOp>(step->high, 1));
  return count;
}

Value BoundsBuilder::getValidity(const Bounds &bounds) {
  Value valid = b.i1(true);
  for (Value condition : bounds.conditions)
    valid = b.bitAnd(condition, valid);
  return valid;
}

Value BoundsBuilder::getAlways(Value predicate, bool wanted) {
  if (Value copy = hoist(predicate).copy)
    return wanted ? copy : b.bitNot(copy);
  auto compare = predicate.getDefiningOp<arith::CmpIOp>();
  if (!compare || isEquality(compare.getPredicate()))
    return {};
  Predicate relation = wanted ? compare.getPredicate()
                              : arith::invertPredicate(compare.getPredicate());
  bool isSigned = !isUnsigned(relation);
  MaybeBounds lhs = getExact(compare.getLhs(), isSigned);
  MaybeBounds rhs = getExact(compare.getRhs(), isSigned);
  if (!lhs || !rhs)
    return {};
  lhs->inherit(*rhs);
  lhs->conditions.insert(b.compare(relation, lhs->low, rhs->high));
  lhs->conditions.insert(b.compare(relation, lhs->high, rhs->low));
  return getValidity(*lhs);
}

Value BoundsBuilder::getUnreached(Block *block) {
  SmallVector<Block *> way;
  for (; !block->isEntryBlock() && !unreached.contains(block);
       block = dominance.getNode(block)->getIDom()->getBlock())
    way.push_back(block);
  Value never = block->isEntryBlock() ? b.i1(false) : unreached.at(block);
  for (Block *step : llvm::reverse(way)) {
    if (Block *pred = step->getSinglePredecessor())
      if (auto branch = dyn_cast<cf::CondBranchOp>(pred->getTerminator()))
        if (Value taken = hoist(branch.getCondition()).copy)
          never = b.bitOr(
              branch.getTrueDest() == step ? b.bitNot(taken) : taken, never);
    unreached[step] = never;
  }
  return never;
}
