//===- Unroll.cpp - Decide which loops are unrolled -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan.h"
#include "ptxjit/Analysis/Polling.h"
#include "ptxjit/Analysis/ShapeAnalysis.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

namespace ptxjit {
#define GEN_PASS_DEF_UNROLL
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;
using llvm::formatv;
using Loop = FlowOrder::Loop;
using Kind = UnrollMode::Kind;
using Scheme = UnrollPlan::Scheme;

namespace {

struct Decision {
  UnrollPlan plan;
  /// For the remark.
  std::string reason;
};

/// Decides on all loops of a kernel, and changes none.
class Planner {
public:
  Planner(func::FuncOp kernel, const UnrollOptions &options, size_t room)
      : kernel(kernel), options(options), order(kernel.getBody()), room(room) {}

  /// Inner loops come first, as they have the most to gain.
  SmallVector<Decision, 0> run();

private:
  std::pair<UnrollMode, std::string> getRequest(Loop *loop);
  std::string decide(Loop *loop, UnrollMode mode, size_t size,
                     UnrollPlan &plan);
  std::string decideFactor(Loop *loop, unsigned factor, size_t size,
                           UnrollPlan &plan);
  std::string decideSplit(Loop *loop, UnrollPlan &plan);
  void findTestCount(Loop *loop, unsigned limit, UnrollPlan &plan);
  bool mayRegroup(Loop *loop, const LoopTest &test);
  bool polls(Loop *loop);

