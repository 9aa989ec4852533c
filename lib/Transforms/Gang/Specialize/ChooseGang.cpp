//===- ChooseGang.cpp - How many threads run in step ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Specialize.h"
#include "ptxjit/Analysis/Induction.h"
#include "ptxjit/Analysis/Quotients.h"
#include "ptxjit/Analysis/Synchronization.h"
#include "ptxjit/Analysis/Walks.h"
#include "ptxjit/Target/Budgets.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/OwningOpRef.h"

using namespace mlir;
using namespace ptxjit;

namespace {

/// What a kernel is like when it runs a warp at a time.
struct Profile {
  bool resumable = false;
  bool needsLockstep = false;
  bool hasBarrier = false;
  bool hasUniformLoop = false;
  bool hasDivergentLoop = false;
  bool branchesInLoop = false;
  /// Whether it has loops, and `ptx-serialize-walks` makes them all scalar.
  bool onlyWalks = false;
  /// The shortest row of an array that a flat index is divided into.
  unsigned row = UINT_MAX;
  size_t ops = 0;
  size_t floatOps = 0;
  /// Summed over blocks, the places that lanes from there may be left waiting.
  size_t waitingPlaces = 0;
  /// The most vectors that one loop carries for each chunk.
  size_t carried = 0;
  /// The same, of `f64`.
  size_t carriedDoubles = 0;
  /// As `carried` for an inner loop, with those that it only reads.
  size_t held = 0;
  /// Rough cycles for each thread.
  double scalarCost = 0;
  double vectorCost = 0;
};

} // namespace

static bool isGather(Operation *op, const ShapeAnalysis &shapes) {
  auto access = dyn_cast<ptx::SpaceOpInterface>(op);
  return access && shapes.get(access.getAddress()).isIrregular();
}

/// For each lane. Several values move together, as pieces of vectors.
static double getGatherCycles(Operation *op, const CostModel &costs) {
  constexpr double kPieceCycles = 1.5, kPieceBytes = 16;
  if (op->getNumResults() <= 1)
    return costs.gatherCycles;
  return kPieceCycles *
         std::ceil(ptx::getAccesses(op).front().bytes / kPieceBytes);
}

/// Whether a counter can end `loop`. Otherwise it is a search, and likely
/// short.
static bool isCounted(FlowOrder::Loop *loop) {
  return llvm::any_of(
      loop->getHeader()->getArguments(), [&](BlockArgument argument) {
        std::optional<Induction> counter = findInduction(loop, argument);
        return counter && (llvm::any_of(counter->next.getUsers(),
                                        llvm::IsaPred<arith::CmpIOp>) ||
                           llvm::any_of(argument.getUsers(),
                                        llvm::IsaPred<arith::CmpIOp>));
      });
}

/// The values from outside that `loop` uses, apart from predicates.
static DenseSet<Value> findInputs(FlowOrder::Loop *loop) {
  DenseSet<Value> inputs;
  for (Block *block : loop->getBlocks())
    for (Operation &op : *block)
      for (Value operand : op.getOperands())
        if (!loop->contains(operand.getParentBlock()) &&
            !operand.getType().isInteger(1))
          inputs.insert(operand);
  return inputs;
}

