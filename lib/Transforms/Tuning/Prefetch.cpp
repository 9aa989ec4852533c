//===- Prefetch.cpp - Prefetch what a later block will access -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"
#include "ptxjit/ABI/Kernel.h"
#include "ptxjit/Analysis/Divergence.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Target/TargetInfo.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_PREFETCH
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {

/// Builds how much values grow from one step to the next, where a step is a
/// block or an iteration. It is only a guess: what is not linear counts as
/// fixed.
class SlopeBuilder {
public:
  SlopeBuilder(const FlowOrder &order, const ShapeAnalysis &shapes,
               DominanceInfo &dominance, Operation *at,
               function_ref<Value(Value)> seed)
      : order(order), shapes(shapes), dominance(dominance), b(at->getLoc(), at),
        seed(seed) {}

  /// An `i64`, or null for none.
  Value get(Value value);

private:
  const FlowOrder &order;
  const ShapeAnalysis &shapes;
  DominanceInfo &dominance;
  ptx::IntBuilder b;
  function_ref<Value(Value)> seed;
  DenseMap<Value, Value> slopes;
  /// The values that may still be looked at.
  unsigned room = budget::kSlopeValues;
};

class Prefetcher {
public:
  Prefetcher(func::FuncOp kernel, const CostModel &costs)
      : costs(costs), order(kernel.getBody()), shapes(kernel, order) {}
  void run();

private:
  bool isNewLine(Value address);
  bool isDense(Value address) const;
  bool walksRow(FlowOrder::Loop *loop) const;
  Value buildSlope(ptx::SpaceOpInterface access,
                   function_ref<Value(Value)> seed);
  /// By how many bytes the access moves in an iteration, if that is constant.
  std::optional<int64_t> findStride(ptx::SpaceOpInterface access,
                                    FlowOrder::Loop *loop);
  Value aheadOfGang(ptx::SpaceOpInterface access, FlowOrder::Loop *loop);
  Value aheadOfThread(ptx::SpaceOpInterface access, FlowOrder::Loop *loop);

  const CostModel &costs;
  FlowOrder order;
  ShapeAnalysis shapes;
  DominanceInfo dominance;
  /// The cache lines that have a hint, by the address that they are an offset
  /// from.
  DenseSet<std::pair<Value, int64_t>> covered;
};

} // namespace

Value SlopeBuilder::get(Value value) {
  auto wide = [&](Value narrow) {
    return b.resize(narrow, 64, /*isSigned=*/true);
  };
  if (Value slope = seed(value))
    return wide(slope);
  Operation *op = value.getDefiningOp();
  if (auto entry = slopes.find(value); entry != slopes.end())
    return entry->second;
  if (room == 0)
    return {};
  --room;
  if (!op) {
    // It is taken to be what comes along the earliest edge.
    Block *block = value.getParentBlock();
    auto edge = llvm::min_element(block->getUses(), [&](auto &lhs, auto &rhs) {
      return order.indexOf(lhs.getOwner()->getBlock()) <
             order.indexOf(rhs.getOwner()->getBlock());
    });
    return get(
        getIncomingValue(*edge, cast<BlockArgument>(value).getArgNumber()));
  }
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(op))
    return get(op->getOperand(0));
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return {};

  Value lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1)), slope;
  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    if (rhs && isa<arith::SubIOp>(op))
      rhs = b.mul(rhs, -1);
    slope = lhs && rhs ? b.add(lhs, rhs) : lhs ? lhs : rhs;
  } else if (Value factor = op->getOperand(lhs ? 1 : 0);
             bool(lhs) != bool(rhs) && shapes.get(factor).isUniform() &&
             dominance.dominates(factor, &*b.getInsertionPoint())) {
    if (isa<arith::MulIOp>(op))
      slope = b.mul(lhs ? lhs : rhs, wide(factor));
    else if (lhs)
      slope = b.shl(lhs, wide(factor));
  }
  return slopes[value] = slope;
}

bool Prefetcher::isNewLine(Value address) {
  int64_t offset = 0;
  if (auto sum = address.getDefiningOp<arith::AddIOp>()) {
    if (std::optional<int64_t> number = getConstantIntValue(sum.getRhs())) {
      offset = *number;
      address = sum.getLhs();
    }
  }
  return covered.insert({address, offset / abi::kCacheLine}).second;
}

bool Prefetcher::isDense(Value address) const {
  constexpr int64_t kMaxLaneStride = 16;
  LaneShape shape = shapes.getLattice().perChunk(shapes.get(address));
  return !shape.isIrregular() && shape.offset(1) > 0 &&
         shape.offset(1) <= kMaxLaneStride;
}

Value Prefetcher::buildSlope(ptx::SpaceOpInterface access,
                             function_ref<Value(Value)> seed) {
  return SlopeBuilder(order, shapes, dominance, access, seed)
      .get(access.getAddress());
}

