//===- UntangleFlow.cpp - Keep the flow graph cheap to analyse ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ptxjit/Analysis/FlowOrder.h"
#include "ptxjit/Dialect/PTX/Statistics.h"
#include "ptxjit/Dialect/PTX/Utils/IntBuilder.h"
#include "ptxjit/Dialect/PTX/Utils/LoopDepth.h"
#include "ptxjit/Dialect/PTX/Utils/Registers.h"
#include "ptxjit/Transforms/Passes.h"
#include "ptxjit/Transforms/Utils.h"

#include "mlir/Transforms/RegionUtils.h"

namespace ptxjit {
#define GEN_PASS_DEF_UNTANGLEFLOW
#include "ptxjit/Transforms/Passes.h.inc"
} // namespace ptxjit

using namespace mlir;
using namespace ptxjit;

using Edges = SmallVector<BlockOperand *>;

/// For each loop at `depth` that has others inside, the edges to its header and
/// the back edges of those.
static SmallVector<Edges> findDeepNests(Region &body, unsigned depth) {
  SmallVector<ptx::NestedLoop, 0> loops = ptx::findLoopNest(body);
  SmallVector<Edges> nests;
  SmallVector<unsigned> depths(loops.size()), nestOf(loops.size());
  for (unsigned index : llvm::reverse(llvm::seq(loops.size()))) {
    const ptx::NestedLoop &loop = loops[index];
    depths[index] = 1 + (loop.parent ? depths[*loop.parent] : 0);
    if (depths[index] > depth && loop.parent) {
      nestOf[index] = nestOf[*loop.parent];
      nests[nestOf[index]].append(loop.backEdges);
    } else if (depths[index] == depth && loop.height > 1) {
      nestOf[index] = nests.size();
      nests.emplace_back(llvm::make_pointer_range(loop.header->getUses()));
    }
  }
  return nests;
}

/// The forward edges out of each loop, and out of each subtree of `FlowOrder`,
/// that go to more than so many `places`. An edge counts for the outermost that
/// it leaves.
static SmallVector<Edges> findWideExits(Region &body, unsigned places) {
  FlowOrder order(body);
  llvm::MapVector<const void *, Edges> groups;
  // The roots of the subtrees that hold the block, from the outermost.
  SmallVector<Block *> roots;
  for (Block *block : order.getBlocks()) {
    auto holds = [&](Block *root, Block *other) {
      return order.indexOf(other) <
             order.indexOf(root) + order.getSubtree(root).size();
    };
    while (!roots.empty() && !holds(roots.back(), block))
      roots.pop_back();
    roots.push_back(block);
    for (BlockOperand &edge : block->getTerminator()->getBlockOperands()) {
      Block *target = edge.get();
      if (order.isBackEdge(block, target))
        continue;
      const void *left = nullptr;
      for (FlowOrder::Loop *loop = order.getLoop(block);
           loop && !loop->contains(target); loop = loop->getParentLoop())
        left = loop;
      if (Block **root = llvm::partition_point(
              roots, [&](Block *outer) { return holds(outer, target); });
          !left && root != roots.end())
        left = *root;
      if (left)
        groups[left].push_back(&edge);
    }
  }

  SmallVector<Edges> wide;
  for (Edges &edges : groups.values()) {
    SmallPtrSet<Block *, 8> targets(
        llvm::from_range,
        llvm::map_range(edges, std::mem_fn(&BlockOperand::get)));
    if (targets.size() > places)
      wide.push_back(std::move(edges));
  }
  return wide;
}

/// As arguments, such values would each travel along all edges to a dispatcher.
static void repairThroughMemory(Region &body) {
  hoistConstants(body, body.front());
  ptx::IntBuilder b(body.getLoc(), body.getContext());
  for (auto &[value, uses] : ptx::findUndominatedUses(body)) {
    b.setLoc(value.getLoc());
    b.setInsertionPointToStart(&body.front());
    unsigned bytes = ptx::getStoredBytes(value.getType());
    Value place = ptx::VariableOp::create(b, bytes, bytes);
    for (OpOperand *use : uses) {
      b.setInsertionPoint(use->getOwner());
      use->set(b.load(ptx::Space::Local, place, value.getType()));
    }
    b.setInsertionPointAfterValue(value);
    b.store(ptx::Space::Local, place, value);
  }
}

static void dispatch(func::FuncOp function, ArrayRef<Edges> groups,
                     ptx::Optimization what) {
  if (groups.empty())
    return;
  llvm::for_each(groups, addDispatcher);
  repairThroughMemory(function.getBody());
  ptx::count(function, what, groups.size());
}

namespace {
struct UntangleFlowPass : ptxjit::impl::UntangleFlowBase<UntangleFlowPass> {
  using Base::Base;

  void transform() override {
    func::FuncOp function = getOperation();
    Region &body = function.getBody();
    if (body.getBlocks().size() > depth)
      dispatch(function, findDeepNests(body, depth),
               ptx::Optimization::FlattenedNests);
    if (body.getBlocks().size() <= places)
      return;
    IRRewriter rewriter(function);
    (void)eraseUnreachableBlocks(rewriter, body);
    makeReducible(body);
    dispatch(function, findWideExits(body, places),
             ptx::Optimization::JoinedExits);
  }
};
} // namespace