static Profile measure(func::FuncOp original, ptx::Gang gang,
                       const CostModel &costs) {
  // A loop is taken to run this often, and to idle this share of lanes if they
  // leave it at different times. A thread on its own then mispredicts its end.
  constexpr double kTrips = 8, kSearchTrips = 2, kDivergentSlowdown = 2;

  OwningOpRef<func::FuncOp> kernel = original.clone();
  specializeForGang(*kernel, gang);
  normalizeLoops(*kernel);
  FlowOrder order(kernel->getBody());
  // `ptx-split-barriers` makes gangs agree on the loads that matter.
  ShapeAnalysis shapes(*kernel, order, [](Operation *) { return true; });

  Profile profile;
  profile.resumable = needsScheduler(*kernel, order, shapes);
  profile.needsLockstep = needsLockstep(*kernel);
  // How often a thread runs each loop's body, and how much more a gang does.
  DenseMap<FlowOrder::Loop *, std::pair<double, double>> runs{
      {nullptr, {1, 1}}};
  for (FlowOrder::Loop *loop : order.getLoops()) {
    auto [weight, slowdown] = runs[loop->getParentLoop()];
    bool diverges = shapes.isDivergentLoop(loop);
    bool counted = isCounted(loop);
    runs[loop] = {weight * (counted ? kTrips : kSearchTrips),
                  diverges ? kDivergentSlowdown : slowdown};
    (diverges ? profile.hasDivergentLoop : profile.hasUniformLoop) = true;
    profile.scalarCost +=
        diverges && !counted ? weight * costs.mispredictionCycles : 0;
    auto isVector = [&](Value value) { return shapes.get(value).isVarying(); };
    size_t carried =
        llvm::count_if(loop->getHeader()->getArguments(), isVector);
    profile.carried = std::max(profile.carried, carried);
    profile.carriedDoubles = std::max<size_t>(
        profile.carriedDoubles,
        llvm::count_if(loop->getHeader()->getArguments(), [&](Value value) {
          return isVector(value) && value.getType().isF64();
        }));
    if (loop->isInnermost())
      profile.held = std::max<size_t>(
          profile.held, carried + llvm::count_if(findInputs(loop), isVector));
  }
  BlockSet walked;
  for (Block *first : findWalks(order, shapes, costs))
    walked.insert_range(order.getSubtree(first));
  profile.onlyWalks =
      !walked.empty() &&
      llvm::all_of(order.getLoops(), [&](FlowOrder::Loop *loop) {
        return walked.contains(loop->getHeader());
      });
  Quotients quotients(order, shapes);
  for (Block *block : order.getBlocks()) {
    auto [weight, slowdown] = runs[order.getLoop(block)];
    if (shapes.getBranchAgreement(block) > Level::Gang) {
      profile.branchesInLoop |= order.getLoop(block) != nullptr;
      profile.waitingPlaces += order.getSubtreeExits(block).size();
    }
    for (Operation &op : block->without_terminator()) {
      if (isa<arith::ConstantOp, arith::BitcastOp>(op))
        continue;
      ++profile.ops;
      profile.hasBarrier |= ptx::isBarrier(&op);
      profile.floatOps += op.hasTrait<OpTrait::Elementwise>() &&
                          op.getResult(0).getType().isFloat();
      profile.scalarCost += weight * costs.scalarOpCycles;
      SmallVector<Operation *> rows;
      if (auto access = dyn_cast<ptx::SpaceOpInterface>(op))
        rows = quotients.findBehind(access.getAddress());
      for (Operation *quotient : rows)
        profile.row = std::min(profile.row, quotients.getRowLength(quotient));
      profile.vectorCost += weight * slowdown *
                            (rows.empty() && isGather(&op, shapes)
                                 ? getGatherCycles(&op, costs)
                                 : costs.vectorOpCycles / gang.chunk);
    }
  }
  return profile;
}

/// Independent chunks hide each other's latency and share scalar work, but each
/// takes registers and compile time.
static unsigned chooseChunks(const Profile &profile, const CostModel &costs) {
  constexpr size_t kLongChain = 32;
  // Further registers are left to the temporaries of a loop's body.
  constexpr unsigned kMaxHeld = 16;
  // So many sums are independent work enough, and the code that spills them
  // would crowd the CPU's cache of decoded instructions.
  if (profile.ops > budget::kTwoChunkOps ||
      profile.carried > 4 * size_t(costs.vectorRegisters))
    return 1;
  if (profile.ops > budget::kFourChunkOps || profile.hasDivergentLoop ||
      4 * std::max(profile.carried, profile.held) >
          std::min(costs.vectorRegisters, kMaxHeld))
    return 2;
  if (!profile.hasUniformLoop)
    return profile.floatOps >= kLongChain ? 4 : 2;
  // It takes eight sums to keep two pipelined FMA units busy.
  // Between barriers, the branches that fill a tile are a region of their own.
  bool isTight = profile.hasBarrier ? profile.ops <= 2 * budget::kEightChunkOps
                                    : profile.ops <= budget::kEightChunkOps &&
                                          !profile.branchesInLoop;
  return isTight && profile.carried == 1 ? 8 : 4;
}