/// The step of `value`, if it is a counter of `loop`.
static Value getStep(FlowOrder::Loop *loop, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != loop->getHeader())
    return {};
  std::optional<Induction> counter = findInduction(loop, argument);
  return counter ? counter->step : Value();
}

std::optional<int64_t> Prefetcher::findStride(ptx::SpaceOpInterface access,
                                              FlowOrder::Loop *loop) {
  Value slope =
      buildSlope(access, [&](Value value) { return getStep(loop, value); });
  return slope ? getConstantIntValue(slope) : std::nullopt;
}

static bool isRegister(Value value, ptx::SpecialRegister reg) {
  auto special = value.getDefiningOp<ptx::SpecialRegisterOp>();
  return special && special.getReg() == reg;
}

/// Whether lanes only take turns in `loop`, so that it is no loop to a thread.
static bool takesTurns(FlowOrder::Loop *loop) {
  return !loop->getHeader()->getOps<ptx::FirstLaneOp>().empty();
}

/// Whether threads go through `loop` side by side, at least a warp at a step.
bool Prefetcher::walksRow(FlowOrder::Loop *loop) const {
  auto isInner = [](FlowOrder::Loop *inner) {
    return !takesTurns(inner) || !inner->isInnermost();
  };
  return llvm::none_of(loop->getSubLoops(), isInner) &&
         llvm::any_of(
             loop->getHeader()->getArguments(), [&](BlockArgument argument) {
               std::optional<Induction> counter = findInduction(loop, argument);
               return counter && argument.getType().isInteger(32) &&
                      shapes.get(argument).offset(1) == 1 &&
                      getConstantIntValue(counter->step) >= abi::kWarpSize;
             });
}

/// How far beyond a gang's access to prefetch, or null.
Value Prefetcher::aheadOfGang(ptx::SpaceOpInterface access,
                              FlowOrder::Loop *loop) {
  constexpr int64_t kBlocksAhead = 2, kIterationsAhead = 2;
  ptx::IntBuilder b(access->getLoc(), access);
  if (!loop || walksRow(loop)) {
    Value slope = buildSlope(access, [&](Value value) {
      return isRegister(value, ptx::SpecialRegister::CtaidX) ? b.i64(1)
                                                             : Value();
    });
    return slope ? b.mul(slope, loop ? 1 : kBlocksAhead) : Value();
  }
  Value slope = buildSlope(access, [&](Value value) {
    Value step = getStep(loop, value);
    return step && dependsOnGridSize(step) ? step : Value();
  });
  if (slope)
    return b.mul(slope, kIterationsAhead);
  int64_t stride = findStride(access, loop).value_or(0);
  return stride >= costs.minPrefetchStride
             ? b.mul(b.i64(stride), kIterationsAhead)
             : Value();
}

/// A thread that runs alone reads a short list, and the next thread the one
/// behind it. Each list's end is mispredicted, which keeps the CPU from running
/// ahead.
Value Prefetcher::aheadOfThread(ptx::SpaceOpInterface access,
                                FlowOrder::Loop *loop) {
  int64_t stride = loop ? findStride(access, loop).value_or(0) : 0;
  if (stride <= 0 || stride > abi::kCacheLine)
    return {};
  return ptx::IntBuilder(access->getLoc(), access).i64(costs.prefetchDistance);
}

void Prefetcher::run() {
  bool isScalar = shapes.getLattice().getGang().width == 1;
  DenseSet<Block *> cold = findColdBlocks(*order.getBlocks()[0]->getParent());
  for (Block *block : order.getBlocks()) {
    if (cold.contains(block))
      continue;
    FlowOrder::Loop *loop = order.getLoop(block);
    if (loop && takesTurns(loop))
      loop = loop->getParentLoop();
    for (Operation &op : *block) {
      auto access = dyn_cast<ptx::SpaceOpInterface>(op);
      if (!ptx::isLoadOrStore(&op) || ptx::isWindowed(access.getSpace()))
        continue;
      Value address = access.getAddress();
      if ((!isScalar && !isDense(address)) || !isNewLine(address))
        continue;
      ptx::IntBuilder b(op.getLoc(), &op);
      if (Value ahead = isScalar ? aheadOfThread(access, loop)
                                 : aheadOfGang(access, loop)) {
        ptx::PrefetchOp::create(b, b.add(address, ahead));
        ptx::count(&op, ptx::Optimization::Prefetches);
      }
    }
  }
}

namespace {
struct PrefetchPass : ptxjit::impl::PrefetchBase<PrefetchPass> {
  void transform() override {
    func::FuncOp kernel = getOperation();
    const TargetInfo *target = TargetInfo::lookup(kernel);
    if (!target)
      return signalPassFailure();
    normalizeLoops(kernel);
    Prefetcher(kernel, target->getCosts()).run();
  }
};
} // namespace
