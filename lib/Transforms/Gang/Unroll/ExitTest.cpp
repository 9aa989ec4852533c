//===- ExitTest.cpp - The branch that counts a loop's trips ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExitTest.h"
#include "ptxjit/Target/Budgets.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace ptxjit;
using Loop = FlowOrder::Loop;
using Predicate = arith::CmpIPredicate;

static SmallVector<Value> getPassedValues(Block *block) {
  return llvm::map_to_vector(
      cast<cf::BranchOp>(block->getTerminator()).getDestOperands(), getSource);
}

SmallVector<ExitTest, 2> ExitTest::findAll(const FlowOrder &order, Loop *loop) {
  SmallVector<ExitTest, 2> tests;
  Block *latch = loop->getLoopLatch();
  // A block is on every way round unless an earlier one branches past it.
  unsigned furthest = 0;
  for (Block *block : order.getBlocks(loop)) {
    auto branch = dyn_cast<cf::CondBranchOp>(block->getTerminator());
    if (branch && furthest <= order.indexOf(block) &&
        order.getLoop(block) == loop &&
        loop->contains(branch.getTrueDest()) !=
            loop->contains(branch.getFalseDest())) {
      bool staysOn = loop->contains(branch.getTrueDest());
      bool comesLast = branch->getSuccessor(staysOn ? 0 : 1) == latch &&
                       llvm::hasSingleElement(*latch);
      tests.push_back(
          {branch, staysOn, block == loop->getHeader() && !comesLast});
    }
    for (Block *next : block->getSuccessors())
      if (loop->contains(next))
        furthest = std::max(furthest, order.indexOf(next));
  }
  return tests;
}

namespace {

/// Runs, on constants, the part of a loop that one value depends on.
class Simulation {
public:
  explicit Simulation(Loop *loop)
      : header(loop->getHeader()),
        first(getPassedValues(loop->getLoopPredecessor())),
        next(getPassedValues(loop->getLoopLatch())) {}

  /// Adds what `value` depends on; fails if that is more than constants.
  bool include(Value value);
  /// Computes the values of the next iteration; fails if one does not fold.
  bool iterate();
  Attribute get(Value value) const { return known.lookup(value); }

private:
  bool includeSources(Value value);

  Block *header;
  SmallVector<Value> first, next;
  DenseMap<Value, Attribute> known;
  SmallVector<BlockArgument> arguments;
  /// Each after those that it uses.
  SmallVector<Operation *> ops;
  bool started = false;
};

} // namespace

bool Simulation::includeSources(Value value) {
  if (!known.try_emplace(value).second ||
      matchPattern(value, m_Constant(&known[value])))
    return true;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    arguments.push_back(argument);
    return argument.getOwner() == header &&
           matchPattern(first[argument.getArgNumber()],
                        m_Constant(&known[value]));
  }
  Operation *op = value.getDefiningOp();
  if (known.size() > budget::kSimulatedValues || op->getNumResults() != 1 ||
      !(isa<arith::ArithDialect>(op->getDialect()) || isa<ptx::BlendOp>(op)) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return includeSources(operand); }))
    return false;
  ops.push_back(op);
  return true;
}

bool Simulation::include(Value value) {
  if (!includeSources(value))
    return false;
  // The list grows meanwhile.
  for (size_t done = 0; done != arguments.size();)
    if (!includeSources(next[arguments[done++].getArgNumber()]))
      return false;
  return true;
}

bool Simulation::iterate() {
  if (std::exchange(started, true)) {
    auto values = llvm::map_to_vector(arguments, [&](BlockArgument argument) {
      return get(next[argument.getArgNumber()]);
    });
    for (auto [argument, value] : llvm::zip(arguments, values))
      known[argument] = value;
  }
  for (Operation *op : ops) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return get(operand); });
    Attribute result = evaluate(op, operands);
    if (!result)
      return false;
    known[op->getResult(0)] = result;
  }
  return true;
}

std::optional<unsigned> ptxjit::countTests(Loop *loop, ExitTest test,
                                           unsigned limit) {
  Value condition = test.branch.getCondition();
  Simulation simulation(loop);
  if (!simulation.include(condition))
    return std::nullopt;
  for (unsigned count = 1; count <= limit; ++count) {
    if (!simulation.iterate())
      return std::nullopt;
    if (cast<BoolAttr>(simulation.get(condition)).getValue() != test.staysOn)
      return count;
  }
  return limit + 1;
}

/// Whether a counter that goes up approaches the end of `predicate`.
static bool endsUpwards(Predicate predicate) {
  return llvm::is_contained({Predicate::ne, Predicate::slt, Predicate::sle,
                             Predicate::ult, Predicate::ule},
                            predicate);
}

std::optional<Forecast> Forecast::match(Loop *loop, ExitTest exit) {
  std::optional<LoopTest> test =
      matchLoopTest(loop, exit.branch.getCondition(), exit.staysOn);
  Forecast forecast;
  if (!test ||
      !matchPattern(test->counter.step, m_ConstantInt(&forecast.step)) ||
      !endsUpwards(forecast.step.isNegative() ? mirror(test->stays)
                                              : test->stays))
    return std::nullopt;
  forecast.test = *test;
  return forecast;
}

bool Forecast::canLookAhead(unsigned tests) const {
  return step.abs().getActiveBits() + llvm::bit_width(tests) <
         step.getBitWidth();
}

// The counter cannot wrap before it reaches the limit, so the unsigned distance
// between them says how many steps are left.
Value Forecast::createLookAhead(ptx::IntBuilder &b, ValueRange arguments,
                                unsigned tests) const {
  Value now = test.sum.build(b, arguments[test.sum.argument.getArgNumber()]);
  Value distance =
      step.isNegative() ? b.sub(now, test.limit) : b.sub(test.limit, now);
  bool staysAtLimit = arith::applyCmpPredicate(test.stays, step, step);
  Value isFar = b.compare(
      staysAtLimit ? Predicate::uge : Predicate::ugt, distance,
      arith::ConstantIntOp::create(b, now.getType(), step.abs() * (tests - 1)));
  return test.stays == Predicate::ne
             ? isFar
             : b.bitAnd(b.compare(test.stays, now, test.limit), isFar);
}