  func::FuncOp kernel;
  const UnrollOptions &options;
  FlowOrder order;
  /// The ops that may still be added.
  size_t room;
  // Few kernels need these.
  std::optional<ShapeAnalysis> shapes;
  std::optional<SmallVector<Loop *>> polling;
};

} // namespace

/// What is asked for `loop`, and by whom.
std::pair<UnrollMode, std::string> Planner::getRequest(Loop *loop) {
  UnrollMode mode = *UnrollMode::parse(options.mode);
  if (mode.kind != Kind::Off && !options.ignorePragmas) {
    auto hint = dyn_cast<ptx::UnrollHintOp>(loop->getHeader()->front());
    if (hint ? hint.getCount() == 1 : kernel->hasAttr(ptx::kNoUnrollAttr))
      return {{Kind::Off}, ".pragma \"nounroll\""};
    if (hint && hint.getCount() == 0)
      return {{Kind::Full}, ".pragma \"unroll\""};
    if (hint)
      return {{Kind::Factor, hint.getCount()},
              formatv(".pragma \"unroll {0}\"", hint.getCount())};
  }
  return {mode, "--unroll=" + options.mode};
}

bool Planner::polls(Loop *loop) {
  if (!polling)
    polling = findPollingLoops(order);
  return llvm::is_contained(*polling, loop);
}

/// Whether no thread could tell if threads with different trip counts ran
/// different versions of the loop.
bool Planner::mayRegroup(Loop *loop, const LoopTest &test) {
  auto isPrivate = [](Operation &op) {
    if (ptx::getSync(&op) != ptx::Sync::None)
      return false;
    if (auto access = dyn_cast<ptx::AccessOpInterface>(op))
      return llvm::all_of(access.getAccesses(),
                          std::mem_fn(&ptx::Access::isWeak));
    return isa<ptx::UnrollHintOp>(op) || isMemoryEffectFree(&op);
  };
  if (llvm::all_of(order.getBlocks(loop), [&](Block *block) {
        return llvm::all_of(*block, isPrivate);
      }))
    return true;
  if (!shapes)
    shapes.emplace(kernel, order);
  return shapes->get(test.value).isUniform(Level::Block) &&
         shapes->get(test.limit).isUniform(Level::Block);
}

void Planner::findTestCount(Loop *loop, unsigned limit, UnrollPlan &plan) {
  for (ExitTest test : ExitTest::findAll(order, loop)) {
    std::optional<unsigned> count = countTests(loop, test, limit);
    if (count && (!plan.testCount || *count < plan.testCount)) {
      plan.test = test;
      plan.testCount = *count;
    }
  }
}

/// Chooses a scheme for a trip count that is known only at run time.
std::string Planner::decideSplit(Loop *loop, UnrollPlan &plan) {
  plan.scheme = Scheme::EveryTest;
  for (ExitTest test : ExitTest::findAll(order, loop)) {
    plan.test = test;
    plan.forecast = Forecast::match(loop, test);
    if (!plan.forecast || !plan.forecast->canLookAhead(plan.copies))
      continue;
    if (!mayRegroup(loop, plan.forecast->getTest()))
      return "its threads cooperate, and their trip counts may differ";
    plan.scheme = options.strategy == UnrollStrategy::Guarded
                      ? Scheme::Guarded
                      : Scheme::Remainder;
    return "its trip count is known only at run time";
  }
  return "it has no counter with a constant step and a fixed bound";
}

std::string Planner::decideFactor(Loop *loop, unsigned factor, size_t size,
                                  UnrollPlan &plan) {
  // This leaves room for a rolled loop beside the copies.
  plan.copies = std::clamp<size_t>(room / size, 1, factor);
  std::string capped =
      formatv("more copies would grow the kernel by over {0} operations",
              options.maxGrowth);
  if (plan.copies == 1)
    return capped;
  std::string reason;
  if (plan.testCount) {
    plan.scheme = Scheme::OneTest;
    reason =
        formatv("its trip count is {0}", plan.testCount - plan.test.comesFirst);
  } else {
    reason = decideSplit(loop, plan);
  }
  return plan.copies < factor ? capped : reason;
}

/// Whether `loop` doubles or halves a value, as the stages of a tree or of
/// butterflies do with their distance. In each copy that is a constant, which
/// gives the accesses a shape and shows which gangs have work.
static bool hasStages(Loop *loop) {
  ValueRange passed = loop->getLoopLatch()->getTerminator()->getOperands();
  return llvm::any_of(
      loop->getHeader()->getArguments(), [&](BlockArgument arg) {
        Operation *op = getSource(passed[arg.getArgNumber()]).getDefiningOp();
        return isa_and_present<arith::ShLIOp, arith::ShRUIOp, arith::ShRSIOp>(
                   op) &&
               op->getOperand(0) == arg &&
               matchPattern(loop->getLoopPredecessor()->back().getOperand(
                                arg.getArgNumber()),
                            m_Constant());
      });
}

/// Fills in `plan` for a loop of `size` ops, and returns the reason.
std::string Planner::decide(Loop *loop, UnrollMode mode, size_t size,
                            UnrollPlan &plan) {
  if (mode.kind == Kind::Off || mode.factor == 1)
    return "";
  bool isAuto = mode.kind == Kind::Auto;
  constexpr uint64_t kStagesFactor = 4;
  uint64_t threshold =
      options.threshold * (hasStages(loop) ? kStagesFactor : 1);
  unsigned limit = isAuto
                       ? std::min<uint64_t>(threshold, options.maxGrowth) / size
                       : options.maxGrowth;
  findTestCount(loop, limit, plan);
  if (!plan.testCount && mode.kind != Kind::Factor)
    return "its trip count is not known at compile time";
  if (isAuto && plan.testCount > limit)
    return formatv("its copies would exceed the threshold of {0} operations",
                   threshold);
  // It must go on yielding to other threads at its back edge.
  if (polls(loop))
    return "it waits for another thread";

  if (plan.testCount > limit)
    plan.testCount = 0;
  unsigned trips = plan.testCount - plan.test.comesFirst;
  bool fits = plan.testCount && (plan.testCount - 1) * size <= room;
  if (mode.kind == Kind::Factor && (!fits || trips > mode.factor))
    return decideFactor(loop, mode.factor, size, plan);
  if (!fits)
    return formatv("its copies would grow the kernel by over {0} operations",
                   options.maxGrowth);
  plan.scheme = Scheme::Complete;
  plan.copies = plan.testCount;
  return formatv("its trip count is {0}", trips);
}

SmallVector<Decision, 0> Planner::run() {
  SmallVector<Loop *, 4> loops = order.getLoops();
  std::ranges::sort(loops, {}, [&](Loop *loop) {
    return std::pair(-int(loop->getLoopDepth()),
                     order.indexOf(loop->getHeader()));
  });
  // Those of inner loops count as they will be once they are unrolled.
  DenseMap<Loop *, size_t> sizes;
  for (Block *block : order.getBlocks())
    sizes[order.getLoop(block)] += block->getOperations().size();

  SmallVector<Decision, 0> decisions;
  for (Loop *loop : loops) {
    auto &[plan, reason] = decisions.emplace_back();
    plan.header = loop->getHeader();
    plan.depth = loop->getLoopDepth();
    size_t size = sizes[loop];
    auto [mode, source] = getRequest(loop);
    reason = decide(loop, mode, size, plan);
    reason = " (" + source + ")" + (reason.empty() ? "" : ": ") + reason;
    room -= (plan.getInstances() - 1) * size;
    sizes[loop->getParentLoop()] += plan.getInstances() * size;
  }
  return decisions;
}

static std::string describe(const UnrollPlan &plan) {
  auto times = [&](StringRef how) {
    return formatv("unrolled {0} times, {1}", plan.copies, how).str();
  };
  switch (plan.scheme) {
  case Scheme::Rolled:
    return "not unrolled";
  case Scheme::Complete:
    return "unrolled completely";
  case Scheme::OneTest:
    return times("with one exit test");
  case Scheme::EveryTest:
    return times("with every exit test");
  case Scheme::Remainder:
    return times("with a remainder loop");
  case Scheme::Guarded:
    return times("with the rolled loop for longer runs");
  }
  llvm_unreachable("unknown scheme");
}

/// Returns whether anything changed.
static bool carryOut(func::FuncOp kernel, ArrayRef<Decision> decisions) {
  std::optional<FlowOrder> order;
  unsigned depth = 0;
  for (const auto &[plan, reason] : decisions) {
    Operation &first = plan.header->front();
    if (ptx::Kernel(kernel).wantsRemarks())
      emitRemark(first.getLoc()) << "loop " << describe(plan) << reason;
    if (plan.scheme == Scheme::Rolled)
      continue;
    // It could otherwise end up in front of another loop's header.
    if (isa<ptx::UnrollHintOp>(first))
      first.erase();
    // Loops of one depth share no blocks.
    if (std::exchange(depth, plan.depth) != plan.depth)
      order.emplace(kernel.getBody());
    plan.apply(*order);
    ptx::count(kernel, plan.scheme == Scheme::Complete
                           ? ptx::Optimization::CompleteUnrolls
                           : ptx::Optimization::PartialUnrolls);
  }
  return order.has_value();
}

static void unrollLoops(func::FuncOp kernel, const UnrollOptions &options) {
  // A loop that goes may make the trip counts of others known, so complete
  // unrolling has the first rounds to itself.
  size_t maxOps = 0;
  auto isComplete = [](const Decision &decision) {
    return decision.plan.scheme == Scheme::Complete;
  };
  bool again = true;
  for (unsigned round = 1; again && !findLoopHeaders(kernel.getBody()).empty();
       ++round) {
    normalizeLoops(kernel);
    size_t ops = countOps(kernel.getBody());
    if (round == 1)
      maxOps = ops + options.maxGrowth;
    SmallVector<Decision, 0> decisions =
        Planner(kernel, options, maxOps - std::min(ops, maxOps)).run();
    again =
        round < budget::kUnrollRounds && llvm::any_of(decisions, isComplete);
    if (again)
      llvm::erase_if(decisions, std::not_fn(isComplete));
    if (carryOut(kernel, decisions))
      simplify(kernel);
  }
}

namespace {
struct UnrollPass : ptxjit::impl::UnrollBase<UnrollPass> {
  using Base::Base;

  void transform() override {
    func::FuncOp kernel = getOperation();
    if (!UnrollMode::parse(mode)) {
      kernel.emitError("expected 'auto', 'off', 'full' or a positive factor");
      return signalPassFailure();
    }
    unrollLoops(kernel, {mode, threshold, ignorePragmas, strategy, maxGrowth});
    for (auto hint :
         llvm::make_early_inc_range(kernel.getOps<ptx::UnrollHintOp>()))
      hint.erase();
  }
};
} // namespace
