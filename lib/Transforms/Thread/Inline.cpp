//===- Inline.cpp - Inline calls, within a budget -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's inliner has no budget, and canonicalises each caller again after every
// round, so only its step of inlining one call is used here.
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Dialect/PTX/PTXAttrs.h"
#include "ptxjit/Dialect/PTX/PTXTextureOps.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/LoopDepth.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/SCCIterator.h"

namespace ptxjit {
#define GEN_PASS_DEF_INLINE
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

namespace {

/// Everything may be inlined, and only `func.return` goes back to the caller.
struct Policy : InlinerInterface {
  using InlinerInterface::InlinerInterface;

  bool isLegalToInline(Operation *, Operation *, bool) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool
  allowSingleBlockOptimization(iterator_range<Region::iterator>) const final {
    return false;
  }
  void handleTerminator(Operation *op, Block *continuation) const final {
    if (!isa<func::ReturnOp>(op))
      return;
    OpBuilder builder(op);
    cf::BranchOp::create(builder, op->getLoc(), continuation,
                         op->getOperands());
    op->erase();
  }
  void processInlinedCallBlocks(Operation *,
                                iterator_range<Region::iterator>) const final {}
};

struct InlinePass : ptxjit::impl::InlineBase<InlinePass> {
  using Base::Base;
  void transform() override;
  void inlineInto(func::FuncOp caller, const SymbolTable &symbols);

  /// The functions that may be inlined, which are finished and not recursive.
  DenseMap<Operation *, size_t> sizes;
  /// The ops that may still be copied.
  size_t allowance = 0;
  /// The same, of functions that have several calls.
  size_t repeatAllowance = 0;
  llvm::DenseMap<StringRef, unsigned> callCounts;
};

} // namespace

/// In ops, of which one that reads a texture becomes hundreds.
static size_t estimateSize(func::FuncOp function) {
  size_t size = countOps(function.getBody());
  for (auto op : function.getOps<ptx::TextureOpInterface>())
    size += op.getExpandedSize();
  return size;
}

/// Moves a function's `nounroll` to its loops, which outlive it.
static void distributeNoUnroll(func::FuncOp function) {
  if (function.isPublic() || !function->removeAttr(ptx::kNoUnrollAttr))
    return;
  for (Block *header : findLoopHeaders(function.getBody())) {
    ImplicitLocOpBuilder b(header->front().getLoc(), &header->front());
    if (!isa<ptx::UnrollHintOp>(header->front()))
      ptx::UnrollHintOp::create(b, /*count=*/1);
  }
}

static void inlineOne(func::CallOp call, func::FuncOp callee) {
  if (!callee.getOps<ptx::AllocaOp>().empty()) {
    OpBuilder builder(call);
    Value top = ptx::StackSaveOp::create(builder, call.getLoc());
    builder.setInsertionPointAfter(call);
    ptx::StackRestoreOp::create(builder, call.getLoc(), top);
  }
  // Without a call-site location, ops keep their own PTX lines.
  Policy policy(call.getContext());
  if (succeeded(inlineRegion(policy, InlinerConfig().getCloneCallback(),
                             &callee.getBody(), call, call.getOperands(),
                             call.getResults())))
    call.erase();
}

void InlinePass::inlineInto(func::FuncOp caller, const SymbolTable &symbols) {
  size_t size = estimateSize(caller);
  // From the last call back, so that splitting a block moves few ops.
  auto calls = llvm::to_vector(caller.getOps<func::CallOp>());
  for (func::CallOp call : llvm::reverse(calls)) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    auto entry = sizes.find(callee);
    bool repeats = callCounts.lookup(callee.getName()) > 1;
    if (entry != sizes.end() && size + entry->second <= budget &&
        entry->second <= allowance &&
        (!repeats || entry->second <= repeatAllowance)) {
      repeatAllowance -= repeats ? entry->second : 0;
      size += entry->second;
      allowance -= entry->second;
      inlineOne(call, callee);
      ptx::count(caller, ptx::Optimization::InlinedCalls);
    }
  }
  Block *entry = &caller.front();
  for (auto variable : llvm::to_vector(caller.getOps<ptx::VariableOp>()))
    if (variable->getBlock() != entry)
      variable->moveBefore(entry, entry->begin());
}

void InlinePass::transform() {
  SymbolTable symbols(getOperation());
  sizes.clear();
  allowance = ptxjit::budget::kInlinedFunctions * budget;
  const CallGraph graph(getOperation());
  callCounts.clear();
  getOperation().walk(
      [&](func::CallOp call) { ++callCounts[call.getCallee()]; });
  // With recursion, calls stay slow whatever else is inlined.
  repeatAllowance = allowance;
  for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc)
    if (scc.hasCycle())
      repeatAllowance = std::min(allowance, ptxjit::budget::kRepeatedOps);

  SmallVector<func::FuncOp> bottomUp;
  for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
    for (const CallGraphNode *node : *scc) {
      if (node->isExternal())
        continue;
      auto function =
          node->getCallableRegion()->getParentOfType<func::FuncOp>();
      distributeNoUnroll(function);
      inlineInto(bottomUp.emplace_back(function), symbols);
      if (!scc.hasCycle())
        sizes[function] = estimateSize(function);
    }
  }

  SetVector<func::FuncOp> used = findCallees(
      llvm::filter_to_vector(
          bottomUp, [](func::FuncOp function) { return function.isPublic(); }),
      symbols);
  for (func::FuncOp function : bottomUp) {
    if (!used.contains(function))
      function.erase();
    else if (failed(ptx::checkLoopDepth(function.getBody())))
      signalPassFailure();
  }
}
