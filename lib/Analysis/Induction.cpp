//===- Induction.cpp - Counters of normalised loops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Divergence.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;
using Loop = FlowOrder::Loop;
using Predicate = arith::CmpIPredicate;

Value ptxjit::getSource(Value value) {
  while (auto argument = dyn_cast<BlockArgument>(value)) {
    if (!argument.getOwner()->hasOneUse())
      break;
    value = getIncomingValue(*argument.getOwner()->use_begin(),
                             argument.getArgNumber());
  }
  return value;
}

bool ptxjit::followFrom(ArrayRef<Value> values, size_t limit,
                        function_ref<bool(Value)> isGiven) {
  llvm::SmallSetVector<Value, 8> sources(llvm::from_range, values);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (isGiven(sources[next]))
      continue;
    Operation *op = sources[next].getDefiningOp();
    if (!op || !op->hasTrait<OpTrait::Elementwise>() || next >= limit)
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

Attribute ptxjit::evaluate(Operation *op, ArrayRef<Attribute> operands) {
  SmallVector<OpFoldResult, 1> results;
  if (failed(op->fold(operands, results)) || results.empty())
    return {};
  Attribute result = dyn_cast<Attribute>(results.front());
  for (auto [operand, constant] : llvm::zip(op->getOperands(), operands))
    if (results.front() == OpFoldResult(operand))
      result = constant;
  return isa_and_present<IntegerAttr, FloatAttr>(result) ? result : nullptr;
}

bool ptxjit::isUnsigned(Predicate predicate) {
  return llvm::is_contained(
      {Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge},
      predicate);
}

bool ptxjit::isEquality(Predicate predicate) {
  return predicate == Predicate::eq || predicate == Predicate::ne;
}

Predicate ptxjit::mirror(Predicate predicate) {
  static constexpr std::pair<Predicate, Predicate> kPairs[] = {
      {Predicate::slt, Predicate::sgt},
      {Predicate::sle, Predicate::sge},
      {Predicate::ult, Predicate::ugt},
      {Predicate::ule, Predicate::uge}};
  for (auto [less, greater] : kPairs)
    if (predicate == less || predicate == greater)
      return predicate == less ? greater : less;
  return predicate;
}

static bool isInvariant(Loop *loop, Value value) {
  return !loop->contains(value.getParentBlock());
}

std::optional<CounterSum> CounterSum::match(Loop *loop, Value value) {
  CounterSum sum;
  while (Operation *op = value.getDefiningOp()) {
    if (!isa<arith::AddIOp, arith::SubIOp>(op))
      return std::nullopt;
    Term term{op->getOperand(1), isa<arith::SubIOp>(op)};
    value = op->getOperand(0);
    if (!term.isSubtracted && isInvariant(loop, value))
      std::swap(value, term.value);
    if (!isInvariant(loop, term.value))
      return std::nullopt;
    sum.terms.push_back(term);
  }
  if (value.getParentBlock() != loop->getHeader())
    return std::nullopt;
  sum.argument = cast<BlockArgument>(value);
  return sum;
}

Value CounterSum::build(ptx::IntBuilder &b, Value start) const {
  for (auto [term, isSubtracted] : llvm::reverse(terms))
    start = isSubtracted ? b.sub(start, term) : b.add(term, start);
  return start;
}

std::optional<Induction> ptxjit::findInduction(Loop *loop,
                                               BlockArgument argument) {
  Induction induction;
  for (BlockOperand &edge : loop->getHeader()->getUses())
    (loop->contains(edge.getOwner()->getBlock()) ? induction.next
                                                 : induction.start) =
        getSource(getIncomingValue(edge, argument.getArgNumber()));

  std::optional<CounterSum> sum = CounterSum::match(loop, induction.next);
  if (!sum || sum->argument != argument || sum->terms.size() != 1 ||
      sum->terms.front().isSubtracted)
    return std::nullopt;
  induction.step = sum->terms.front().value;
  return induction;
}

std::optional<LoopTest> ptxjit::matchLoopTest(Loop *loop, Value condition,
                                              bool staysOn) {
  if (auto negation = condition.getDefiningOp<arith::XOrIOp>();
      negation && matchPattern(negation.getRhs(), m_One())) {
    condition = negation.getLhs();
    staysOn = !staysOn;
  }
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return std::nullopt;

  Value value = compare.getLhs(), limit = compare.getRhs();
  Predicate stays = staysOn ? compare.getPredicate()
                            : arith::invertPredicate(compare.getPredicate());
  if (isInvariant(loop, value)) {
    std::swap(value, limit);
    stays = mirror(stays);
  }
  std::optional<CounterSum> sum = CounterSum::match(loop, value);
  if (!sum || !isInvariant(loop, limit))
    return std::nullopt;
  std::optional<Induction> counter = findInduction(loop, sum->argument);
  if (!counter)
    return std::nullopt;
  return LoopTest{*counter, value, *sum, stays, limit};
}

std::optional<LoopTest> ptxjit::findLoopTest(Loop *loop) {
  Block *latch = loop->getLoopLatch(), *last = latch->getSinglePredecessor();
  auto branch = dyn_cast_or_null<cf::CondBranchOp>(last ? last->getTerminator()
                                                        : nullptr);
  if (!branch)
    return std::nullopt;
  std::optional<LoopTest> test =
      matchLoopTest(loop, branch.getCondition(), branch.getTrueDest() == latch);
  return test && (test->sum.terms.empty() || test->isAfterStep())
             ? test
             : std::nullopt;
}