static unsigned chooseWidth(const Profile &profile, const CostModel &costs,
                            unsigned chunk, bool jam) {
  if (profile.resumable)
    return abi::kWarpSize;
  if (!profile.needsLockstep && !profile.hasBarrier &&
      ((profile.scalarCost < profile.vectorCost &&
        !(jam && profile.onlyWalks)) ||
       profile.waitingPlaces > budget::kWaitingPlaces))
    return 1;
  // A chunk of `f64` takes two registers, and half a chunk would not spill.
  if (size_t sums = profile.carriedDoubles;
      jam && !profile.needsLockstep && chunk == costs.vectorLanes &&
      sums < costs.vectorRegisters && 2 * sums >= costs.vectorRegisters)
    return chunk / 2;
  unsigned chunks = jam ? chooseChunks(profile, costs) : 1;
  // Each row that ends within a gang costs all of its lanes another turn.
  while (chunks > 1 && profile.row % (chunk * chunks) &&
         profile.row < 3 * chunk * chunks / 2)
    chunks /= 2;
  return std::max(chunk * chunks, profile.needsLockstep ? abi::kWarpSize : 1);
}

/// Whether all threads provably come together to each of a warp's turns at
/// shared memory, and these are few. A barrier there orders all that running in
/// step would.
static bool canReplaceLockstep(func::FuncOp function, ptx::Gang warp,
                               const CostModel &costs) {
  OwningOpRef<func::FuncOp> trial = function.clone();
  size_t barriers = llvm::range_size(function.getOps<ptx::BarrierOp>());
  return addBarriersForLockstep(*trial) <= barriers &&
         !measure(*trial, warp, costs).resumable;
}

bool ptxjit::seesWarp(func::FuncOp kernel) {
  return llvm::any_of(kernel.getOps(), [](Operation &op) {
    return ptx::needsWholeWarp(&op) || ptx::isWarpCollective(&op) ||
           ptx::getSync(&op) == ptx::Sync::ActiveLanes;
  });
}

GangChoice ptxjit::chooseGang(func::FuncOp function, const CostModel &costs,
                              unsigned width, bool jam) {
  unsigned vectorLanes = costs.vectorLanes;
  ptx::Kernel kernel(function);
  // A chunk that stays within a row of the block has one scalar for `%tid.y`.
  auto [x, y, z] = kernel.getBlock();
  unsigned chunk = vectorLanes;
  if (x && y * z != 1 && x % 4 == 0 && (x % 8 == 0 || x < vectorLanes))
    chunk = std::min(chunk, 1U << llvm::countr_zero(x));
  auto gangOf = [&](unsigned threads) {
    return ptx::Gang{threads, std::min(chunk, threads)};
  };

  if (llvm::any_of(llvm::make_pointer_range(function.getOps()),
                   ptx::needsWholeWarp))
    return {{abi::kWarpSize, std::min(vectorLanes, abi::kWarpSize)}};
  if (seesWarp(function))
    return {gangOf(width ? std::min(width, abi::kWarpSize) : abi::kWarpSize)};
  if (width)
    return {gangOf(width)};
  if (!jam && countOps(function.getBody()) > budget::kQuickVectorOps &&
      function.getOps<ptx::BarrierOp>().empty() && !needsLockstep(function))
    return {gangOf(1)};

  ptx::Gang warp = gangOf(abi::kWarpSize);
  Profile profile = measure(function, warp, costs);
  bool needsBarriers = profile.needsLockstep && !profile.resumable &&
                       profile.carried > costs.vectorRegisters &&
                       chunk * chooseChunks(profile, costs) < abi::kWarpSize &&
                       canReplaceLockstep(function, warp, costs);
  profile.needsLockstep &= !needsBarriers;
  width = chooseWidth(profile, costs, chunk, jam);
  // A wide gang is not worth a partly empty one.
  unsigned threads = kernel.getThreads().value_or(abi::kWarpSize);
  while (width > abi::kWarpSize && threads % width)
    width /= 2;
  return {gangOf(std::min(width, llvm::bit_ceil(threads))), needsBarriers};
}

GangChoice ptxjit::chooseCompactGang(func::FuncOp function,
                                     const CostModel &costs, unsigned width) {
  constexpr ptx::Gang kWide = {abi::kWarpSize, abi::kWarpSize};
  size_t ops = countOps(function.getBody());
  // A kernel with a barrier is never scalar, so there is nothing to measure.
  if (width ? width == abi::kWarpSize
            : ops > budget::kInlineVectorOps &&
                  !function.getOps<ptx::BarrierOp>().empty())
    return {kWide};
  GangChoice usual = chooseGang(function, costs, width, /*jam=*/false);
  if (width || usual.gang.width == 1 ||
      ops * usual.gang.chunks() <= budget::kInlineVectorOps)
    return usual;
  return {kWide};
}
